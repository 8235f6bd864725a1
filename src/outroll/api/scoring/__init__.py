"""`Model.score` on frames."""
