"""Before a role-play's rounds are paid for: a concrete task, a cast and a plan, on a card."""

import re

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.prompts.reply_schemas import PARSE_ATTEMPTS, CastReply
from bot.meeting.state import State
from bot.meeting.values import Purpose, Turn
from bot.spaces.role_play_prompts import is_generic
from bot.spaces.templates import Role
from bot.text import UNSPACED, normalize, shorten

FIELD_CHARACTERS = 2500  # so that a form can hold it for editing
ESSAY_WORDS = 80

CLERKS: dict[Purpose, str] = {"specify": "Task specifier", "cast": "Casting", "plan": "Planner"}


def remarks(started: e.Started) -> list[e.Event]:
    unspaced = len(re.findall(f"[{UNSPACED}]", started.topic))
    if (
        started.space.mode != "role_play"
        or len(started.topic.split()) + unspaced // 2 <= ESSAY_WORDS
    ):
        return []
    return [e.Noted("This task is an essay. One sentence about the result you want works better.")]


def preparing(state: State) -> list[e.Event]:
    space = state.space
    wanted = {"specify": space.specify_task, "cast": space.propose_cast, "plan": space.plan_task}
    for purpose, clerk in CLERKS.items():
        if wanted[purpose] and purpose not in state.prepared:
            if state.unreadable < PARSE_ATTEMPTS:
                return [e.TurnOpened(Turn(clerk, 0, purpose))]
            note = e.Noted("No usable cast was proposed, so the space's own stays.")
            return [note, e.Prepared(roles=space.roles)]
    settled = state.cards[-1].settled if state.cards else None
    if any(wanted.values()) and not state.start.unattended and (not settled or settled.edited):
        return [e.CardWanted(len(state.cards))]
    return []


def roles_from(state: State, cast: CastReply | None) -> tuple[Role, ...] | None:
    """Each seat keeps its model, tools and variables: a proposal can grant nothing."""
    if not cast:
        return None
    roles = tuple(
        _recast(role, seat.profession, seat.boundary, shorten(seat.expertise, 600))
        for role, seat in zip(state.space.roles, (cast.instructor, cast.solver), strict=True)
    )
    return None if _clash(state, roles) or any(map(is_generic, roles)) else roles


def start(state: State, command: c.StartCard) -> list[e.Event]:
    _must_wait(state, command)
    return [e.CardSettled(command.by)]


def cancel(state: State, command: c.CancelCard) -> list[e.Event]:
    _must_wait(state, command)
    return [e.Ended("stopped", "Its task card was cancelled.", command.by)]


def edit(state: State, command: c.EditCard) -> list[e.Event]:
    _must_wait(state, command)
    if not command.task.strip():
        raise RefusedError("The task is empty.")
    roles = []
    for role, line in zip(state.space.roles, command.cast, strict=True):
        name, boundary = (*map(str.strip, re.split("[:：]", line, maxsplit=1)), "")[:2]
        if not 0 < len(name) <= 70:
            raise RefusedError(
                "Write a role as NAME: BOUNDARY, with a name of up to 70 characters."
            )
        # Another name is another expert, whom the old one's expertise no longer describes.
        expertise = role.system_prompt if name == role.name else name
        roles.append(_recast(role, name, boundary, expertise))
    if _clash(state, tuple(roles)):
        raise RefusedError("Give each role a name of its own.")
    edited = e.Prepared(command.task.strip(), command.plan.strip(), tuple(roles))
    return [e.CardSettled(command.by, edited=True), edited]


def seat_line(role: Role) -> str:
    return f"{role.name}: {role.boundary}" if role.boundary else role.name


def _recast(role: Role, name: str, boundary: str, expertise: str) -> Role:
    name = shorten(re.sub("[:：]", " ", name), 70) or role.name
    changes = {"name": name, "boundary": shorten(boundary, 200), "system_prompt": expertise}
    return role.model_copy(update=changes)


def _clash(state: State, roles: tuple[Role, ...]) -> bool:
    names = [normalize(role.name) for role in (*roles, *state.space.everyone[2:])]
    return len(set(names)) < len(names)


def _must_wait(state: State, command: c.StartCard | c.CancelCard | c.EditCard) -> None:
    if not state.card_waits or command.card != len(state.cards) - 1:
        raise RefusedError("This task card has already been settled.")
    if command.by.platform != state.place.platform:
        raise RefusedError(f"This task card waits in {state.place.platform}.")
