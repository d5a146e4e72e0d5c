"""Which of two systems is better, and the evidence beside that verdict."""
