"""Arrays in, numbers out; no input or output."""
