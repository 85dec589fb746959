"""A model call: reserved before it is made, and settled by what came of it."""

from dataclasses import replace

from bot.meeting import citations, clerks, limits, minutes, summaries, uses
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.endings import close, end
from bot.meeting.fold import apply, fold
from bot.meeting.rules import enforcing
from bot.meeting.state import State
from bot.meeting.steps import Speak, steps
from bot.meeting.values import Reason

ATTEMPTS = 6
PAID_ATTEMPTS = 3  # for failures that cost tokens
LONGEST_WAIT = 3600
TOOL_ROUNDS = 8

EMPTY_REPLY = (
    "The model returned no text. A reasoning model can spend its whole reply on thinking: "
    "raise 'reply_tokens' for it under 'models' in greenroom.yaml."
)


def may_use_tools(state: State, turn: int) -> bool:
    return not state.turns[turn].clerical and state.open[turn].tool_rounds < TOOL_ROUNDS


def reserve(state: State, command: c.Reserve, now: float) -> list[e.Event]:
    # A prompt that misses something said since is written again.
    if Speak(command.turn) not in steps(state) or command.history != len(state.history):
        return []
    prompt, price = limits.estimate(state, command.model, command.counted), command.price
    before_minutes = state.space.minutes and not (state.closing or state.aside)
    room, reason = limits.room(state, prompt, price, before_minutes)
    if room < limits.SMALLEST_REPLY and not (state.spoken or state.spend.in_flight):
        room, reason = limits.room(state, prompt, price)  # better one turn than minutes of nothing
    if room >= limits.SMALLEST_REPLY:
        sizes = command.counted, prompt, min(room, command.cap)
        return [
            e.Reserved(
                state.spend.calls,
                command.turn,
                command.model,
                *sizes,
                "",
                price,
                now,
                _payer(state),
            )
        ]
    # Most of what other calls have reserved will come back.
    return [] if state.spend.in_flight else run_out(state, reason)


def queue(state: State, why: str) -> list[e.Event]:
    return [] if state.queued or not state.open else [e.Queued(why, again=state.was_queued)]


def run_out(state: State, reason: Reason, why: str = "") -> list[e.Event]:
    if state.closing:
        return minutes.giving_up(state)
    return close(state, reason, why)


def answer(state: State, command: c.Answer, now: float) -> list[e.Event]:
    bill = e.Billed(command.call, command.prompt, command.output, command.counted)
    reserved = state.spend.in_flight.get(command.call)
    if not reserved:
        # It was given up for lost. It is no turn, but it shows what was really billed.
        return [bill] if command.call in state.spend.lost else []
    billed = apply(state, bill)
    return [bill, *_reply(billed, reserved.turn, command, now), *limits.warnings(state, billed)]


def _reply(state: State, turn: int, command: c.Answer, now: float) -> list[e.Event]:
    text = citations.checked(state, command.text)
    if command.tool_calls and may_use_tools(state, turn):
        return uses.wanted(state, turn, replace(command, text=text), now)
    if text and state.turns[turn].clerical:
        return clerks.file(state, turn, text, command.cut, now)
    if text:
        return [e.Spoke(turn, text, command.cut, held=enforcing.screens_turns(state))]
    if state.closing:
        return minutes.giving_up(state)
    return _retry(state, turn, EMPTY_REPLY, PAID_ATTEMPTS, now)


def failed(state: State, command: c.CallFailed, now: float) -> list[e.Event]:
    reserved = state.spend.in_flight.get(command.call)
    if not reserved:
        return [e.Billed(command.call)] * (command.refused and command.call in state.spend.lost)
    settled = e.Billed(command.call) if command.refused else e.Lost(command.call)
    attempts = 1 if command.lasting else ATTEMPTS if command.refused else PAID_ATTEMPTS
    state = fold(state, [settled])
    if command.overflow:
        return [settled, *summaries.make_room(state, reserved.turn, must=True)]
    return [settled, *_retry(state, reserved.turn, command.why, attempts, now, command.retry_after)]


def reserve_for_tool(state: State, command: c.ReserveForTool, now: float) -> list[e.Event]:
    """It must leave room for the turn that it serves to go on."""
    room, _ = limits.room(state, command.prompt, command.price)
    if command.turn not in state.open or room - limits.SMALLEST_REPLY < command.cap:
        return []
    sizes = command.prompt, command.prompt, command.cap
    return [
        e.Reserved(
            state.spend.calls,
            command.turn,
            command.model,
            *sizes,
            command.tool,
            command.price,
            now,
            _payer(state),
        )
    ]


def settle_tool(state: State, end: e.Billed | e.Lost) -> list[e.Event]:
    is_late_bill = isinstance(end, e.Billed) and end.call in state.spend.lost
    return [end] if end.call in state.spend.in_flight or is_late_bill else []


def orphaned(state: State) -> list[e.Event]:
    """The calls of a worker that is gone. Their turns are asked for again."""
    return [e.Lost(call) for call in state.spend.in_flight]


def _payer(state: State) -> str:
    return "" if state.payer.id == state.start.by.id else state.payer.id


def _retry(
    state: State, turn: int, why: str, attempts: int, now: float, wait: float | None = None
) -> list[e.Event]:
    failures = state.open[turn].failures
    wait = 0.5 * 2**failures if wait is None else wait
    if failures + 1 >= attempts or wait > LONGEST_WAIT:
        return end(state, e.Ended("failed", why))
    return [e.Retrying(turn, now + wait, why)]
