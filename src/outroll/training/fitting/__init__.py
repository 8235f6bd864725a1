"""Fitting learners to encoded rows, and choosing among them."""
