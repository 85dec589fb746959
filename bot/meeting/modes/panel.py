"""`mode: panel`."""

from bot.meeting.modes.mode import Mode
from bot.meeting.state import State
from bot.meeting.values import Turn


class Panel(Mode):
    """In the first round all write at once, so that nobody is swayed by the first speaker."""

    def next_turns(self, state: State, left: list[str]) -> list[Turn]:
        return [Turn(speaker, state.round) for speaker in (left if state.round == 1 else left[:1])]


MODE = Panel()
