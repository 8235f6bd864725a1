"""A trained model as plain data: its features, its file, and scoring. Nothing is fitted here."""
