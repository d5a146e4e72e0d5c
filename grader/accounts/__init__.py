"""People, their one-time links and their API tokens."""
