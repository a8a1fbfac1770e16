"""The plan's columns as each model's arrays."""
