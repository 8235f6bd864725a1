"""What the worker processes do. Only they open a user's file."""
