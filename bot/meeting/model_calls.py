"""Model calls: budget is reserved before each, and settled after it."""

from dataclasses import replace

from bot.llm.endpoint import PLAIN_REPLY_TOKENS
from bot.llm.retries import next_wait
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting import minutes, structured_replies
from bot.meeting.budget import limits
from bot.meeting.endings import close, drop_question, fail
from bot.meeting.fold import apply
from bot.meeting.prompts import citations, summaries
from bot.meeting.rules import enforcing
from bot.meeting.state import State
from bot.meeting.steps import Speak, steps
from bot.meeting.tools import calls
from bot.meeting.values import Cause, Price, Reason

TOOL_ROUNDS = 8
DISPENSABLE = ("group", "disputes")  # the meeting goes on if these calls give nothing

# A model counts as down after so many failures in a row, or if it asks for a longer wait.
FAILURES_BEFORE_FALLBACK, LONGEST_WAIT_BEFORE_FALLBACK = 3, 10

EMPTY_REPLY = "The model returned no text."
ONLY_REASONING = (
    "The model spent its whole reply of {:,} tokens on reasoning. Raise its 'reply_tokens', or "
    "lower its 'reasoning_effort', under 'models' in greenroom.yaml."
)


def may_use_tools(state: State, turn: int) -> bool:
    """Whether the model may still call tools in this turn."""
    return not state.turns[turn].is_structured and state.turns.open[turn].tool_rounds < TOOL_ROUNDS


def reserve(state: State, command: c.Reserve, now: float) -> list[e.Event]:
    """Reserves budget for a turn's next call, or closes the meeting if too little is left."""
    # A prompt that misses something said since is written again.
    if Speak(command.turn) not in steps(state) or command.history != len(state.history.items):
        return []
    prompt, price = limits.estimate(state, command.model, command.counted), command.price
    least = max(command.least, limits.SMALLEST_REPLY)
    room, reason = _room(state, prompt, price, least)
    usual = PLAIN_REPLY_TOKENS + state.spend.reasoning.get(command.model, 0)
    if state.spend.in_flight and (command.alone or room < max(least, min(command.cap, usual))):
        return []  # most of what other calls have reserved will come back
    if room < least:
        return run_out(state, now, reason)
    sizes = command.counted, prompt, min(room, command.cap)
    number, payer = state.spend.calls, _payer(state)
    return [e.Reserved(number, command.turn, command.model, *sizes, "", price, now, payer)]


def _room(state: State, prompt: int, price: Price, least: int) -> tuple[int, Reason]:
    before_minutes = state.space.minutes and not (state.closing or state.aside)
    room, reason = limits.room(state, prompt, price, before_minutes)
    if room < least and not (state.turns.spoken or state.spend.in_flight):
        return limits.room(state, prompt, price)  # better one turn than minutes of nothing
    return room, reason


def queue(state: State, why: str) -> list[e.Event]:
    """Records that the next call waits for a free slot, unless that is already known."""
    if state.running.queued or not state.turns.open:
        return []
    return [e.Queued(why, again=state.running.was_queued)]


def run_out(
    state: State, now: float, reason: Reason, why: str = "", cause: Cause | None = None
) -> list[e.Event]:
    """Closes a meeting that has no budget left. If it is closing, code writes the minutes."""
    if state.closing:
        return minutes.fallback_events(state, why or "Too little of the budget was left.", now)
    return drop_question(state, why) or close(state, reason, why, cause)


def answer(state: State, command: c.CallAnswered, now: float) -> list[e.Event]:
    """Bills a model call and acts on its reply."""
    sizes = command.prompt, command.output
    bill = e.Billed(command.call, *sizes, command.counted, command.cost, command.reasoning)
    reserved = state.spend.in_flight.get(command.call)
    if not reserved:
        # The call was counted as lost. Its reply is dropped, but it shows what was really billed.
        return [bill] if command.call in state.spend.lost else []
    billed = apply(state, bill)
    return [bill, *_reply(billed, reserved, command, now), *limits.warnings(state, billed)]


