"""Derives the adjoint of a traced model, which is another model."""
