"""Accuracy on graded sets and simulations, through the functions that the product runs."""
