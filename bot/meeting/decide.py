"""The one place where a command becomes events, or is refused."""

from collections.abc import Sequence
from typing import assert_never

from bot.meeting import (
    checklist,
    endings,
    model_calls,
    person_messages,
    timers,
    turn_context,
    turn_order,
    variables,
)
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.fold import begin, fold
from bot.meeting.incident import decide as incident
from bot.meeting.incident import reports
from bot.meeting.modes import mode_of
from bot.meeting.prompts import summaries
from bot.meeting.results import actions, corrections, recall
from bot.meeting.rules import enforcing
from bot.meeting.state import State
from bot.meeting.steps import RunTool, steps
from bot.meeting.tools import calls, server_questions
from bot.meeting.values import Quote, Reading
from bot.meeting.waits import approval, request_with


def start(
    started: e.Started,
    *,
    reading: Reading | None = None,
    remarks: Sequence[str] = (),
    background: tuple[Quote, ...] = (),
) -> list[e.Event]:
    """The first events of a new meeting."""
    opening = [
        started,
        *map(e.RemarkAdded, remarks),
        *mode_of(started.space).opening_notes(started),
        *person_messages.link_notice(begin(started), started.topic),
        *([e.ReadingFinished(Reading(""), background)] if background else []),
        *person_messages.reading_wanted(reading),
    ]
    return with_consequences(begin(started), opening, 0)


def decide(state: State, command: c.Command, now: float) -> list[e.Event]:
    """Returns a command's events.

    If it is not allowed, a person's command raises `RefusedError`, and a worker's gives no events.
    """
    return with_consequences(state, _effects(state, command, now), now)


def _effects(state: State, command: c.Command, now: float) -> list[e.Event]:
    match command:
        case c.Reply():
            return person_messages.reply(state, command)
        case c.Ask():
            return person_messages.ask(state, command)
        case c.Respond(choice, number, responder):
            answer = request_with(choice, state, number).respond(command, now)
            return [*incident.acknowledge_by_acting(state, responder.by, now), *answer]
        case c.CorrectMinutes(by, text):
            return corrections.correct(state, by, text)
        case c.ChangeAction():
            return actions.change(state, command, now)
        case c.RecallMinutes():
            return recall.add_minutes(state, command)
        case c.Acknowledge(by):
            return incident.acknowledge(state, by, now)
        case c.Resolve(by):
            return incident.resolve(state, by, now)
        case c.StartHeldIncident(by):
            return incident.start_held_incident(state, by, now)
        case c.CheckNow():
            return incident.check_now(state)
        case c.DraftPostmortem(by):
            return reports.draft_postmortem(state, by, now)
        case c.SyncVariables(changes):
            return [*variables.heard(state, changes)]
        case c.RecallNotes():
            return turn_context.recall(state, command)
        case c.AddPassages():
            return turn_context.retrieve(state, command)
        case c.WriteChecklist():
            return checklist.write_checklist(state, command)
        case c.TickStep():
            return checklist.tick_step(state, command)
        case c.CheckDeadlines():
            return timers.check_deadlines(state, now)
        case c.ShortenHistory(turn, must):
            return summaries.shorten_history(state, turn, now, must=must)
        case c.FinishReading(reading, quotes, left_out):
            return (
                [e.ReadingFinished(reading, quotes, left_out)]
                if reading in state.inbox.unread
                else []
            )
        case c.DescribeImage(image, text):
            return [] if state.inbox.images.get(image) else [e.ImageDescribed(image, text)]
        case c.QuoteOutsider():
            return person_messages.quote_outsider(command)
        case c.Pause():
            return endings.pause(state, command)
        case c.Resume():
            return endings.resume(state, command)
        case c.Stop():
            return endings.stop(state, command)
        case c.Continue(by):
            going_on = endings.continue_meeting(state, command)
            is_corrected = e.MinutesCorrected in map(type, state.results.versions[-1:])
            news = corrections.show_to_agents(state) if is_corrected else []
            return [*incident.acknowledge_by_acting(state, by, now), *news, *going_on]
        case c.Fail(why):
            return [] if state.ending else endings.fail(state, why)
        case c.Reserve():
            return enforcing.enforce(state, now) or model_calls.reserve(state, command, now)
        case c.QueueCall(why):
            return model_calls.queue(state, why)
        case c.CapReached(turn, reason, why):
            is_open = turn in state.turns.open
            return model_calls.run_out(state, now, reason, why, "shared_cap") if is_open else []
        case c.AddRemark(text):
            return [e.RemarkAdded(text)]
        case c.CallAnswered():
            return model_calls.answer(state, command, now)
        case c.CallFailed():
            return model_calls.failed(state, command, now)
        case c.ReserveForTool():
            return model_calls.reserve_for_tool(state, command, now)
        case c.BillForTool(end):
            return model_calls.bill_for_tool(state, end)
        case c.BeginWrite():
            return enforcing.enforce(state, now) or approval.begin_write(state, command)
        case c.AllowVariableChange(execution):
            is_due = RunTool(execution) in steps(state)
            return enforcing.enforce(state, now) or (
                [e.VariableChangeAllowed(execution)] if is_due else []
            )
        case c.FinishTool():
            return calls.finish(state, command, now)
        case c.AskForServer():
            return server_questions.ask(state, command, now)
        case c.NoteAlerts(alerts, note_repeats):
            noted = incident.note_alerts(state, alerts, now)
            return [each for each in noted if note_repeats or type(each) is not e.AlertsRepeated]
        case c.NoteRunbook(read):
            return [] if any(each.url == read.url for each in state.incident.runbooks) else [read]
        case c.Warn(text):
            return [] if e.Warned(text) in state.history.items else [e.Warned(text)]
        case c.AskForThread(wanted):
            return [wanted]
        case c.SetThread(thread):
            return [e.ThreadOpened(thread)] if state.inbox.thread_wanted else []
        case c.TakeOver():
            closed = server_questions.close_held(state)
            return [*closed, *model_calls.orphaned(state), *calls.orphaned(state, now)]
        case _:
            assert_never(command)


def with_consequences(state: State, events: list[e.Event], now: float) -> list[e.Event]:
    """Adds the events that follow by themselves, so that all are stored in one append."""
    state = fold(state, events)
    while (
        following := calls.after_failed_write(state)
        or enforcing.enforce(state, now)
        or turn_order.next_events(state, now)
    ):
        state = fold(state, following)
        events = [*events, *following]
    return events
