"""Users' files, turned into items, marks and rubrics."""
