"""What follows by itself: the next turn, review or round, and the end."""

from dataclasses import replace

from bot.meeting import answer_turns, disputes, minutes, proposed_meetings
from bot.meeting import events as e
from bot.meeting.modes import mode_of
from bot.meeting.rules import screening, triggers
from bot.meeting.state import State
from bot.meeting.values import MINUTES_WRITER, Turn
from bot.meeting.waits import phase, review, task_card


def next_events(state: State, now: float) -> list[e.Event]:
    """The events that move the meeting on. Empty while it waits for anyone or anything."""
    if explanation := answer_turns.explain(state, now):
        return explanation
    if state.turns.open or state.unfinished or phase(state) != "running":
        return []
    if state.rules.held:
        return screening.screen(state, now)
    if state.closing:
        return _closing(state, state.closing, now)
    if proposed := proposed_meetings.after_answer(state):
        return proposed
    if state.inbox.questions:
        return answer_turns.answer(state, now)
    if state.aside:
        return [replace(state.aside, again=True), *mode_of(state.space).after_questions(state)]
    if not state.round:
        return task_card.preparing(state) or [e.RoundBegan(1)]
    if state.critique.in_review:
        return review.ask_critic(state, now)
    return (
        triggers.until(state, now)
        or mode_of(state.space).after_turn(state)
        or _turns(state, now)
        or review.of_round(state)
        or mode_of(state.space).after_round(state)
        or _next_round(state)
    )


def copies(state: State, turn: Turn) -> int:
    """How many drafts of a turn are written, for the critic to choose among."""
    judged = review.has_critic(state) and not turn.is_structured and turn.cue != "instruct"
    return state.space.candidates if judged else 1


def _turns(state: State, now: float) -> list[e.Event]:
    """Turns that are written at the same time are drafts, and are shared in the cast's order."""
    mode = mode_of(state.space)
    if not (left := mode.speakers_left(state)):
        return []
    due = mode.next_turns(state, left)
    wanted, held = copies(state, due[0]), state.drafts_of(due[0].speaker)
    if len(held) >= wanted:
        return [e.ReviewWanted(held, choosing=True) if wanted > 1 else e.DraftChosen(held[0])]
    turns = [
        replace(_with_cue(state, turn), draft=len(due) * wanted > 1)
        for turn in due
        for _ in range(wanted - len(state.drafts_of(turn.speaker)))
    ]
    return triggers.opening(state, turns, now)


def _with_cue(state: State, turn: Turn) -> Turn:
    """The mode's turn, told of the points in dispute and of a critic's wish for a rewrite."""
    cue = "dispute" if turn.cue == "speak" and disputes.are_open(state) else turn.cue
    sent_back = (state.turns[each].speaker for each in state.critique.revising)
    is_rewrite = state.critique.revisions > 0 and turn.speaker in sent_back
    return replace(turn, cue=cue, rewrite=is_rewrite and not turn.is_structured)


def _next_round(state: State) -> list[e.Event]:
    if state.turns.concluded:
        return [e.Closing("completed")]
    if state.round < state.rounds:
        return [e.RoundBegan(state.round + 1)]
    return [e.Closing("round_limit" if state.space.is_open_ended else "completed")]


def _closing(state: State, closing: e.Closing, now: float) -> list[e.Event]:
    if state.turns.drafts:  # they were paid for
        return [e.DraftChosen(min(state.turns.drafts))]
    if state.minutes_due and state.space.minutes and not state.space.is_quick:
        if mode_of(state.space).ends_with_vote:
            return [minutes.without_a_model(state, now)]
        if state.history.summary and mode_of(state.space).has_deliverable:
            return [minutes.without_a_model(state, now)]  # a model would see only part of the work
        return [e.TurnOpened(Turn(MINUTES_WRITER, state.round, "minutes"))]
    return [mode_of(state.space).ending(state, closing)]
