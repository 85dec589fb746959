"""A meeting's own limits on tokens and money."""
