"""Judging scores, and the results."""
