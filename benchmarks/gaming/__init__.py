"""Whether tricks raise a score unnoticed, and how often honest work is flagged as a trick."""
