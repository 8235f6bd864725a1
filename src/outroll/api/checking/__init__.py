"""The steps of `outroll.check`."""
