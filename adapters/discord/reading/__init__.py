"""Reads all that a Discord message shows, as Markdown, from its JSON."""
