"""A meeting as people read it: its messages, its status and each agent's status."""

import re
from dataclasses import dataclass
from typing import Literal

from bot.dates import day
from bot.meeting import events as e
from bot.meeting import minutes
from bot.meeting.incident.alert_summaries import in_full
from bot.meeting.modes import mode_of
from bot.meeting.results import corrections
from bot.meeting.rules.notices import rule_notice
from bot.meeting.state import State
from bot.meeting.state_items import RESULT_CHARACTERS, ToolExecution
from bot.meeting.tools.evidence import evidence, how_it_ended, shown_result
from bot.meeting.values import (
    AGENT,
    MINUTES_WRITER,
    TASK_TOOLS,
    ChecklistStep,
    Drift,
    IncidentOutcome,
    Person,
    Reason,
)
from bot.meeting.waits import blocking_request, phase
from bot.meeting.waits.offer import estimate_line
from bot.meeting.waits.task_card import card_text
from bot.spaces.prompt_templates import DONE
from bot.spaces.variables import show_value
from bot.text import clock, glimpse, shorten
from bot.translation import ENGLISH, Translator

GREENROOM = "Greenroom"
CUT = "This turn was cut off at its token limit."
_DONE_TOKEN = rf"[*`<\[]*{DONE}[*`>\]]*"

Origin = Literal[
    "agent",
    "alert",
    "card",
    "chair",
    "checklist",
    "critic",
    "greenroom",
    "minutes",
    "person",
    "rule",
    "variable",
]

ENDINGS: dict[Reason, str] = {
    "completed": "The meeting is complete",
    "round_limit": "The meeting was cut short by its round limit",
    "stalled": "The meeting stalled: it drifted again after a nudge",
    "token_limit": "The meeting was cut short by its token limit",
    "cost_limit": "The meeting was cut short by its cost limit",
    "time_limit": "The meeting was cut short by its time limit",
    "rule": "The meeting was ended by a rule",
    "stopped": "The meeting was stopped",
    "failed": "The meeting failed",
}
ENDED_STATUSES: dict[Reason, str] = {
    "completed": "completed",
    "round_limit": "round limit",
    "stalled": "stalled",
    "token_limit": "token limit",
    "cost_limit": "cost limit",
    "time_limit": "time limit",
    "rule": "rule",
    "stopped": "stopped",
    "failed": "failed",
}
INCIDENT_ENDINGS: dict[IncidentOutcome, str] = {
    "recovered": "The service has recovered",
    "handed_over": "I am handing this over, as I could not confirm a recovery",
}
DRIFTS: dict[Drift, str] = {
    "swapped": "took the other's part",
    "echoed": "only echoed the instruction",
    "promised": "promised work and delivered none",
    "thanked": "only exchanged courtesies",
    "repeated": "repeated an earlier turn",
    "claimed": "spoke of a run that is not in the log",
    "pasted": "showed code without running it",
    "unrun": "accepted code that has not run since it changed",
}


@dataclass(frozen=True)
class TranscriptMessage:
    """One message of a transcript."""

    type: Literal["text", "tool_call", "system"]
    origin: Origin
    sender: str
    content: str
    time: float
    cut: bool = False
    turn: int | None = None  # the number of an agent's turn
    rejected: bool = False
    calls: list[str] | None = None  # what really ran for a turn, if its role has tools
    result: str | None = None  # a tool call's, whole


