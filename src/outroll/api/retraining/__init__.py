"""The steps of `outroll.retrain`."""
