"""Checks that need both the templates and the config. None calls a model or a server."""
