"""What a column of scores means: its cells, its order, and the class that it is of."""
