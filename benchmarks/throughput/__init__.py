"""Calls a second, and the share of the allowed concurrency in use, against a loopback server."""
