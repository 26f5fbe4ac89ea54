"""Explains the misses in someone's own requests, by the same rules as the playground, with no model."""
