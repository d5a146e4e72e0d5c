"""From results to users' files."""
