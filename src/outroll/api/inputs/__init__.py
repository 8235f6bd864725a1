"""What a verb takes beside plain tables."""
