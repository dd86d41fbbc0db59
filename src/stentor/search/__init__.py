"""Searches: step functions over plain state, with no input or output of their own."""
