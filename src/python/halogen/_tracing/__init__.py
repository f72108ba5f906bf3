"""Turns a model into C++, by calling it on values that record what is done to them."""
