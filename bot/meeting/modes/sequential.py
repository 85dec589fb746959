"""`mode: sequential`: each role speaks in turn, and has read all that came before."""

from bot.meeting.modes.mode import Mode

MODE = Mode()
