"""Each part's latest state and its serial number. Retention prunes neither."""
