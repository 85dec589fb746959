"""Finds meetings without reading their logs: minutes by keyword, open actions, and live ones."""
