"""Students' names: found, and kept from every model."""
