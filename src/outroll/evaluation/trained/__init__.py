"""What training adds to an evaluation."""
