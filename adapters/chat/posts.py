"""What each event of the log puts in the thread."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from adapters.chat.cards import REASON_CHARACTERS, STATUS, brief, exact_arguments, fits_on_card
from adapters.chat.markdown import Dialect, code_block, literal, pieces
from adapters.chat.platform import Face, File, Post
from bot.meeting import events as e
from bot.meeting.messages import CUT, message
from bot.meeting.state import State

EXCERPT_CHARACTERS = 400


@dataclass(frozen=True)
class Card:
    """Drawn when it is posted, and again whenever the state changes."""

    key: str


@dataclass(frozen=True)
class Excerpt:
    """For the channel, not the thread."""

    post: Post


Outgoing = Post | Card | Excerpt


def outgoing(state: State, event: e.Event, dialect: Dialect) -> Iterator[Outgoing]:
    """The same for any state from the event on, so that any process can go on where one left."""
    match event:
        case e.Started():
            yield Card(STATUS)
        case e.ReviewWanted(number):
            yield Card(f"review:{number}")
        case e.ToolsWanted():
            yield from _requests(state, event, dialect)
        case e.Spoke(number, text, cut):
            turn = state.turns[number]
            parts = pieces(text, dialect) + [f"_{CUT}_"] * cut
            yield from (Post(part, _face(state, turn.speaker)) for part in parts)
            if turn.purpose == "minutes" and parts:
                start = pieces(text, replace(dialect, chars=EXCERPT_CHARACTERS))[0]
                yield Excerpt(Post(f"**Minutes** · {brief(state.start.topic, 100)}\n\n{start}"))
        case _:
            said = message(state, event, 0)
            if said and said.type == "tool_call":
                yield Post(f"🔧 {literal(said.sender)}: {literal(said.content)}")
            elif said and said.type == "system":
                yield Post(brief(said.content, 800) + _way_on(event))


def plainer(post: Post, dialect: Dialect) -> list[Post]:
    """What to try when the platform refuses a post: the same text, with nothing to render."""
    text = post.file.content.decode() if post.file else post.text
    parts = pieces(code_block(text), dialect)
    return [Post(part, post.face) for part in parts[:-1]] + [
        Post(parts[-1], post.face, post.buttons)
    ]


def _requests(state: State, event: e.ToolsWanted, dialect: Dialect) -> Iterator[Outgoing]:
    writes = [use for use in state.uses[event.first :][: len(event.calls)] if use.call.write]
    if len(event.reason) > REASON_CHARACTERS:
        face = _face(state, state.turns[event.turn].speaker)
        yield from (Post(part, face) for part in pieces(event.reason, dialect))
    for use in writes:
        if not fits_on_card(arguments := exact_arguments(use)):
            file = File(f"arguments-{use.id + 1}.json", arguments.encode())
            yield Post(f"The full arguments for **{brief(use.call.tool, 100)}**:", file=file)
        yield Card(f"approval:{use.id}")


def _face(state: State, speaker: str) -> Face:
    role = state.space.role(speaker)
    roles = state.space.roles
    return Face(speaker, role.picture if role else "", roles.index(role) if role else len(roles))


def _way_on(event: e.Event) -> str:
    match event:
        case e.Ended("failed"):
            return " Its turns are kept: mend the cause, then mention me with `resume`."
        case e.Ended("completed" | "stopped"):
            return " Mention me with a question, or with `continue`."
    return ""
