"""The minutes: checked against the meeting, and as plain text where that fails."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from pydantic_core import from_json

from bot.dates import due_date
from bot.meeting import events as e
from bot.meeting import voting
from bot.meeting.endings import fail
from bot.meeting.incident import reports
from bot.meeting.modes import mode_of
from bot.meeting.prompts import reply_schemas
from bot.meeting.role_play_drift import delivered
from bot.meeting.state import State
from bot.meeting.tools.code_runs import what_ran
from bot.meeting.values import IncidentReport, Minutes, Point
from bot.meeting.vote_minutes import vote_text
from bot.spaces.prompt_templates import PromptTemplates
from bot.text import local_time, normalize, shorten, terms
from bot.translation import ENGLISH, Translator

Link = Callable[[int], str | None]


def from_reply(state: State, reply: str, cut: bool, now: float) -> e.MinutesWritten:
    """Makes the minutes from a model's reply: structured if possible, or else as plain text."""
    if mode_of(state.space).has_deliverable:
        # The solver's complete steps are better than a deliverable that was cut off.
        return without_a_model(state, now) if cut else _minutes_written(state, now, reply)
    if reports.has_report(state) and (report := _report(reply)):
        follow_ups = tuple(map(Point, report.follow_ups))
        return replace(
            _minutes_written(state, now), report=report, actions=_tracked(state, follow_ups)
        )
    record = reply_schemas.read(reply_schemas.MinutesReply, reply)
    if record and (shaped := _checked(state, record, now)):
        return replace(
            _minutes_written(state, now), shaped=shaped, actions=_tracked(state, shaped.actions)
        )
    plain = _salvaged(reply) + (" …" if cut else "")
    return _minutes_written(state, now, plain) if plain.strip(" …") else without_a_model(state, now)


def without_a_model(state: State, now: float) -> e.MinutesWritten:
    """Makes the minutes from a council's vote, the solver's steps, or each speaker's last turn."""
    if mode_of(state.space).ends_with_vote:
        return replace(_minutes_written(state, now), vote=voting.standing(state))
    if author := mode_of(state.space).author(state.space):
        parts = [delivered(state.text(turn)) for turn in state.kept_turns(author)]
    else:
        last = {state.turns[turn].speaker: state.text(turn) for turn in state.kept_turns()}
        parts = [f"- {speaker}: {shorten(text, 240)}" for speaker, text in last.items()]
    text = PromptTemplates(state.space, state.start.topic)("assembled", parts=parts)
    return _minutes_written(state, now, text)


def markdown(
    state: State, written: e.MinutesWritten, link: Link = lambda _: None, tr: Translator = ENGLISH
) -> str:
    """The minutes as Markdown. `link` gives the address of a turn."""
    wording = PromptTemplates(state.space, state.start.topic)
    body = reports.report_text(written.report, tr) if written.report else written.text
    text = wording(
        "minutes",
        minutes=written.shaped,
        text=vote_text(state, written.vote, link, tr) if written.vote else body,
        cut_short=written.cut_short,
        link=link,
        evidence=[] if written.report else what_ran(state, written, tr),
    )
    if state.is_incident:
        return f"{text}\n\n{reports.timeline_text(state, written.time, tr)}"
    return text


def _report(reply: str) -> IncidentReport | None:
    if not (record := reply_schemas.read(reply_schemas.ReportReply, reply)):
        return None
    impact, cause, remedy = (shorten(t, 600) for t in (record.impact, record.cause, record.remedy))
    ruled_out, follow_ups = (
        tuple(shorten(text, 300) for text in texts[:8] if text)
        for texts in (record.ruled_out, record.follow_ups)
    )
    return IncidentReport(impact, cause, remedy, ruled_out, follow_ups)


def _tracked(state: State, actions: tuple[Point, ...]) -> tuple[Point, ...]:
    """Actions are followed up where people can click on them."""
    return actions if state.place.in_chat and not state.start.experiment else ()


