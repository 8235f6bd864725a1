"""How often each interval holds the truth, and each verdict errs, over a grid of populations."""
