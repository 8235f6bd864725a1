"""One model's figures."""
