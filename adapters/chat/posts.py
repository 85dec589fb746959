"""What each event of the log puts in the thread."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from adapters.chat.cards import (
    REASON_CHARACTERS,
    STATUS,
    brief,
    exact_arguments,
    fits_on_card,
    task_on_card,
)
from adapters.chat.markdown import Dialect, code_block, literal, pieces
from adapters.chat.platform import Face, File, Post
from bot.meeting import events as e
from bot.meeting import minutes
from bot.meeting.messages import CUT, card_text, message
from bot.meeting.state import State
from bot.meeting.values import SECRETARY

EXCERPT_CHARACTERS = 400
FILE_CHARACTERS = 3000


@dataclass(frozen=True)
class Card:
    """Drawn when it is posted, and again whenever the state changes."""

    key: str


@dataclass(frozen=True)
class Piece:
    """Part of a turn, which the minutes can link to and a person can fork from."""

    post: Post
    turn: int


@dataclass(frozen=True)
class Excerpt:
    """For the channel, not the thread."""

    post: Post


Outgoing = Post | Piece | Card | Excerpt


def outgoing(
    state: State, event: e.Event, dialect: Dialect, link: minutes.Link
) -> Iterator[Outgoing]:
    """The same for any state from the event on, so that any process can go on where one left."""
    match event:
        case e.Started():
            yield Card(STATUS)
        case e.CardWanted(number):
            if not task_on_card(card := state.cards[number]):
                yield from map(Post, pieces(card_text(card), dialect))
            yield Card(f"task:{number}")
        case e.Referred(number):
            review = state.reviews[number]
            for choice, turn in enumerate(review.turns if review.choosing else (), 1):
                text = f"**Draft {choice}**\n\n{state.text(turn)}"
                yield from _spoken(state, state.turns[turn].speaker, text, dialect)
            yield Card(f"review:{number}")
        case e.ToolsWanted():
            yield from _requests(state, event, dialect)
        case e.Minuted():
            yield from _minutes(state, minutes.markdown(state, event, link), dialect)
        case _ if said := message(state, event, 0):
            if said.type == "tool_call":
                yield Post(f"🔧 {literal(said.sender)}: {literal(said.content)}")
            elif said.type == "system":
                yield Post(brief(said.content, 800) + _way_on(event))
            elif said.origin != "person":
                posts = _spoken(state, said.sender, said.content, dialect)
                posts += [replace(posts[0], text=f"_{CUT}_")] if said.cut and posts else []
                yield from (Piece(post, said.turn) if said.turn else post for post in posts)


def as_text(file: File, dialect: Dialect) -> list[Post]:
    """For where files can't be attached."""
    text = file.content.decode()
    return list(map(Post, pieces(text if file.name.endswith(".md") else code_block(text), dialect)))


def _spoken(state: State, speaker: str, text: str, dialect: Dialect) -> list[Post]:
    roles = state.space.everyone
    role = state.space.role(speaker)
    face = Face(speaker, role.picture if role else "", roles.index(role) if role else len(roles))
    return [Post(part, face) for part in pieces(text, dialect)]


def _minutes(state: State, text: str, dialect: Dialect) -> Iterator[Outgoing]:
    start = "".join(pieces(text, replace(dialect, chars=EXCERPT_CHARACTERS))[:1])
    if state.space.mode == "role_play" and len(text) > FILE_CHARACTERS:
        yield from _spoken(state, SECRETARY, f"{start}\n\n…", dialect)
        yield Post("The whole deliverable:", file=File("deliverable.md", text.encode()))
    else:
        yield from _spoken(state, SECRETARY, text, dialect)
    yield Excerpt(Post(f"**Minutes** · {brief(state.start.topic, 100)}\n\n{start}"))


def _requests(state: State, event: e.ToolsWanted, dialect: Dialect) -> Iterator[Outgoing]:
    writes = [use for use in state.uses[event.first :][: len(event.calls)] if use.call.write]
    if len(event.reason) > REASON_CHARACTERS:
        yield from _spoken(state, state.turns[event.turn].speaker, event.reason, dialect)
    for use in writes:
        if not fits_on_card(arguments := exact_arguments(use)):
            file = File(f"arguments-{use.id + 1}.json", arguments.encode())
            yield Post("The full arguments of the write below:", file=file)
        yield Card(f"approval:{use.id}")


def _way_on(event: e.Event) -> str:
    match event:
        case e.Ended("failed"):
            return " Its turns are kept: mend the cause, then mention me with `resume`."
        case e.Ended("completed" | "stopped" | "round_limit" | "stalled"):
            return " Mention me with a question, or with `continue`."
    return ""
