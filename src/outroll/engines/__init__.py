"""Rows in, tally out."""
