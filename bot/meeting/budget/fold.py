"""How reservations, bills and retries change the state."""

from typing import assert_never

from bot.base_models import replace, without
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.state_parts import PromptSize, Spend

SpendEvent = e.Reserved | e.Billed | e.BillMissing | e.Queued | e.Retrying | e.FellBack


def apply(state: State, event: SpendEvent) -> State:
    """The state after one event."""
    turns, spend, running = state.turns, state.spend, state.running
    match event:
        case e.Reserved(call, turn, time=time):
            spend = replace(spend, calls=call + 1, in_flight={**spend.in_flight, call: event})
            began, since = running.began or time, running.since or time
            if not event.for_tool:
                seen, spend = state.variables.seen, replace(spend, last_price=event.price)
                waiting = replace(turns.open[turn], call=call, retry=None, seen=seen)
                turns = turns.with_progress(turn, waiting)
            running = replace(running, queued=None, began=began, since=since)
            return state.updated(spend, turns, running)
        case e.Billed(call):
            return _ended(state, call, _billed(spend, event))
        case e.BillMissing(call):
            lost = {**spend.lost, call: spend.in_flight[call]}
            spend = replace(spend, in_flight=without(spend.in_flight, call), lost=lost)
            return _ended(state, call, spend)
        case e.Queued():
            return state.updated(replace(running, queued=event, was_queued=True))
        case e.Retrying(turn):
            progress = turns.open[turn]
            progress = replace(progress, retry=event, least=max(progress.least, event.least))
            if event.overloaded:
                progress = replace(progress, overloads=progress.overloads + 1)
            else:
                progress = replace(progress, failures=progress.failures + 1)
            return state.updated(turns.with_progress(turn, progress))
        case e.FellBack(entry):
            reset = {
                turn: replace(progress, failures=0, overloads=0, retry=None)
                for turn, progress in turns.open.items()
            }
            running = replace(running, models_down=running.models_down | {entry})
            return state.updated(replace(turns, open=reset), running)
        case _:
            assert_never(event)


def _ended(state: State, call: int, spend: Spend) -> State:
    """The call is over, so its turn may make another."""
    turns, reserved = state.turns, state.spend.in_flight.get(call)
    if reserved and not reserved.for_tool:
        turns = turns.with_progress(reserved.turn, replace(turns.open[reserved.turn], call=None))
    return state.updated(turns, spend)


def _billed(spend: Spend, bill: e.Billed) -> Spend:
    call = spend.in_flight.get(bill.call) or spend.lost[bill.call]
    if bill.prompt and not (bill.counted or call.for_tool):
        size = PromptSize(call.counted, bill.prompt)
        spend = replace(spend, last_prompts={**spend.last_prompts, call.model: size})
    if bill.reasoning > spend.reasoning.get(call.model, 0):
        spend = replace(spend, reasoning={**spend.reasoning, call.model: bill.reasoning})
    return replace(
        spend,
        prompt=spend.prompt + bill.prompt,
        output=spend.output + bill.output,
        billed=spend.billed + call.cost_of(bill),
        counted=spend.counted + (bill.prompt + bill.output if bill.counted else 0),
        in_flight=without(spend.in_flight, bill.call),
        lost=without(spend.lost, bill.call),
    )
