"""Rows that fit on one machine's disk."""
