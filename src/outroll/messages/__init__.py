"""Errors, findings, remedies, number formats and progress."""
