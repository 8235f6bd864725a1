"""What new rows are compared with."""