def _checked(state: State, record: reply_schemas.MinutesReply, now: float) -> Minutes | None:
    """The reply as minutes, or None if a dissent names nobody who was there."""
    comments = (item for item in state.history.items if isinstance(item, e.Replied | e.Reviewed))
    names = [*state.space.cast, *(item.by.name for item in comments if item.by)]

    def points(entries: Sequence[reply_schemas.MinutesPoint]) -> tuple[Point, ...]:
        found = []
        for entry in entries:
            who = _present(entry.who, names) if isinstance(entry, reply_schemas.Objection) else ""
            found.append(Point(shorten(entry.text, 600), _source(state, entry, who), who))
        return tuple(found)

    dissent = points(record.dissent)
    if not all(point.who for point in dissent):
        return None
    [decision] = points([record.decision])
    return Minutes(
        decision,
        points(record.reasons),
        dissent,
        points(record.open_questions),
        tuple(_action(state, entry, now) for entry in record.actions),
    )


def _action(state: State, entry: reply_schemas.ActionPoint, now: float) -> Point:
    """An owner whom nobody named is left out, and so is a due date that is none."""
    said = [state.start.by.name, state.start.topic, *state.space.cast]
    said += map(state.text, state.kept_turns())
    for item in state.history.items:
        if isinstance(item, e.Replied | e.Asked):
            said += item.by.name, item.text
        elif isinstance(item, e.ReadingFinished):
            said += (quote.text for quote in item.quotes)
    is_named = set(terms(entry.owner)) <= set(terms(" ".join(said)))
    owner, due = shorten(entry.owner, 60), due_date(entry.due, now, state.start.zone)
    if due and ":" in due and due in local_time(state.start.time, state.start.zone):
        due = None  # a small model copies the current time from its prompt
    text, turn = shorten(entry.text, 600), _source(state, entry, "")
    return Point(text, turn, owner if is_named else "", due or "")


def _source(state: State, entry: reply_schemas.MinutesPoint, who: str) -> int | None:
    """The turn that the model named, if it could be that; or else one that says much the same."""
    kept = (turn for turn in state.kept_turns() if not who or state.turns[turn].speaker in who)
    turns = {state.number(turn): turn for turn in kept}
    if entry.turn in turns:
        return entry.turn
    pairs = set(pairwise(terms(entry.text)))
    shared = {n: len(pairs & set(pairwise(terms(state.text(turn))))) for n, turn in turns.items()}
    best = max(shared, key=shared.__getitem__, default=None)
    return best if best and shared[best] > len(pairs) / 2 else None


def _present(who: str, names: list[str]) -> str:
    return ", ".join(dict.fromkeys(name for name in names if normalize(name) in normalize(who)))


def _salvaged(reply: str) -> str:
    """Prose stays as it is. Of JSON that is broken or misses the schema, the sentences are kept."""
    if not (found := re.match(r"\s*(?:```\w*\s*)?(\{.*?)(?:```\s*)?$", reply, re.DOTALL)):
        return reply
    try:
        data = from_json(found[1], allow_partial=True)
    except ValueError:
        data = re.findall(r'"text":\s*"([^"\\]+)"', found[1])
    parts = data if isinstance(data, dict) else {"noted": data}
    # Each keeps its label, or dissent would read like a decision.
    lines = (
        f"- {part.replace('_', ' ').capitalize()}: {sentence}"
        for part, value in parts.items()
        for sentence in _strings(value)
    )
    return "\n".join(dict.fromkeys(lines))


def _strings(data: object) -> list[str]:
    if isinstance(data, dict):
        data = [value for key, value in data.items() if key not in ("who", "turn", "owner", "due")]
    if isinstance(data, list):
        return [text for each in data for text in _strings(each)]
    return [data] if isinstance(data, str) and data.strip() else []


def _minutes_written(state: State, now: float, text: str = "") -> e.MinutesWritten:
    reason = state.closing.reason if state.closing else None
    cut_short = None if reason == "completed" else reason
    changes = len(state.files.changes)
    return e.MinutesWritten(
        None, text, cut_short, len(state.executions), time=now, file_changes=changes
    )


def fallback_events(state: State, why: str, now: float) -> list[e.Event]:
    """Minutes put together by code, for when the closing call can't be made or gives nothing."""
    notice = e.RemarkAdded(f"No model wrote the minutes. {why}")
    return [*map(e.StructuredReplyRead, state.turns.open), notice, without_a_model(state, now)]


def give_up(state: State, why: str, now: float) -> list[e.Event]:
    """Fails the meeting or, if only its minutes are left, has code write them."""
    return fallback_events(state, why, now) if state.closing else fail(state, why)
