"""What each event of the log puts in the thread."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from adapters.chat.markdown import MessageLimits, brief, code_block, literal, pieces
from adapters.chat.platform import File, Persona, Post
from adapters.chat.render.cards import CHECKLIST, STATUS
from adapters.chat.render.language import translator_of
from adapters.chat.render.requests import CardStyle
from bot.meeting import events as e
from bot.meeting import minutes
from bot.meeting.messages import CUT, evidence_line, message, tool_line
from bot.meeting.modes import mode_of
from bot.meeting.rules import enforcing
from bot.meeting.state import State
from bot.meeting.state_items import RESULT_CHARACTERS, ToolExecution
from bot.meeting.values import MINUTES_WRITER, SET_PRIVATE, Alert
from bot.meeting.waits import requests_opened_by
from bot.meeting.waits.approval import REASON_CHARACTERS, approvers
from bot.meeting.waits.request import Material
from bot.project import Project
from bot.translation import Translator

EXCERPT_CHARACTERS = 400
FILE_CHARACTERS = 3000
MOST_PINGS = 30


@dataclass(frozen=True)
class Card:
    """A message that is drawn when it is posted, and again whenever the state changes."""

    key: str


@dataclass(frozen=True)
class TurnPost:
    """Part of a turn, which the minutes can link to and a person can fork from."""

    post: Post
    turn: int


@dataclass(frozen=True)
class Excerpt:
    """The start of the minutes, posted in the channel and not in the thread."""

    post: Post


@dataclass(frozen=True)
class Picture:
    """A picture that is loaded from the conversation's files when it is posted."""

    name: str


Outgoing = Post | TurnPost | Card | Excerpt | Picture


def outgoing(
    project: Project, state: State, event: e.Event, *, limits: MessageLimits, link: minutes.Link
) -> Iterator[Outgoing]:
    """An event's posts. They are the same for any later state, so any process can go on."""
    requests = requests_opened_by(state, event)
    if isinstance(event, e.ToolsWanted):
        yield from _long_reason(state, event, limits)
    elif not requests:
        yield from _event_posts(project, state, event, limits, link)
    for request in requests:
        for material in request.material(CardStyle(translator_of(state))):
            yield from _material(state, material, limits)
        yield Card(request.key)


def _event_posts(
    project: Project, state: State, event: e.Event, limits: MessageLimits, link: minutes.Link
) -> Iterator[Outgoing]:
    tr = translator_of(state)
    match event:
        case e.Started() if not _only_a_list(state):
            yield Card(STATUS)
        case e.Alerted(alerts, listed):
            yield from map(Post, pieces("\n".join(_alert(a, listed, tr) for a in alerts), limits))
        case e.Reminded(number) | e.Escalated(number):
            escalating = isinstance(event, e.Escalated)
            yield _reminder(project, state, state.executions[number], escalating)
        case e.ToolFinished():
            yield from _result(state, event, tr)
        case e.Planned(first=first):
            yield from [Card(CHECKLIST)] if first else []
        case e.Ruled():
            return  # its card says so
        case e.Minuted():
            yield from _minutes(state, minutes.markdown(state, event, link, tr), limits, tr)
        case _ if said := message(state, event, 0, tr):
            if said.type == "system":
                yield Post(brief(said.content, 800) + _how_to_go_on(event, tr))
            elif said.origin != "person":
                posts = _spoken(state, said.sender, said.content, limits)
                posts += [replace(posts[0], text=f"_{tr(CUT)}_")] if said.cut and posts else []
                yield from (TurnPost(post, said.turn) if said.turn else post for post in posts)
                if said.calls is not None:  # as ourselves, so that no model can write such a line
                    yield Post(f"🔎 {brief(evidence_line(said.calls, tr), 800)}")


def as_text(file: File, limits: MessageLimits, tr: Translator) -> list[Post]:
    """Posts to send when a file can't be attached: Markdown and JSON in full, else a notice."""
    if not file.name.endswith((".md", ".json")):
        name = literal(file.name)
        return [Post(tr("{file} could not be attached. `greenroom show` has it.", file=name))]
    text = file.content.decode()
    return list(map(Post, pieces(text if file.name.endswith(".md") else code_block(text), limits)))


