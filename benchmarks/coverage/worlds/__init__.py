"""Whether `train`, told nothing of a table's design, says what its model will really meet."""
