"""What one page shows, as the data of its templates and scripts."""
