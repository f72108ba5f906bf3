"""Passes over a traced model. They move work and share it, and none changes a bit of a result."""
