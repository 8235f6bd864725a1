"""Scoring a table, and the list of its best rows."""
