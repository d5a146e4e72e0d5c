"""The stages of a run. Each is safe to repeat, returns once it is complete, and raises Later until then."""
