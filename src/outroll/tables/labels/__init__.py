"""Which rows are positive."""
