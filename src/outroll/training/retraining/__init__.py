"""A challenger against the live model: which rows may judge them, and the verdict."""