def message(
    state: State, event: e.Event, time: float, tr: Translator = ENGLISH
) -> TranscriptMessage | None:
    """The message that an event makes, if any. `state` may be any from that event on."""
    match event:
        case e.Started(by=by, topic=text) | e.Replied(by, text) | e.Asked(by, text):
            return TranscriptMessage("text", "person", by.name, text, time)
        case e.Spoke(turn, held=True):
            return None
        case e.Spoke(turn) | e.TurnReleased(turn) if state.turns[turn].draft:
            return None
        case e.Spoke(turn) | e.TurnReleased(turn) | e.DraftChosen(turn):
            said, speaker = state.turns.spoken[turn], state.turns[turn].speaker
            number, rejected = state.number(turn), turn in state.critique.rejected
            role = state.space.role(speaker)
            ran = evidence((u for u in state.executions if u.turn == turn and not u.rerun), tr)
            calls = ran if ran or (role and set(role.all_tools) - set(TASK_TOOLS)) else None
            return TranscriptMessage(
                "text", "agent", speaker, said.text, time, said.cut, number, rejected, calls
            )
        case e.SpeakerCalled(speaker, question) if question:
            text = f"{speaker}: {question}"
            return TranscriptMessage("text", "chair", state.space.cast[0], text, time)
        case e.Reviewed(Person() as by, "accept" | "revise"):
            origin: Origin = "critic" if by.platform == AGENT else "person"
            return TranscriptMessage("text", origin, by.name, verdict_line(event, tr), time)
        case e.TaskCardWanted(number):
            text = card_text(state.preparation.cards[number], tr)
            return TranscriptMessage("text", "card", GREENROOM, text, time)
        case e.MinutesWritten():
            text = minutes.markdown(state, event)
            return TranscriptMessage("text", "minutes", MINUTES_WRITER, text, time)
        case e.MinutesCorrected(by, text):
            version = state.results.version_of(event)
            text = text if version < 0 else corrections.signed(state, version, lambda _: None, tr)
            return TranscriptMessage("text", "minutes", by.name, text, time)
        case e.ToolFinished(number):
            execution = state.executions[number].public
            assert execution.end
            caller, text, result = (
                state.caller(execution),
                tool_line(execution, tr),
                execution.end.result,
            )
            return TranscriptMessage("tool_call", "agent", caller, text, time, result=result)
        case e.VariableSet(by=by):
            return TranscriptMessage("system", "variable", by.name, variable_line(event, tr), time)
        case e.ChecklistChanged(by, steps):
            return TranscriptMessage("text", "checklist", by, checklist_text(steps), time)
        case e.RuleBroken() | e.RulingGiven(by=Person()) | e.EvaluationFailed() | e.TurnDropped():
            return TranscriptMessage(
                "system", "rule", GREENROOM, rule_notice(state, event, tr), time
            )
        case e.Alerted(alerts):
            lines = (f"{alert.status.capitalize()}: {in_full(alert)}" for alert in alerts)
            return TranscriptMessage("system", "alert", "Alert", "\n".join(lines), time)
        case e.AlertsRepeated(title, count):
            text = f"Repeated: {title}" + (f" (+{count - 1:,})" if count > 1 else "")
            return TranscriptMessage("system", "alert", "Alert", text, time)
        case e.PostmortemDrafted(text=text):
            return TranscriptMessage("system", "greenroom", GREENROOM, text, time)
    notice = _notice(state, event, tr)
    return TranscriptMessage("system", "greenroom", GREENROOM, notice, time) if notice else None


def _notice(state: State, event: e.Event, tr: Translator) -> str | None:
    match event:
        case e.RemarkAdded(text) | e.Warned(text):
            return tr.stored(text)
        case e.ReadingFinished(left_out=left_out):
            return " ".join(map(tr.stored, left_out))
        case e.Reviewed(verdict="unreviewed" | "leave", note=why) if why:
            return tr("This goes on unreviewed. {why}", why=tr.stored(why)).strip()
        case e.TurnDrifted(turn, drift):
            name, did = state.turns[turn].speaker, tr(DRIFTS[drift])
            return tr("{name} {did}, and is asked once more.", name=name, did=did)
        case e.OutcomeChecked(number, by):
            tool, found = state.executions[number].call.tool, tr(event.finding)
            return tr("{name} checked {tool}: {finding}.", name=by.name, tool=tool, finding=found)
        case e.Queued(why, again=False):
            return tr("This meeting is queued, as {why}. It goes on by itself.", why=tr.stored(why))
        case e.FellBack(fallback=fallback, why=why):
            template = "{why} The model '{model}' takes over for the rest of this meeting."
            return tr(template, why=tr.stored(why), model=fallback)
        case e.Summarised():
            return tr(
                "The meeting is near the model's context size, so its older turns were summarised. "
                "The task, the rules and people's own words are kept as they were."
            )
        case e.Forked(source, at):
            template = "This goes on from turn {turn} of conversation {id}, which stays as it was."
            return tr(template, turn=at, id=source)
        case e.Acknowledged(by):
            return tr("Acknowledged by {name}", name=by.name)
        case e.IncidentEscalated():
            return tr("Escalated, as nobody had acknowledged it")
        case e.RunbookRead(failure=failure):
            return tr.stored(failure)
        case e.MinutesRecalled(meetings):
            zone = state.start.zone
            named = (
                f"{day(x.time, zone)} {shorten(x.topic, 60)} ({x.conversation})" for x in meetings
            )
            return tr("Recalled from earlier meetings: {meetings}", meetings="; ".join(named))
        case e.ActionChanged():
            return _action_line(event, tr)
        case e.ActionFellDue(number):
            return tr("Action {number} is due.", number=number)
        case e.WaitBegan():
            return wait_line(state, event, tr)
        case e.DisputesFound(points=points) if points:
            return tr("In dispute: {points}", points=" ".join(points))
        case e.MeetingProposed():
            return estimate_line(event, tr)
        case e.Ended("completed") if state.space.is_quick:
            return None
        case e.Ended(again=False):
            return ending_line(event, tr)
    return None


def _action_line(change: e.ActionChanged, tr: Translator) -> str:
    parts = [tr("{name} has it", name=change.owner.name)] if change.owner else []
    parts += [tr("due {date}", date=change.due)] if change.due else []
    parts += [tr("done") if change.status == "done" else tr("dropped")] if change.status else []
    template = "{name} changed action {number}: {changes}"
    return tr(template, name=change.by.name, number=change.number, changes=", ".join(parts))


