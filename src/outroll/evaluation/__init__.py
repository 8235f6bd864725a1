"""From tallies to frozen figures, verdicts and findings."""
