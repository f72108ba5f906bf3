"""A simulator, and what it hands out."""
