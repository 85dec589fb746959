"""The project folder: its settings, its config and its spaces, and the checks of them."""

from bot.project.project import Project

__all__ = ["Project"]
