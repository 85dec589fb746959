"""A meeting about a group of alerts: its news, its timeline and its reports."""
