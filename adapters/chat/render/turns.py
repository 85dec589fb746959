"""An agent's turn as posts under its name, and as they look once the turn is sent back."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from adapters.chat.markdown import MessageLimits, literal, pieces
from adapters.chat.platform import Persona, Post
from adapters.chat.render.language import translator_of
from adapters.chat.render.requests import buttons_of
from bot.meeting import events as e
from bot.meeting.messages import CUT, TranscriptMessage, evidence_line, without_done_token
from bot.meeting.modes import mode_of
from bot.meeting.state import State
from bot.meeting.tools.code_runs import has_unbacked_claim
from bot.meeting.waits.offer import Offer

MARK_CHARACTERS = 50


@dataclass(frozen=True)
class TurnPost:
    """Part of a turn, which the minutes can link to and a person can fork from."""

    post: Post
    turn: int


@dataclass(frozen=True)
class Replaced:
    """The posts of a turn that was sent back, as they should look from now on."""

    turn: int
    posts: tuple[Post, ...]


def turn_posts(
    conversation: str, state: State, said: TranscriptMessage, limits: MessageLimits
) -> Iterator[TurnPost | Post]:
    """A turn's posts. The last one of a quick answer has the button that asks the experts."""
    assert said.turn
    turn, space = state.turns.said[said.turn - 1], state.space
    posts = _posts(state, turn, limits)
    if posts and space.is_quick and turn not in state.offers.proposals:
        posts[-1] = replace(posts[-1], buttons=buttons_of(conversation, Offer(state, turn)))
    yield from (TurnPost(post, said.turn) for post in posts)
    is_brief = space.is_quick or space.require_runs or mode_of(space).ends_with_vote
    if said.calls == [] and (not is_brief or has_unbacked_claim(state, turn)):
        # As ourselves, so that no model can write such a line.
        yield Post(f"🔎 {literal(evidence_line([], translator_of(state)))}")


def replaced(state: State, event: e.Event, limits: MessageLimits) -> Iterator[Replaced]:
    """The posted turns that an event sends back, each with a mark above it."""
    turns = [event.turn] if isinstance(event, e.TurnDrifted) else []
    if isinstance(event, e.Reviewed) and event.verdict == "revise":
        turns += (turn for x in state.critique.reviews if x.verdict is event for turn in x.turns)
    for turn in turns:
        if turn in state.turns.said and (posts := _posts(state, turn, limits)):
            mark = translator_of(state)("↩️ _Sent back, and replaced below._")
            first = replace(posts[0], text=f"{mark}\n\n{posts[0].text}")
            yield Replaced(state.number(turn), (first, *posts[1:]))


def spoken(state: State, speaker: str, text: str, limits: MessageLimits) -> list[Post]:
    """A model's text, in as many posts as it takes, under its speaker's name."""
    roles = state.space.everyone
    role = state.space.role(speaker)
    position = roles.index(role) if role else len(roles)
    persona = Persona(speaker, role.picture if role else "", position)
    plain = without_done_token(text, translator_of(state))
    return [Post(part, persona) for part in pieces(plain, limits)]


def _posts(state: State, turn: int, limits: MessageLimits) -> list[Post]:
    """Where a turn can be sent back, its posts leave room for the mark that says so."""
    said, tr = state.turns.spoken[turn], translator_of(state)
    if state.space.critic or mode_of(state.space).revises_one_turn:
        blocks = limits.blocks and limits.blocks - 1
        limits = replace(limits, chars=limits.chars - MARK_CHARACTERS, blocks=blocks)
    posts = spoken(state, state.turns[turn].speaker, said.text, limits)
    return [*posts, replace(posts[0], text=f"_{tr(CUT)}_")] if said.cut and posts else posts
