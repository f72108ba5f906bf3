"""Prints a traced model as C++."""
