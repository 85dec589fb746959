"""Turns events and state into posts, cards and forms."""
