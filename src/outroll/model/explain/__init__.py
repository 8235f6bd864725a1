"""What moves a score."""
