"""Charts, for the page and for `plot`."""
