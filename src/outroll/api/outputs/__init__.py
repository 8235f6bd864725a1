"""Where the results of a verb go, and what happens if they cannot."""
