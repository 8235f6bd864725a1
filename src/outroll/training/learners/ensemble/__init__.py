"""The learner `ensemble`: its members, and the weights that join them."""
