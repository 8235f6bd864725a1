"""Finds the table in a grid of cells, be it text or a sheet."""
