"""Turns a model into graphs, by calling it on values that record what is done to them."""
