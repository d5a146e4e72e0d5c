"""Leased background work that any app can ask for."""
