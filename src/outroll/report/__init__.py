"""An evaluation as terminal text, charts or a page."""
