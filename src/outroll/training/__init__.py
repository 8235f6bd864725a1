"""From a table to a model and its held-out scores."""
