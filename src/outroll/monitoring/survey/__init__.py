"""The pass that reads, scores and counts a table."""