def without_done_token(text: str, tr: Translator = ENGLISH) -> str:
    """A model's text as people read it: with plain words for the token that ends a role-play."""
    if DONE not in text:
        return text
    verdict, quoted = tr("The task is done."), tr("“done”")
    text = re.sub(rf"(?m)(^|(?<=[.!。！]))( *){_DONE_TOKEN}[.!。]? *$", rf"\2{verdict}", text)
    return re.sub(_DONE_TOKEN, quoted, text)


def verdict_line(verdict: e.Reviewed, tr: Translator = ENGLISH) -> str:
    """A critic's verdict and note."""
    if verdict.verdict == "revise":
        return tr("Revise: {note}", note=verdict.note)
    taken = tr("Draft {number}", number=verdict.choice) if verdict.choice else tr("Accepted")
    return tr("{taken}. {note}", taken=taken, note=verdict.note).strip()


def variable_line(change: e.VariableSet, tr: Translator = ENGLISH) -> str:
    """Says who set a variable. A private one's value is left out."""
    by, name = change.by.name, change.name
    if change.role:
        return tr("{by} set {role}'s private variable {name}.", by=by, role=change.role, name=name)
    value = shorten(show_value(change.value), 300)
    return tr("{by} set {name} to {value}", by=by, name=name, value=value)


def checklist_text(steps: tuple[ChecklistStep, ...]) -> str:
    """The steps as a numbered list with check boxes."""
    return "\n".join(f"{n}. {'☑' if s.done else '☐'} {s.text}" for n, s in enumerate(steps, 1))


def tool_line(execution: ToolExecution, tr: Translator) -> str:
    """A finished tool call and its outcome, on one line."""
    execution = execution.public
    end = execution.end
    assert end
    call = execution.call
    line = f"{call.tool} {shorten(call.arguments, 100)} → {how_it_ended(end, tr)}"
    if end.outcome == "ok":
        is_cut = len(end.result) > RESULT_CHARACTERS
        return tr("{line}, and truncated for the agents", line=line) if is_cut else line
    return f"{line}: {glimpse(shown_result(end, tr), 150)}" if end.result else line


def evidence_line(calls: list[str], tr: Translator = ENGLISH) -> str:
    """Says which tool calls really ran for a turn."""
    return tr("From the log: {calls}.", calls="; ".join(calls) or tr("no tool ran for this turn"))


def wait_line(state: State, wait: e.WaitBegan, tr: Translator) -> str:
    """Says until when the metrics have time to move."""
    time = f"{clock(wait.until, state.start.zone)} {state.start.zone}"
    return tr("Waiting until {time} for the metrics to move, or the alerts to resolve.", time=time)


def ending_line(ending: e.Ended, tr: Translator) -> str:
    """Says how the meeting ended, and why."""
    ended = tr(ENDINGS[ending.reason])
    if ending.outcome:
        outcome = tr(INCIDENT_ENDINGS[ending.outcome])
        is_cut_short = ending.reason != "completed"
        ended = tr("{ended}. {detail}", ended=ended, detail=outcome) if is_cut_short else outcome
    if ending.by:
        ended = tr("{ended} by {name}", ended=ended, name=ending.by.name)
    return tr("{ended}. {detail}", ended=ended, detail=tr.stored(ending.detail)).strip()


def status(state: State, tr: Translator = ENGLISH) -> str:
    """What the meeting is doing, in a few words."""
    if state.is_held:
        return tr("not started, as the cap on meetings is reached")
    if state.ending:
        return tr(ENDED_STATUSES[state.ending.reason])
    if state.paused:
        return tr("paused by {name}", name=state.paused.by.name)
    if state.running.queued:
        return tr("queued, as {why}", why=tr.stored(state.running.queued.why))
    if state.inbox.thread_wanted:
        return tr("waiting to be posted")
    if state.inbox.unread:
        return tr("reading the thread")
    if request := blocking_request(state):
        return tr(request.status)
    if phase(state) == "waiting":
        return tr("waiting for the metrics to move")
    doing = (
        tr("{name} is {doing}", name=state.turns[n].speaker, doing=_activity(state, n, tr))
        for n in state.turns.open
    )
    return ", ".join(dict.fromkeys(doing)) or tr("finishing a write")


def agent_status(state: State, name: str) -> str:
    """What one agent is doing, in a few words."""
    if state.ending:
        return "done"
    for turn in state.turns.open:
        if state.turns[turn].speaker == name:
            return "paused" if state.paused else _activity(state, turn, ENGLISH)
    is_due = name in mode_of(state.space).speakers_left(state) and not state.aside
    return "waiting to speak" if is_due else "listening"


def _activity(state: State, turn: int, tr: Translator) -> str:
    executions = [execution for execution in state.unfinished if execution.turn == turn]
    if any(execution.awaits_approval for execution in executions):
        return tr("waiting for approval")
    if any(execution.is_question or execution.awaits_input for execution in executions):
        return tr("waiting for an answer")
    if executions:
        return tr("using {tool}", tool=executions[0].call.tool)
    if state.turns.open[turn].retry:
        return tr("waiting for the model")
    verbs = {"review": "reviewing", "supervise": "checking a turn", "summary": "summarising"}
    return tr(verbs.get(state.turns[turn].purpose, "writing"))
