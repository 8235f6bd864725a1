"""What decisions are worth."""
