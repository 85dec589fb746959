"""Before a role-play's rounds are paid for: a concrete task, a cast and a plan, on a card."""

import re
from collections.abc import Iterable

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.endings import end
from bot.meeting.prompts.reply_schemas import PARSE_ATTEMPTS, CastReply
from bot.meeting.state import State
from bot.meeting.state_items import TaskCard
from bot.meeting.values import Policy, Purpose, Turn
from bot.meeting.waits.request import Choice, Field, Form, Material, Request, TextStyle
from bot.spaces.role_play_prompts import is_generic
from bot.spaces.templates import Role
from bot.text import normalize, shorten
from bot.translation import ENGLISH, Translator

FIELD_CHARACTERS = 2500  # so that a form can hold it for editing

PREPARERS: dict[Purpose, str] = {"specify": "Task specifier", "cast": "Casting", "plan": "Planner"}


def preparing(state: State) -> list[e.Event]:
    """The next step before round 1: a turn that prepares the task card, or the card itself."""
    space = state.space
    wanted = {"specify": space.specify_task, "cast": space.propose_cast, "plan": space.plan_task}
    for purpose, speaker in PREPARERS.items():
        if wanted[purpose] and purpose not in state.preparation.done:
            if state.turns.unreadable < PARSE_ATTEMPTS:
                return [e.TurnOpened(Turn(speaker, 0, purpose))]
            note = e.RemarkAdded("No usable cast was proposed, so the space's own stays.")
            return [note, e.TaskCardPrepared(roles=space.roles)]
    settled = state.preparation.cards[-1].settled if state.preparation.cards else None
    if any(wanted.values()) and not state.start.unattended and (not settled or settled.edited):
        return [e.TaskCardWanted(len(state.preparation.cards))]
    return []


def roles_from(state: State, cast: CastReply | None) -> tuple[Role, ...] | None:
    """The proposed cast, if it is usable. Each role keeps its model, tools and variables."""
    if not cast:
        return None
    roles = tuple(
        _recast(role, new.profession, new.boundary, shorten(new.expertise, 600))
        for role, new in zip(state.space.roles, (cast.instructor, cast.solver), strict=True)
    )
    return None if _clash(state, roles) or any(map(is_generic, roles)) else roles


class TaskCardRequest(Request):
    """Asks a person to start, edit or cancel a role-play before its rounds are paid for."""

    kind, codes, form_codes = "task", ("go", "edit", "cancel"), ("edit",)
    order = 4
    status, question = "waiting for someone to start it", "Start?"
    default = unattended = "go"

    @classmethod
    def pending(cls, state: State) -> Iterable[int]:
        return [len(state.preparation.cards) - 1] if state.preparation.card_waits else []

    @classmethod
    def opened_by(cls, state: State, event: e.Event) -> Iterable[int]:
        return [event.card] if isinstance(event, e.TaskCardWanted) else []

    @property
    def card(self) -> TaskCard:
        return self.state.preparation.cards[self.number]

    def material(self, style: TextStyle) -> list[Material]:
        return [] if style.markdown(text := card_text(self.card, style.tr)) else [Material(text)]

    def text(self, style: TextStyle, policy: Policy) -> str:
        tr = style.tr
        above = tr("{card} is above.", card=style.bold(tr("The task card")))
        text = style.markdown(card_text(self.card, tr)) or above
        if settled := self.card.settled:
            did = "Edited by {name}." if settled.edited else "Started by {name}."
            return f"{text}\n\n{tr(did, name=style.quote(settled.by.name, 80))}"
        return text if self.is_pending else f"{text}\n\n{tr('Cancelled.')}"

    def choices(self, tr: Translator = ENGLISH) -> list[Choice]:
        instructor, solver = map(role_line, self.card.roles)
        hint = tr("NAME: BOUNDARY")
        fields = (
            Field("task", tr("Task"), text=self.card.task),
            Field("instructor", tr("Who instructs"), hint, text=instructor, long=False),
            Field("solver", tr("Who solves"), hint, text=solver, long=False),
            Field("plan", tr("Steps"), required=False, text=self.card.plan, is_list=True),
        )
        edit = Form(tr("Edit the task card"), tr("Save"), fields)
        return [
            Choice("go", tr("Start"), "start", "primary"),
            Choice("edit", tr("Edit"), "edit", form=edit, needs_reading=True),
            Choice("cancel", tr("Cancel"), "cancel"),
        ]

    def why_closed(self) -> str:
        return "This task card has already been answered."

    def answer(self, command: c.Respond, now: float) -> list[e.Event]:
        by, typed = command.responder.by, command.fields
        if command.choice == "go":
            return [e.TaskCardAnswered(by)]
        if command.choice == "cancel":
            return end(self.state, e.Ended("stopped", "Its task card was cancelled.", by))
        if not (task := typed["task"].strip()):
            raise RefusedError("The task is empty.")
        roles = tuple(map(_edited, self.state.space.roles, (typed["instructor"], typed["solver"])))
        if _clash(self.state, roles):
            raise RefusedError("Give each role a name of its own.")
        if self.state.explanations or self.state.inbox.questions or self.state.rules.held:
            raise RefusedError("A question about this card is being answered. Edit it after that.")
        return [
            e.TaskCardAnswered(by, edited=True),
            e.TaskCardPrepared(task, typed["plan"].strip(), roles),
        ]


def card_text(card: TaskCard, tr: Translator = ENGLISH) -> str:
    """A task card in Markdown."""
    instructor, solver = map(role_line, card.roles)
    lines = [
        tr("**Task:** {task}", task=card.task),
        tr("**Instructs:** {role}", role=instructor),
        tr("**Solves:** {role}", role=solver),
    ]
    return "\n\n".join([*lines, f"**{tr('Steps')}**\n{card.plan}"] if card.plan else lines)


def role_line(role: Role) -> str:
    """A role as people edit it."""
    return f"{role.name}: {role.boundary}" if role.boundary else role.name


def _recast(role: Role, name: str, boundary: str, expertise: str) -> Role:
    name = shorten(re.sub("[:：]", " ", name), 70) or role.name
    changes = {"name": name, "boundary": shorten(boundary, 200), "system_prompt": expertise}
    return role.model_copy(update=changes)


def _clash(state: State, roles: tuple[Role, ...]) -> bool:
    names = [normalize(role.name) for role in (*roles, *state.space.everyone[2:])]
    return len(set(names)) < len(names)


def _edited(role: Role, line: str) -> Role:
    name, boundary = (*map(str.strip, re.split("[:：]", line, maxsplit=1)), "")[:2]
    if not 0 < len(name) <= 70:
        raise RefusedError("Write a role as NAME: BOUNDARY, with a name of up to 70 characters.")
    # Another name is another expert, whom the old one's expertise no longer describes.
    return _recast(role, name, boundary, role.system_prompt if name == role.name else name)


KIND = TaskCardRequest
