"""Isolated clones of a task over combinations of variables, and a meeting against one call."""
