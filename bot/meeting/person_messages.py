"""What people say to a meeting: replies, and questions after the end."""

import math
import re
from collections import Counter

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.endings import must_have_tokens
from bot.meeting.state import State
from bot.meeting.values import Reading
from bot.text import named, terms


def reading_wanted(reading: Reading | None) -> list[e.Event]:
    """Asks for the thread or the attachments to be read, if there are any."""
    return [e.ReadingWanted(reading)] if reading else []


def reply(command: c.Reply | c.Ask) -> list[e.Event]:
    """Adds a person's message to the meeting."""
    said = [e.Replied(command.by, command.text, isinstance(command, c.Ask))] if command.text else []
    return [*said, *reading_wanted(command.reading)]


def ask(state: State, command: c.Ask) -> list[e.Event]:
    """Handles a mention: as a reply while the meeting runs, and as a question after its end."""
    if not (state.ending or state.aside):
        return reply(command)
    if state.ending and state.ending.reason == "failed":
        raise RefusedError("This meeting failed. Fix the cause, say 'resume', and then ask again.")
    must_have_tokens(state)
    addressed = named(re.split("[:：]", command.text)[0].strip("*_` "), state.space.cast)
    role = addressed or _most_fitting(state, command.text)
    return [e.Asked(command.by, command.text, role), *reading_wanted(command.reading)]


def _most_fitting(state: State, question: str) -> str:
    """The role whose name, brief and turns hold most of the question's rarer words."""
    weights = {role.name: Counter[str]() for role in state.space.roles}
    for turn in state.kept_turns():
        weights[state.turns[turn].speaker] |= Counter(set(terms(state.text(turn))))
    for role in state.space.roles:
        brief = terms(f"{role.description} {role.system_prompt} {role.boundary}")
        weights[role.name] |= Counter(dict.fromkeys(brief, 2) | dict.fromkeys(terms(role.name), 6))
    holders = Counter(word for words in weights.values() for word in words)
    asked = sorted(holders.keys() & set(terms(question)))

    def fit(name: str) -> float:
        return sum(weights[name][word] * math.log(len(weights) / holders[word]) for word in asked)

    return max(weights, key=fit)
