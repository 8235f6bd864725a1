"""What to know before acting on the figures, and whether they pass the gates."""
