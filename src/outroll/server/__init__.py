"""`outroll serve`: one saved model behind HTTP."""
