"""Templates: what they hold, how they are loaded, and the built-in ones."""
