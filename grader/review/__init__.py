"""Results, marking and the review queue."""
