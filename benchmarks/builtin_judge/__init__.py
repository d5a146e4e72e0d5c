"""What the built-in judge does to accuracy."""
