"""The ways in which a meeting waits for a person."""
