"""Databases: where one is, what it may be asked, and a class for each engine."""
