"""How each event changes the state. Nothing here refuses or decides."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any, TypeVar

from bot.frozen import replace
from bot.meeting import events as e
from bot.meeting.rules import fold as fold_rules
from bot.meeting.state import Progress, PromptSize, Review, Spend, State, TaskCard
from bot.meeting.tools import fold as fold_tools
from bot.meeting.values import Purpose

V = TypeVar("V")


def begin(started: e.Started) -> State:
    space = started.space
    given = len(f"{space.model_dump_json()}{started.variables}{started.topic}")
    return State(
        started,
        started.place,
        space,
        started.topic,
        space.rounds,
        brought=given,
        variables=started.variables,
        private={role.name: role.variables for role in space.everyone},
        seen=started.seen,
        critic_left=started.unattended,
        time_told=started.time,
    )


def fold(state: State, events: Iterable[e.Event]) -> State:
    return reduce(apply, events, state)


def apply(state: State, event: e.Event) -> State:
    match event:
        case e.Started() | e.Noted():
            return state
        case e.RoundBegan(number):
            state = replace(state, round=number, taken=(), revising=(), revisions=0)
            return replace(state, accepted=False, concluded=False)
        case e.TimePassed(time):
            return state.noting(event, time_told=time)
        case e.TurnOpened():
            return _opened(state, event)
        case e.Spoke(turn, held=held):
            state = replace(
                state, open=_less(state.open, turn), spoken={**state.spoken, turn: event}
            )
            return replace(state, held=(*state.held, turn)) if held else _written(state, turn)
        case e.Released(turn):
            return _written(replace(state, held=state.held[1:]), turn)
        case e.Shared(turn):
            return _shared(state, turn)
        case e.Nudged(turn, drift):
            return _rejecting(state, (turn,)).noting(event, nudges=(*state.nudges, drift))
        case e.Concluded():
            return replace(state, concluded=True)
        case e.Forked():
            state = replace(state, inherited_uses=len(state.uses), askers=(), continued_by=None)
            state = replace(state, open={}, drafts=(), held=(), unread=(), nudges=())
            return replace(state, closing=None, ending=None, card_waits=False, broken=frozenset())
        case e.Filed(turn, unreadable):
            in_a_row = 0 if unreadable is None else state.unreadable + 1
            return replace(state, open=_less(state.open, turn), unreadable=in_a_row)
        case e.Prepared():
            return _prepared(state, event)
        case e.Called(speaker):
            return state.noting(event, called=speaker, unreadable=0)
        case e.Summarised():
            return replace(state, summary=event, extra_turns=state.extra_turns + 1)
        case e.Minuted():
            return replace(state, minutes_due=False)
        case e.CardWanted():
            card = TaskCard(state.task, state.plan, state.space.roles)
            return replace(state, cards=(*state.cards, card), card_waits=True)
        case e.CardSettled():
            return replace(state, cards=_last(state.cards, settled=event), card_waits=False)
        case e.Paused():
            return replace(state, paused=event)
        case e.Resumed():
            return replace(state, paused=None)
        case e.Closing():
            return replace(state, closing=event, open={}, in_review=False, card_waits=False)
        case e.Ended():
            return _ended(state, event)
        case e.Reopened(by, rounds):
            askers = state.askers + (by,) * (rounds > state.rounds)
            return replace(
                state,
                ending=None,
                rounds=rounds,
                askers=askers,
                continued_by=by,
                since=0,
                broken=frozenset(),
            )
        case e.Replied(by, mention=mention):
            return state.noting(event, askers=state.askers + (by,) * mention)
        case e.Warned():
            return state.noting(event)
        case e.Asked():
            return replace(
                state.noting(event, questions=(*state.questions, event)),
                extra_turns=state.extra_turns + 1,
                aside=state.aside or state.ending,
                ending=None,
            )
        case e.ReadingWanted(reading):
            return replace(state, unread=(*state.unread, reading))
        case e.Briefed(reading):
            return state.noting(event, unread=tuple(r for r in state.unread if r != reading))
        case e.ReviewWanted(turns, choosing):
            reviews = (*state.reviews, Review(state.round, turns, choosing))
            return replace(state, reviews=reviews, in_review=True, unreadable=0)
        case e.Referred():
            return replace(state, reviews=_last(state.reviews, referred=event))
        case e.Reviewed():
            return _reviewed(state, event)
        case e.Reserved():
            return _reserved(state, event)
        case e.Queued():
            return replace(state, queued=event, was_queued=True)
        case e.Billed(call):
            return replace(_landed(state, call), spend=_billed(state.spend, event))
        case e.Lost(call):
            spend = state.spend
            lost = {**spend.lost, call: spend.in_flight[call]}
            spend = replace(spend, in_flight=_less(spend.in_flight, call), lost=lost)
            return replace(_landed(state, call), spend=spend)
        case e.Retrying():
            return _retrying(state, event)
        case e.FellBack(entry):
            anew = {
                turn: replace(progress, failures=0, overloads=0, retry=None)
                for turn, progress in state.open.items()
            }
            return replace(state, open=anew, models_down=state.models_down | {entry})
        case e.Alerted(alerts):
            state = replace(state, alerts={**state.alerts, **{a.id: a.status for a in alerts}})
            return state.noting(event) if any(a.status != "repeated" for a in alerts) else state
        case e.ThreadWanted():
            return replace(state, place=replace(state.place, thread=""), thread_wanted=event)
        case e.Placed(thread):
            return replace(state, place=replace(state.place, thread=thread), thread_wanted=None)
        case e.VariableSet():
            return _variable_set(state, event)
        case e.Recalled():
            return state.noting(event)
        case e.Retrieved(turn, passages):
            state = _progress(state, turn, retrieved=True)
            return state.noting(event) if passages else state
        case e.Planned(steps=steps):
            return state.noting(event, checklist=steps)
        case e.Breached() | e.Ruled() | e.Mended() | e.Unevaluable() | e.Supervised() | e.Dropped():
            return fold_rules.apply(state, event)
        case e.ToolsWanted(turn):
            state = fold_tools.apply(state, event)
            rounds = state.open[turn].tool_rounds + 1
            return _progress(state, turn, failures=0, overloads=0, least=0, tool_rounds=rounds)
        case _:
            return fold_tools.apply(state, event)


def _opened(state: State, event: e.TurnOpened) -> State:
    # Drafts of one turn share a cue.
    cued = event.turn.clerical or any(state.turns[other] == event.turn for other in state.open)
    opened = {**state.open, len(state.turns): Progress()}
    state = replace(state, turns=(*state.turns, event.turn), open=opened)
    return state if cued else state.noting(event)


def _written(state: State, turn: int) -> State:
    if state.turns[turn].draft:
        return replace(state, drafts=(*state.drafts, turn))
    return _shared(state, turn)


def _shared(state: State, turn: int) -> State:
    state = state.noting(state.spoken[turn], said=(*state.said, turn))
    if state.retries:
        state = replace(state, retries={**state.retries, state.turns[turn].speaker: 0})
    if state.turns[turn].purpose == "answer":
        return replace(state, questions=state.questions[1:])
    own = state.drafts_of(state.turns[turn].speaker)
    drafts = tuple(draft for draft in state.drafts if draft not in own)
    # In a role-play nobody else speaks in between, so the revision is over with this turn.
    revising = () if state.space.mode == "role_play" else state.revising
    state = replace(state, drafts=drafts, revising=revising, called=None)
    return replace(state, taken=(*state.taken, turn), minutes_due=True)


def _rejecting(state: State, turns: tuple[int, ...]) -> State:
    """Drafts enter the history here, for their speaker to see what is being revised."""
    return replace(
        state,
        history=(*state.history, *(state.spoken[turn] for turn in turns if turn in state.drafts)),
        drafts=tuple(turn for turn in state.drafts if turn not in turns),
        taken=tuple(turn for turn in state.taken if turn not in turns),
        rejected=state.rejected | set(turns),
        revising=turns,
        extra_turns=state.extra_turns + len(turns),
        concluded=False,
    )


def _prepared(state: State, event: e.Prepared) -> State:
    parts: dict[Purpose, object] = {"specify": event.task, "plan": event.plan, "cast": event.roles}
    return replace(
        state,
        task=event.task or state.task,
        plan=state.plan if event.plan is None else event.plan,
        space=state.space.model_copy(update={"roles": event.roles or state.space.roles}),
        prepared=state.prepared | {name for name, part in parts.items() if part is not None},
        unreadable=0,
    )


def _variable_set(state: State, event: e.VariableSet) -> State:
    state, change = (
        state.noting(event, seen=max(state.seen, event.version)),
        {event.name: event.value},
    )
    if not event.role:
        return replace(state, variables=state.variables | change)
    return replace(state, private={**state.private, event.role: state.private[event.role] | change})


def _ended(state: State, event: e.Ended) -> State:
    state = replace(state, ending=event, open={}, paused=None, closing=None, unreadable=0)
    state = replace(state, in_review=False, card_waits=False, queued=None, doomed=None)
    state = replace(state, models_down=frozenset())
    # A failed meeting keeps its questions, and answers them when it is resumed.
    return state if event.reason == "failed" else replace(state, questions=(), aside=None)


def _reviewed(state: State, event: e.Reviewed) -> State:
    review = state.reviews[-1]
    state = replace(
        state, reviews=_last(state.reviews, verdict=event), in_review=False, unreadable=0
    )
    if event.verdict == "revise":
        return _rejecting(state, review.turns).noting(event, revisions=state.revisions + 1)
    left = state.critic_left or event.verdict == "leave"
    return replace(state, accepted=not review.choosing, critic_left=left, revising=(), revisions=0)


def _reserved(state: State, call: e.Reserved) -> State:
    in_flight = {**state.spend.in_flight, call.call: call}
    spend = replace(state.spend, calls=call.call + 1, in_flight=in_flight)
    began, since = state.began or call.time, state.since or call.time
    state = replace(state, spend=spend, queued=None, began=began, since=since)
    return (
        state
        if call.for_tool
        else _progress(state, call.turn, call=call.call, retry=None, seen=state.seen)
    )


def _retrying(state: State, retry: e.Retrying) -> State:
    before = state.open[retry.turn]
    return _progress(
        state,
        retry.turn,
        retry=retry,
        failures=before.failures + (not retry.overloaded),
        overloads=before.overloads + retry.overloaded,
        least=max(before.least, retry.least),
    )


def _billed(spend: Spend, bill: e.Billed) -> Spend:
    call = spend.in_flight.get(bill.call) or spend.lost[bill.call]
    telling = bill.prompt and not (bill.counted or call.for_tool)
    size = {call.model: PromptSize(call.counted, bill.prompt)} if telling else {}
    reasons_more = bill.reasoning > spend.reasoning.get(call.model, 0)
    return replace(
        spend,
        prompt=spend.prompt + bill.prompt,
        output=spend.output + bill.output,
        billed=spend.billed + call.cost_of(bill),
        counted=spend.counted + (bill.prompt + bill.output) * bill.counted,
        in_flight=_less(spend.in_flight, bill.call),
        lost=_less(spend.lost, bill.call),
        last_prompts={**spend.last_prompts, **size},
        reasoning={**spend.reasoning, call.model: bill.reasoning}
        if reasons_more
        else spend.reasoning,
    )


def _landed(state: State, call: int) -> State:
    """The call is over, so its turn may make another."""
    reserved = state.spend.in_flight.get(call)
    return (
        _progress(state, reserved.turn, call=None) if reserved and not reserved.for_tool else state
    )


def _progress(state: State, turn: int, **changes: Any) -> State:
    return replace(state, open={**state.open, turn: replace(state.open[turn], **changes)})


def _last(items: tuple[Any, ...], **changes: Any) -> tuple[Any, ...]:
    return (*items[:-1], replace(items[-1], **changes))


def _less(mapping: Mapping[int, V], key: int) -> dict[int, V]:
    return {other: value for other, value in mapping.items() if other != key}
