"""Outputs, and tables as files."""
