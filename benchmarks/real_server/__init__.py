"""A whole `grader grade` run against a real model server."""
