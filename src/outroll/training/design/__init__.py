"""Which rows train and which judge, so that the hold-out is what the model will really meet."""
