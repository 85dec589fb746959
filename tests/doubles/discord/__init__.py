"""A loopback Discord for real discord.py clients, in front of simcord's in-memory backend."""

from tests.doubles.discord.double import Discord

__all__ = ["Discord"]
