"""The tally, its reduction and the metrics."""
