"""What each event of the log puts in the thread."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from adapters.chat.markdown import MessageLimits, brief, code_block, literal, pieces
from adapters.chat.platform import File, Persona, Post
from adapters.chat.render.alerts import alert_posts
from adapters.chat.render.cards import CHECKLIST, STATUS, TOOLS
from adapters.chat.render.language import translator_of
from adapters.chat.render.requests import CardStyle
from bot.meeting import events as e
from bot.meeting import minutes
from bot.meeting.messages import CUT, evidence_line, message
from bot.meeting.modes import mode_of
from bot.meeting.rules import enforcing
from bot.meeting.state import State
from bot.meeting.state_items import RESULT_CHARACTERS, ToolExecution
from bot.meeting.values import MINUTES_WRITER, SET_PRIVATE
from bot.meeting.waits import requests_opened_by
from bot.meeting.waits.approval import approvers, reason_characters
from bot.meeting.waits.request import Material
from bot.project import Project
from bot.text import duration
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
        case e.Started() if not state.incident.is_list:
            yield Card(STATUS)
        case e.Alerted() | e.AlertsRepeated():
            yield from alert_posts(state, event, limits, tr)
        case e.IncidentEscalated() if opened := state.incident.opened:
            text = tr(
                "Nobody has acknowledged this in {time}.", time=duration(opened.escalate_seconds)
            )
            yield Post(f"📣 {text}", ping=opened.escalate_to)
        case e.PostmortemDrafted(text=text):
            yield Post(tr("A draft of the postmortem:"), file=File("postmortem.md", text.encode()))
        case e.Reminded(number) | e.Escalated(number):
            escalating = isinstance(event, e.Escalated)
            yield _reminder(project, state, state.executions[number], escalating)
        case e.ToolFinished():
            yield from _result(state, event, tr)
        case e.Planned(first=first):
            yield from [Card(CHECKLIST)] if first else []
        case e.Ruled() | e.Acknowledged() | e.RunbookRead() | e.WaitBegan():
            return  # a card says so
        case e.Minuted():
            yield from _minutes(state, minutes.markdown(state, event, link, tr), limits, tr)
        case _ if said := message(state, event, 0, tr):
            if said.type == "system":
                yield Post(
                    brief(said.content, 800) + _how_to_go_on(event, tr),
                    ping=_handed_to(state, event),
                )
            elif said.origin != "person":
                posts = _spoken(state, said.sender, said.content, limits)
                posts += [replace(posts[0], text=f"_{tr(CUT)}_")] if said.cut and posts else []
                yield from (TurnPost(post, said.turn) if said.turn else post for post in posts)
                if said.calls == []:  # as ourselves, so that no model can write such a line
                    yield Post(f"🔎 {literal(evidence_line([], tr))}")
                if said.turn and state.is_incident:
                    yield from _long_results(state, state.turns.said[said.turn - 1], tr)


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
    """What an agent wrote beside its calls. In an incident, only a write's reason is posted."""
    is_public = all(call.tool != SET_PRIVATE for call in event.calls)
    calls = (call for call in event.calls if call.write or not state.is_incident)
    is_long = any(len(event.reason) > reason_characters(state, call) for call in calls)
    if is_long and is_public and not enforcing.screens_turns(state):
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
    yield Card(f"{TOOLS}{execution.turn}")
    if end.file:
        yield Picture(end.file)
    if len(end.result) > RESULT_CHARACTERS and not state.is_incident:
        file = File(f"result-{execution.id + 1}.txt", end.result.encode())
        yield Post(tr("The whole result:"), file=file)


def _long_results(state: State, turn: int, tr: Translator) -> Iterator[Post]:
    """In an incident a turn's long results follow it as one file, and a check's are left out."""
    own = (each for each in state.executions if each.turn == turn)
    texts = [
        f"{each.call.tool} {each.call.arguments}\n\n{each.end.result}"
        for each in own
        if each.end and len(each.end.result) > RESULT_CHARACTERS
    ]
    if texts and state.turns[turn].cue != "verify":
        yield Post(tr("The whole result:"), file=File("results.txt", "\n\n\n".join(texts).encode()))


def _handed_to(state: State, event: e.Event) -> tuple[str, ...]:
    """Who is paged when the agents give up or fail: whoever has the incident.

    If nobody has, a hand-over pages the responders again. A failure leaves their first page be.
    """
    opened, holder = state.incident.opened, state.incident.holder
    if not (opened and isinstance(event, e.Ended)):
        return ()
    is_handed_over = event.outcome == "handed_over"
    if holder and holder.platform == state.place.platform:
        return (holder.id,) if is_handed_over or event.reason == "failed" else ()
    return opened.responders if is_handed_over else ()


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


def _how_to_go_on(event: e.Event, tr: Translator) -> str:
    match event:
        case e.Ended("failed"):
            return tr(" Its turns are kept: fix the cause, then mention me with `resume`.")
        case e.Ended("completed" | "stopped" | "round_limit" | "stalled" | "time_limit"):
            return tr(" Mention me with a question, or with `continue`.")
    return ""
