"""A model as one SELECT. `script` and what it imports load SQLGlot; the rest is light."""
