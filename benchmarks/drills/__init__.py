"""Plays the faults of `examples/on-call` against a model, and scores it."""
