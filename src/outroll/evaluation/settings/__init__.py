"""What the user asks of an evaluation."""
