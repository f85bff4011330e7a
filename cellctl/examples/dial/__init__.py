"""A four-up assembly cell with an index table."""
