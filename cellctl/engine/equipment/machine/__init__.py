"""A machine that the robot tends: its door, its cycle, and the rules that bind every program."""
