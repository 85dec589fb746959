"""What people say to a meeting: replies and questions."""

import math
import re
from collections import Counter

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting import small_talk
from bot.meeting.endings import must_have_tokens
from bot.meeting.mention_intent import addressed, asks_something
from bot.meeting.modes import mode_of
from bot.meeting.results import corrections
from bot.meeting.state import State
from bot.meeting.values import Quote, Reading
from bot.meeting.waits import blocking_request
from bot.platforms import PLATFORMS
from bot.text import named, terms

NO_LINKS = (
    "Nobody in this meeting can open links, so paste the text that matters. To change that, set "
    "'web_fetch: {experts: true}' in greenroom.yaml, or give your own role the tool web_fetch."
)


def reading_wanted(reading: Reading | None) -> list[e.Event]:
    """Asks for the thread or the attachments to be read, if there are any."""
    return [e.ReadingWanted(reading)] if reading else []


def reply(state: State, command: c.Reply | c.Ask) -> list[e.Event]:
    """Adds a person's message to the meeting."""
    said = [e.Replied(command.by, command.text, isinstance(command, c.Ask))] if command.text else []
    return [*said, *link_notice(state, command.text), *reading_wanted(command.reading)]


def quote_outsider(command: c.QuoteOutsider) -> list[e.Event]:
    """Quotes an outsider's words."""
    quote = Quote(f"a message from {command.by.name}, who is not on the team", command.text)
    said = [e.ReadingFinished(Reading(""), (quote,))] if command.text else []
    return [*said, *reading_wanted(command.reading)]


def link_notice(state: State, text: str) -> list[e.Event]:
    """Says once, to people and agents, that links are not opened. Platforms show their own."""
    links = re.findall(r"https?://\S+", text)
    if all(any(re.match(p.message_link, link) for p in PLATFORMS.values()) for link in links):
        return []
    can_fetch = any("web_fetch" in role.all_tools for role in state.space.roles)
    is_quiet = state.start.experiment or e.Warned(NO_LINKS) in state.history.items
    return [] if can_fetch or is_quiet else [e.Warned(NO_LINKS)]


def ask(state: State, command: c.Ask) -> list[e.Event]:
    """Handles a mention: as a question if it is to be answered, or else as a reply."""
    request, answers_all = blocking_request(state), mode_of(state.space).answers_every_mention
    is_about_card = request and request.takes_questions and asks_something(command.text)
    chosen = named(addressed(command.text)[0] or command.text, state.space.cast)
    if not (state.ending or state.aside or answers_all or is_about_card or chosen):
        return reply(state, command)
    if not command.reading and (courtesy := small_talk.answer_to(command.text)):
        return [e.Replied(command.by, command.text), e.RemarkAdded(courtesy)]
    if state.ending and state.ending.reason == "failed":
        raise RefusedError("This meeting failed. Fix the cause, say 'resume', and then ask again.")
    if state.ending or state.aside:
        must_have_tokens(state)
    obvious = (request and request.agent) or (answers_all and state.space.cast[0])
    role = chosen or obvious or _most_fitting(state, command.text)
    asked = e.Asked(command.by, command.text, role)
    minutes = corrections.show_to_agents(state) if state.ending or state.aside else []
    return [*minutes, asked, *link_notice(state, command.text), *reading_wanted(command.reading)]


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
