"""Numbers in a few bands: for groups, for drivers and for a check."""
