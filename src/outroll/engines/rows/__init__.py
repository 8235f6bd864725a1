"""From a caller's data to checked rows and an engine."""