def _reply(
    state: State, reserved: e.Reserved, command: c.CallAnswered, now: float
) -> list[e.Event]:
    turn, text = reserved.turn, citations.checked(state, command.text)
    if command.failure:
        return _unusable(state, turn, command.failure, now)
    if command.cut and command.reasoning:
        if again := _with_a_higher_cap(state, reserved, command, now):
            return again
        if not (text or command.calls):
            return _give_up(state, turn, ONLY_REASONING.format(command.output), now)
    if command.calls and may_use_tools(state, turn):
        return calls.wanted(state, turn, replace(command, text=text), now)
    if text and state.turns[turn].is_structured:
        return structured_replies.handle(state, turn, text, command.cut, now)
    if text:
        return [e.Spoke(turn, text, command.cut, held=enforcing.screens_turns(state))]
    if state.closing:
        return minutes.fallback_events(state, EMPTY_REPLY, now)
    return _unusable(state, turn, EMPTY_REPLY, now)


def _with_a_higher_cap(
    state: State, reserved: e.Reserved, command: c.CallAnswered, now: float
) -> list[e.Event]:
    """Another try for a reply that was cut because reasoning used up a cap that we had lowered."""
    least = min(reserved.cap * 3 // 2, command.highest_cap)
    if command.output >= least or least <= max(reserved.cap, state.turns.open[reserved.turn].least):
        return []
    if command.text and _room(state, reserved.prompt, reserved.price, least)[0] < least:
        return []  # half a turn is better than none
    return [e.Retrying(reserved.turn, now, "The model needs more room to reason.", least=least)]


def _unusable(state: State, turn: int, why: str, now: float) -> list[e.Event]:
    wait = next_wait("bad_reply", earlier=state.turns.open[turn].failures, refused=False)
    return _give_up(state, turn, why, now) if wait is None else [e.Retrying(turn, now + wait, why)]


def _give_up(state: State, turn: int, why: str, now: float) -> list[e.Event]:
    if state.turns[turn].purpose in DISPENSABLE:
        return structured_replies.handle(state, turn, "", False, now)
    return minutes.give_up(state, why, now)


def failed(state: State, command: c.CallFailed, now: float) -> list[e.Event]:
    """Settles a failed call, and then retries, falls back or ends the meeting."""
    reserved = state.spend.in_flight.get(command.call)
    if not reserved:
        is_refunded = command.refused and command.call in state.spend.lost
        return [e.Billed(command.call)] if is_refunded else []
    settled = e.Billed(command.call) if command.refused else e.BillMissing(command.call)
    return [settled, *_after_failure(apply(state, settled), reserved.turn, command, now)]


def _after_failure(state: State, turn: int, failure: c.CallFailed, now: float) -> list[e.Event]:
    if failure.kind == "too_long":
        return summaries.shorten_history(state, turn, now, must=True)
    progress, overloaded = state.turns.open[turn], failure.kind == "overloaded"
    wait = next_wait(
        failure.kind,
        earlier=progress.overloads if overloaded else progress.failures,
        refused=failure.refused,
        retry_after=failure.retry_after,
    )
    if failure.fallback and failure.kind not in ("rejected", "bad_reply"):
        if failure.fallback.entry in state.running.models_down:
            return []  # another turn has just found that out
        is_slow = failure.kind == "timeout" or wait is None or wait > LONGEST_WAIT_BEFORE_FALLBACK
        if is_slow or progress.failures + progress.overloads + 1 >= FAILURES_BEFORE_FALLBACK:
            return [failure.fallback]
    if wait is None and state.turns[turn].purpose in DISPENSABLE:
        return _give_up(state, turn, failure.why, now)
    if wait is None:
        return fail(state, failure.why)
    return [e.Retrying(turn, now + wait, failure.why, overloaded)]


def reserve_for_tool(state: State, command: c.ReserveForTool, now: float) -> list[e.Event]:
    """Reserves budget for a tool's own model call, if enough is left for its turn to go on."""
    room, _ = limits.room(state, command.prompt, command.price)
    if command.turn not in state.turns.open or room - limits.SMALLEST_REPLY < command.cap:
        return []
    sizes, price = (command.prompt, command.prompt, command.cap), command.price
    number, payer = state.spend.calls, _payer(state)
    return [
        e.Reserved(number, command.turn, command.model, *sizes, command.tool, price, now, payer)
    ]


def bill_for_tool(state: State, end: e.Billed | e.BillMissing) -> list[e.Event]:
    """Records the cost of a tool's own model call, unless it is already settled."""
    is_late_bill = isinstance(end, e.Billed) and end.call in state.spend.lost
    return [end] if end.call in state.spend.in_flight or is_late_bill else []


def orphaned(state: State) -> list[e.Event]:
    """Marks the calls of a worker that is gone as lost, so that they are made again."""
    return [e.BillMissing(call) for call in state.spend.in_flight]


def _payer(state: State) -> str:
    return "" if state.payer.id == state.start.by.id else state.payer.id
