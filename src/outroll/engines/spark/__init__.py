"""Rows on a Spark cluster."""
