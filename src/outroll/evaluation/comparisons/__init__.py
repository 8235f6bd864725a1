"""Models and groups set against each other."""
