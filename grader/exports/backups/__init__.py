"""A whole site as one zip file, which either database can read."""
