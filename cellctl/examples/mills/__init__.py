"""Two mills, tended from two drawers."""
