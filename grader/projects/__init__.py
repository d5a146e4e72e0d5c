"""Rubrics, items, marks, and who may see them."""
