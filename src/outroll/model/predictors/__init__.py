"""Trees, networks and their blends, as plain arrays."""
