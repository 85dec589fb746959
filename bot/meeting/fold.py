"""How each event changes the state. Nothing here refuses or decides."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import reduce
from typing import Any, TypeVar, assert_never

from bot.meeting import events as e
from bot.meeting.state import Progress, Review, Spend, State, ToolRound, Use

V = TypeVar("V")


def begin(started: e.Started) -> State:
    return State(started, rounds=started.space.rounds)


def fold(state: State, events: Iterable[e.Event]) -> State:
    return reduce(apply, events, state)


def apply(state: State, event: e.Event) -> State:
    match event:
        case e.Started():
            return state
        case e.RoundBegan(number):
            return replace(state, round=number, taken=(), accepted=False)
        case e.TurnOpened(turn):
            opened = {**state.open, len(state.turns): Progress()}
            return _noting(event, state, turns=(*state.turns, turn), open=opened)
        case e.Spoke():
            return _spoke(state, event)
        case e.Paused():
            return replace(state, paused=event)
        case e.Resumed():
            return replace(state, paused=None)
        case e.Closing(reason):
            return replace(state, closing=reason, open={})
        case e.Ended():
            return _ended(state, event)
        case e.Reopened(rounds=more):
            return replace(state, ending=None, rounds=state.rounds + more)
        case e.Replied():
            return _noting(event, state)
        case e.Asked():
            return replace(
                _noting(event, state, questions=(*state.questions, event)),
                extra_turns=state.extra_turns + 1,
                aside=state.aside or state.ending,
                ending=None,
            )
        case e.ReadingWanted(reading):
            return replace(state, unread=(*state.unread, reading))
        case e.Briefed(reading):
            return _noting(event, state, unread=tuple(r for r in state.unread if r != reading))
        case e.ReviewWanted():
            return replace(state, in_review=True, reviews=(*state.reviews, Review(state.round)))
        case e.Reviewed():
            return _reviewed(state, event)
        case e.Reserved(call, turn):
            in_flight = {**state.spend.in_flight, call: event}
            state = replace(state, spend=replace(state.spend, calls=call + 1, in_flight=in_flight))
            return _progress(state, turn, call=call, retry=None)
        case e.Billed(call):
            return replace(_landed(state, call), spend=_billed(state.spend, event))
        case e.Lost(call):
            spend = state.spend
            lost = {**spend.lost, call: spend.in_flight[call]}
            spend = replace(spend, in_flight=_less(spend.in_flight, call), lost=lost)
            return replace(_landed(state, call), spend=spend)
        case e.Retrying(turn):
            return _progress(state, turn, retry=event, failures=state.open[turn].failures + 1)
        case e.ToolsWanted(turn, reason, calls, first):
            batch = range(first, first + len(calls))
            uses = (Use(n, turn, batch, call, reason) for n, call in zip(batch, calls, strict=True))
            state = replace(state, uses=(*state.uses, *uses))
            return _progress(state, turn, failures=0, tool_rounds=state.open[turn].tool_rounds + 1)
        case e.Approved(use):
            return _use(state, use, votes=(*state.uses[use].votes, event), cleared=event.enough)
        case e.ApprovalLapsed(use, kept):
            votes = tuple(vote for vote in state.uses[use].votes if vote.by.id in kept)
            return _use(state, use, votes=votes, cleared=False)
        case e.WriteBegan(use):
            return _use(state, use, began=True)
        case e.ToolFinished(use):
            state = _use(state, use, end=event)
            together = tuple(state.uses[n] for n in state.uses[use].batch)
            return _noting(ToolRound(together), state) if all(u.end for u in together) else state
        case _:
            assert_never(event)


def _spoke(state: State, event: e.Spoke) -> State:
    state = _noting(event, state, open=_less(state.open, event.turn))
    match state.turns[event.turn].purpose:
        case "speak":
            return replace(state, taken=(*state.taken, event.turn), minutes_due=True)
        case "answer":
            return replace(state, questions=state.questions[1:])
        case "minutes":
            return replace(state, minutes_due=False)


def _ended(state: State, event: e.Ended) -> State:
    state = replace(state, ending=event, open={}, in_review=False, paused=None, closing=None)
    # A failed meeting keeps its questions, and answers them when it is resumed.
    return state if event.reason == "failed" else replace(state, questions=(), aside=None)


def _reviewed(state: State, event: e.Reviewed) -> State:
    reviews = (*state.reviews[:-1], replace(state.reviews[-1], verdict=event))
    state = replace(state, reviews=reviews, in_review=False)
    if event.verdict == "revise":
        return _noting(event, state, taken=(), extra_turns=state.extra_turns + len(state.taken))
    return replace(state, accepted=True, critic_left=event.verdict == "leave")


def _billed(spend: Spend, bill: e.Billed) -> Spend:
    call = spend.in_flight.get(bill.call) or spend.lost[bill.call]
    ratio = {call.model: bill.prompt / call.counted} if bill.prompt else {}
    return replace(
        spend,
        prompt=spend.prompt + bill.prompt,
        output=spend.output + bill.output,
        in_flight=_less(spend.in_flight, bill.call),
        lost=_less(spend.lost, bill.call),
        ratios={**spend.ratios, **ratio},
    )


def _landed(state: State, call: int) -> State:
    """The call is over, so its turn may make another."""
    reserved = state.spend.in_flight.get(call)
    return _progress(state, reserved.turn, call=None) if reserved else state


def _noting(item: Any, state: State, **changes: Any) -> State:
    return replace(state, history=(*state.history, item), **changes)


def _progress(state: State, turn: int, **changes: Any) -> State:
    return replace(state, open={**state.open, turn: replace(state.open[turn], **changes)})


def _use(state: State, use: int, **changes: Any) -> State:
    changed = replace(state.uses[use], **changes)
    return replace(state, uses=(*state.uses[:use], changed, *state.uses[use + 1 :]))


def _less(mapping: Mapping[int, V], key: int) -> dict[int, V]:
    return {other: value for other, value in mapping.items() if other != key}
