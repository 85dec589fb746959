"""Autonomous tasks: meetings that start at set times, when a variable changes, or right now."""