def _spoken(state: State, speaker: str, text: str, limits: MessageLimits) -> list[Post]:
    roles = state.space.everyone
    role = state.space.role(speaker)
    position = roles.index(role) if role else len(roles)
    persona = Persona(speaker, role.picture if role else "", position)
    return [Post(part, persona) for part in pieces(text, limits)]


def _minutes(state: State, text: str, limits: MessageLimits, tr: Translator) -> Iterator[Outgoing]:
    start = "".join(pieces(text, replace(limits, chars=EXCERPT_CHARACTERS))[:1])
    if mode_of(state.space).has_deliverable and len(text) > FILE_CHARACTERS:
        yield from _spoken(state, MINUTES_WRITER, f"{start}\n\n…", limits)
        yield Post(tr("The whole deliverable:"), file=File("deliverable.md", text.encode()))
    else:
        yield from _spoken(state, MINUTES_WRITER, text, limits)
    yield Excerpt(Post(f"{tr('**Minutes**')} · {brief(state.start.topic, 100)}\n\n{start}"))


def _long_reason(state: State, event: e.ToolsWanted, limits: MessageLimits) -> Iterator[Outgoing]:
    is_public = all(call.tool != SET_PRIVATE for call in event.calls)
    if len(event.reason) > REASON_CHARACTERS and is_public and not enforcing.screens_turns(state):
        yield from _spoken(state, state.turns[event.turn].speaker, event.reason, limits)


def _material(state: State, material: Material, limits: MessageLimits) -> list[Post]:
    if material.file_name:
        return [Post(material.title, file=File(material.file_name, material.text.encode()))]
    text = f"**{material.title}**\n\n{material.text}" if material.title else material.text
    if material.speaker:
        return _spoken(state, material.speaker, text, limits)
    return list(map(Post, pieces(text, limits)))


def _result(state: State, end: e.ToolFinished, tr: Translator) -> Iterator[Outgoing]:
    execution = state.executions[end.use]
    yield Post(f"🔧 {literal(state.caller(execution))}: {literal(tool_line(execution, tr))}")
    if end.file:
        yield Picture(end.file)
    if len(end.result) > RESULT_CHARACTERS:
        file = File(f"result-{execution.id + 1}.txt", end.result.encode())
        yield Post(tr("The whole result:"), file=file)


def _reminder(project: Project, state: State, execution: ToolExecution, escalating: bool) -> Post:
    policy = project.config.approvals.for_meeting(state, execution.call.tool)
    tool, tr = brief(execution.call.tool, 80), translator_of(state)
    if escalating:
        text = tr(
            "Nobody has settled **{tool}** yet, so you may now approve or deny it too.", tool=tool
        )
        return Post(text, ping=policy.escalate_to[:MOST_PINGS])
    voted = {vote.by.id for vote in execution.votes}
    awaited = tuple(each for each in approvers(execution, policy) if each not in voted)
    text = tr("Reminder: **{tool}** still waits for approval.", tool=tool)
    return Post(text, ping=awaited[:MOST_PINGS])


def _alert(alert: Alert, listed: bool, tr: Translator) -> str:
    status = {"firing": "🔥 Firing", "repeated": "🔥 Still firing", "resolved": "✅ Resolved"}
    line = f"{tr(status[alert.status])}: {literal(alert.title)}"
    firing = alert.status == "firing"
    if listed:
        return f"- {line} · {brief(alert.details, 200)}" if firing else f"- {line}"
    return f"{line}\n{code_block(alert.details)}" if firing and alert.details else line


def _only_a_list(state: State) -> bool:
    return any(isinstance(item, e.Alerted) and item.listed for item in state.history.items[:1])


def _how_to_go_on(event: e.Event, tr: Translator) -> str:
    match event:
        case e.Ended("failed"):
            return tr(" Its turns are kept: fix the cause, then mention me with `resume`.")
        case e.Ended("completed" | "stopped" | "round_limit" | "stalled" | "time_limit"):
            return tr(" Mention me with a question, or with `continue`.")
    return ""
