"""A tape, and what is built on it."""
