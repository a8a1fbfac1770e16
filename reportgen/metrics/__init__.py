"""A record for each metric. Each task lists those that it has."""
