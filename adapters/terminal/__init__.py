"""A meeting in the terminal."""
