"""What a trained model goes by, and whether its figures can be believed."""
