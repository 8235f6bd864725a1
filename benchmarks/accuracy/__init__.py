"""Hold-out accuracy of `outroll.train` on public tables, beside AutoGluon."""
