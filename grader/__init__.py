"""The Django project: pages, workers and the command line."""
