"""What cells mean: numbers, dates and categories."""
