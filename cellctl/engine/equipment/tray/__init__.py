"""A tray: what its pockets hold, the robot's work there, and its drawer."""
