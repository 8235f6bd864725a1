"""Kernels, sorting and threads."""
