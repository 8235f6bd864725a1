"""Runs as they are stored, and the settings that made them."""
