"""Uncertainty: tests and intervals on a tally."""
