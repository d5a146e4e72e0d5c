"""The encoder beside plain float32 transformers: speed, and what that costs in accuracy."""
