"""From files and frames to tables."""
