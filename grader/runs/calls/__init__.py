"""Asking for calls, making them, and storing what came back."""
