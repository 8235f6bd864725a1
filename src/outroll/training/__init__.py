"""Fitting, choosing among the fits, and scoring the held-out rows."""
