"""What each event of the log puts in the thread."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile

from adapters.chat.markdown import MessageLimits, brief, code_block, literal, pieces
from adapters.chat.platform import File, Post
from adapters.chat.render.alerts import alert_posts
from adapters.chat.render.cards import CHECKLIST, STATUS, TOOLS
from adapters.chat.render.language import translator_of
from adapters.chat.render.minutes import minutes_posts, reminder
from adapters.chat.render.requests import CardStyle
from adapters.chat.render.turns import Replaced, TurnPost, replaced, spoken, turn_posts
from bot.app import Log
from bot.meeting import events as e
from bot.meeting import minutes
from bot.meeting.messages import message, without_done_token
from bot.meeting.rules import enforcing
from bot.meeting.state import State
from bot.meeting.state_items import RESULT_CHARACTERS, ToolExecution
from bot.meeting.state_parts import Files
from bot.meeting.values import SET_PRIVATE, EarlierMinutes
from bot.meeting.waits import requests_opened_by
from bot.meeting.waits.approval import approvers, reason_characters
from bot.meeting.waits.request import Material
from bot.project import Project
from bot.text import duration
from bot.translation import Translator

MOST_PINGS = 30


@dataclass(frozen=True)
class Card:
    """A message that is drawn when it is posted, and again whenever the state changes."""

    key: str


@dataclass(frozen=True)
class Excerpt:
    """The start of the minutes, posted in the channel and not in the thread."""

    post: Post


@dataclass(frozen=True)
class Picture:
    """A picture that is loaded from the conversation's files when it is posted."""

    name: str


@dataclass(frozen=True)
class MinutesPost:
    """Part of the minutes, which a correction edits."""

    post: Post
    is_first: bool


@dataclass(frozen=True)
class ToolFile:
    """A stored file that a tool returned."""

    name: str
    tool: str


@dataclass(frozen=True)
class Corrected:
    """The minutes and their excerpt, as they should look from now on."""

    posts: tuple[Post, ...]
    excerpt: Post


@dataclass(frozen=True)
class Recalled:
    """Links to earlier meetings, which only a platform can write."""

    meetings: tuple[EarlierMinutes, ...]


Outgoing = (
    Post
    | TurnPost
    | Card
    | Excerpt
    | Picture
    | ToolFile
    | Replaced
    | MinutesPost
    | Corrected
    | Recalled
)


def outgoing(
    project: Project, log: Log, event: e.Event, *, limits: MessageLimits, link: minutes.Link
) -> Iterator[Outgoing]:
    """An event's posts. They are the same for any later state, so any process can go on."""
    state = log.state
    requests = requests_opened_by(state, event)
    if isinstance(event, e.ToolsWanted):
        yield from _long_reason(state, event, limits)
    elif isinstance(event, e.MinutesWritten) or not requests:
        yield from _event_posts(project, log, event, limits, link)
    for request in requests:
        for material in request.material(CardStyle(translator_of(state))):
            yield from _material(state, material, limits)
        yield Card(request.key)
    if isinstance(event, e.Ended) and state.files.changes:
        yield from _files(_not_yet_posted(log, event))
    yield from replaced(state, event, limits)


def _event_posts(
    project: Project, log: Log, event: e.Event, limits: MessageLimits, link: minutes.Link
) -> Iterator[Outgoing]:
    state, tr = log.state, translator_of(log.state)
    match event:
        case e.Started() if not (state.incident.is_list or state.space.is_quick):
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
        case e.Reminded(number) | e.ApprovalEscalated(number):
            escalating = isinstance(event, e.ApprovalEscalated)
            yield _reminder(project, state, state.executions[number], escalating)
        case e.ToolFinished():
            yield from _result(state, event, tr)
        case e.ChecklistChanged(first=first):
            yield from [Card(CHECKLIST)] if first else []
        case (
            e.RulingGiven() | e.Acknowledged() | e.RunbookRead() | e.WaitBegan() | e.ActionChanged()
        ):
            return  # a card says so
        case e.MinutesWritten():
            posts, file, excerpt = minutes_posts(log, event, limits, link)
            yield from (MinutesPost(post, not index) for index, post in enumerate(posts))
            yield from [file] if file else []
            yield Excerpt(excerpt)
            yield from _files(state.files.texts(event.file_changes))
        case e.MinutesCorrected():
            posts, _, excerpt = minutes_posts(log, event, limits, link)
            yield Corrected(posts, excerpt)
        case e.MinutesRecalled(meetings):
            yield Recalled(meetings)
        case e.ActionFellDue():
            yield reminder(state, event)
        case _ if said := message(state, event, 0, tr):
            if said.type == "system":
                yield Post(
                    brief(without_done_token(said.content, tr), 800) + _how_to_go_on(event, tr),
                    ping=_handed_to(state, event),
                )
            elif said.turn:
                yield from turn_posts(log.id, state, said, limits)
                if state.is_incident:
                    yield from _long_results(state, state.turns.said[said.turn - 1], tr)
            elif said.origin != "person":
                yield from spoken(state, said.sender, said.content, limits)


def as_text(file: File, limits: MessageLimits, tr: Translator) -> list[Post]:
    """Posts to send when a file can't be attached: Markdown and JSON in full, else a notice."""
    if not file.name.endswith((".md", ".json")):
        name = literal(file.name)
        return [Post(tr("{file} could not be attached. `greenroom show` has it.", file=name))]
    text = file.content.decode()
    return list(map(Post, pieces(text if file.name.endswith(".md") else code_block(text), limits)))


def _files(texts: Mapping[str, str]) -> list[Post]:
    return [Post(f"📎 {literal(name)}", file=File(name, t.encode())) for name, t in texts.items()]


def _not_yet_posted(log: Log, ending: e.Ended) -> dict[str, str]:
    """The files that have changed since the last minutes or ending, as after a stop."""
    changes: list[e.FileWritten] = []
    for event, _ in takewhile(lambda each: each[0] is not ending, log.all_events()):
        if isinstance(event, e.FileWritten):
            changes.append(event)
        elif isinstance(event, e.MinutesWritten | e.Ended):
            changes.clear()
    return Files(tuple(changes)).texts()


def _long_reason(state: State, event: e.ToolsWanted, limits: MessageLimits) -> Iterator[Outgoing]:
    """What an agent wrote beside its calls. In an incident, only a write's reason is posted."""
    is_public = all(call.tool != SET_PRIVATE for call in event.calls)
    calls = (call for call in event.calls if call.write or not state.is_incident)
    is_long = any(len(event.reason) > reason_characters(state, call) for call in calls)
    if is_long and is_public and not enforcing.screens_turns(state):
        yield from spoken(state, state.turns[event.turn].speaker, event.reason, limits)


def _material(state: State, material: Material, limits: MessageLimits) -> list[Post]:
    if material.file_name:
        return [Post(material.title, file=File(material.file_name, material.text.encode()))]
    text = f"**{material.title}**\n\n{material.text}" if material.title else material.text
    if material.speaker:
        return spoken(state, material.speaker, text, limits)
    return list(map(Post, pieces(text, limits)))


def _result(state: State, end: e.ToolFinished, tr: Translator) -> Iterator[Outgoing]:
    execution = state.executions[end.use]
    if not execution.is_question:
        yield Card(f"{TOOLS}{execution.turn}")
    if end.file:
        yield Picture(end.file)
    yield from (ToolFile(name, execution.call.tool) for name in end.files)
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
