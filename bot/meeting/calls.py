"""A model call: reserved before it is made, and settled by what came of it."""

from bot.meeting import clerks, limits, minutes, summaries, uses
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.endings import drop_work, end
from bot.meeting.fold import fold
from bot.meeting.state import State
from bot.meeting.steps import RunTool, Speak, steps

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


def reserve(state: State, command: c.Reserve) -> list[e.Event]:
    # A prompt that misses something said since is written again.
    if Speak(command.turn) not in steps(state) or command.history != len(state.history):
        return []
    prompt = limits.estimate(state, command.model, command.counted)
    in_rounds = not (state.closing or state.aside)
    room = limits.room(state, prompt, before_minutes=in_rounds and state.space.minutes)
    if room < limits.SMALLEST_REPLY and not (state.said or state.drafts or state.spend.in_flight):
        room = limits.room(state, prompt)  # better one turn than minutes of nothing
    if room >= limits.SMALLEST_REPLY:
        call, cap = state.spend.calls, min(room, command.cap)
        return [e.Reserved(call, command.turn, command.model, command.counted, prompt, cap)]
    if state.spend.in_flight:
        return []  # most of what those calls reserved will come back
    if in_rounds:
        return [*drop_work(state), e.Closing("token_limit")]
    if state.closing:
        return minutes.giving_up(state)
    return end(state, e.Ended("token_limit"))


def answer(state: State, command: c.Answer, now: float) -> list[e.Event]:
    bill = e.Billed(command.call, command.prompt, command.output, command.counted)
    reserved = state.spend.in_flight.get(command.call)
    if not reserved:
        # It was given up for lost. It is no turn, but it shows what was really billed.
        return [bill] if command.call in state.spend.lost else []
    turn = reserved.turn
    if command.tool_calls and may_use_tools(state, turn):
        return [bill, *uses.wanted(state, turn, command, now)]
    if command.text and state.turns[turn].clerical:
        return [bill, *clerks.file(state, turn, command.text, command.cut)]
    if command.text:
        return [bill, e.Spoke(turn, command.text, command.cut)]
    if state.closing:
        return [bill, *minutes.giving_up(state)]
    return [bill, *_retry(fold(state, [bill]), turn, EMPTY_REPLY, PAID_ATTEMPTS, now)]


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


def reserve_for_tool(state: State, command: c.ReserveForTool) -> list[e.Event]:
    """A picture must leave room for the turn that asked for it to go on."""
    room = limits.room(state, 0) - limits.SMALLEST_REPLY
    if RunTool(command.use) not in steps(state) or room < command.tokens:
        return []
    turn = state.uses[command.use].turn
    return [e.Reserved(state.spend.calls, turn, command.model, 1, 0, command.tokens, for_tool=True)]


def settle_tool(state: State, command: c.SettleTool) -> list[e.Event]:
    spend = state.spend
    if command.tokens is None:
        return [e.Lost(command.call)] * (command.call in spend.in_flight)
    bill = e.Billed(command.call, 0, command.tokens, command.counted)
    return [bill] * (command.call in spend.in_flight or command.call in spend.lost)


def orphaned(state: State) -> list[e.Event]:
    """The calls of a worker that is gone. Their turns are asked for again."""
    return [e.Lost(call) for call in state.spend.in_flight]


def _retry(
    state: State, turn: int, why: str, attempts: int, now: float, wait: float | None = None
) -> list[e.Event]:
    failures = state.open[turn].failures
    wait = 0.5 * 2**failures if wait is None else wait
    if failures + 1 >= attempts or wait > LONGEST_WAIT:
        return end(state, e.Ended("failed", why))
    return [e.Retrying(turn, now + wait, why)]
