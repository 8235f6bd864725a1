"""What every engine does with checked rows."""
