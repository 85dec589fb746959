"""The language in which a meeting's cards and notices are shown."""

from bot.meeting.state import State
from bot.translation import Translator, translator_for


def translator_of(state: State) -> Translator:
    """The translator into a meeting's language."""
    return translator_for(state.start.topic, state.space)
