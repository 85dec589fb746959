"""A Slack workspace on loopback, for the real `AsyncApp` to connect to.

A test drives `double`, which reaches the app through `transport`. The app calls `server`, which
runs `methods`. Both sides act on `workspace`.
"""

from tests.doubles.slack.double import Slack

__all__ = ["Slack"]
