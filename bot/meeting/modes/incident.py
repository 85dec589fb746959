"""`mode: incident`."""

from dataclasses import replace

from bot.meeting import events as e
from bot.meeting.incident.alert_summaries import by_name
from bot.meeting.modes.mode import Mode
from bot.meeting.prompts import reply_schemas
from bot.meeting.state import State
from bot.meeting.state_items import ToolExecution
from bot.meeting.tools.blocked_writes import MOST_DENIALS
from bot.meeting.tools.evidence import how_it_ended
from bot.meeting.values import TASK_TOOLS, Turn
from bot.spaces.templates import Space
from bot.text import shorten
from bot.translation import ENGLISH

PROPOSALS_IN_A_TURN = 3


class IncidentMode(Mode):
    """Each round is one attempt: diagnose, propose a write, wait for the metrics, and verify.

    The first role does the work. The others advise after an attempt has failed, and the last one
    judges a verification while alerts still fire.
    """

    usual_rounds = 3
    answers_every_mention, can_focus_on_disputes = True, False

    def speakers_left(self, state: State) -> list[str]:
        return [turn.speaker for turn in _turns_left(state)]

    def next_turns(self, state: State, left: list[str]) -> list[Turn]:
        return _turns_left(state)[:1]

    def after_turn(self, state: State) -> list[e.Event]:
        incident = state.incident
        if state.turns.concluded:
            return []
        if write := _unverified_write(state):
            assert write.end
            began = e.WaitBegan((write.end.time or 0) + state.space.wait_seconds, write.id)
            return [began, e.WaitEnded()] if incident.is_resolved else [began]
        if incident.verify_from is not None:
            return _assessed_by_code(state)
        if incident.has_recovered and state.turns.taken:
            return [e.Concluded()]
        return [e.Concluded()] if not _turns_left(state) and _why_stuck(state) else []

    def after_questions(self, state: State) -> list[e.Event]:
        """A write that a person asked for after the end is verified like any other."""
        write = _unverified_write(state)
        if not (write and write.turn in state.turns.spoken):  # or a stop cut its turn short
            return []
        rounds = max(state.rounds, state.round + 1)
        return [e.Reopened(write.askers[-1], rounds), e.RoundBegan(state.round + 1)]

    def ending(self, state: State, closing: e.Closing) -> e.Ended:
        ended = e.Ended(closing.reason, cause=closing.cause)
        if state.incident.has_recovered:
            detail = f"{closing.detail} {_how_it_is_known(state)}"
            return replace(ended, detail=detail.strip(), outcome="recovered")
        detail = closing.detail
        if closing.reason == "completed":
            detail = _why_stuck(state) or "No attempts are left."
        if ruled_out := "; ".join(_ruled_out(state)):
            detail += f" Ruled out: {ruled_out}."
        return replace(ended, detail=detail.strip(), outcome="handed_over")

    def writes_left(self, state: State, turn: int, writes: list[ToolExecution]) -> float:
        """One write at a time is verified. After a denial or a failure, another may be proposed."""
        own = [each.outcome for each in writes if each.turn == turn]
        may_try = len(own) < PROPOSALS_IN_A_TURN and set(own) <= {"denied", "error"}
        return may_try and state.turns[turn].cue in ("propose", "answer")

    def act_on_reply(self, state: State, turn: int, reply: str | None) -> list[e.Event]:
        if verdict := reply_schemas.read(reply_schemas.AssessmentReply, reply or ""):
            return [e.StructuredReplyRead(turn), e.RecoveryAssessed(verdict.recovered)]
        return [e.StructuredReplyRead(turn, reply or "")]

    def calls_beside_turns(self, space: Space) -> int:
        return 3


MODE = IncidentMode()


def _turns_left(state: State) -> list[Turn]:
    incident, (engineer, *advisers) = state.incident, state.space.cast
    if state.turns.concluded or incident.assessed:
        return []
    if incident.verify_from is not None:
        if _verification(state) is None:
            return [Turn(engineer, state.round, cue="verify", about=by_name(incident.firing))]
        return [Turn(state.space.cast[-1], state.round, "assess")]
    advice = [(name, "advise") for name in advisers] if state.round > 1 else []
    taken = {(state.turns[turn].speaker, state.turns[turn].cue) for turn in state.turns.taken}
    planned = [(engineer, "diagnose"), *advice, (engineer, "propose")]
    return [Turn(name, state.round, cue=cue) for name, cue in planned if (name, cue) not in taken]


def _writes(state: State) -> list[ToolExecution]:
    return [each for each in state.executions[state.inherited_executions :] if each.call.write]


def _unverified_write(state: State) -> ToolExecution | None:
    later = (each for each in reversed(_writes(state)) if each.id > state.incident.waited_for)
    return next((each for each in later if each.outcome in ("ok", "unknown")), None)


def _verification(state: State) -> int | None:
    """The turn that has checked the last write, if there is one yet."""
    later = (turn for turn in state.turns.taken if turn >= (state.incident.verify_from or 0))
    return next((turn for turn in later if state.turns[turn].cue == "verify"), None)


def _assessed_by_code(state: State) -> list[e.Event]:
    """Resolved alerts settle it. With no fresh reading, no model may claim a recovery."""
    if (turn := _verification(state)) is None:
        return []
    if state.incident.is_resolved:
        return [e.RecoveryAssessed(True)]
    calls = (each for each in state.executions if each.turn == turn and each.outcome == "ok")
    has_reading = any(each.call.tool not in TASK_TOOLS for each in calls)
    is_readable = state.turns.unreadable < reply_schemas.PARSE_ATTEMPTS
    return [] if has_reading and is_readable else [e.RecoveryAssessed(False)]


def _why_stuck(state: State) -> str:
    """Why another attempt would be of no use; empty if one might help."""
    writes = [each for each in _writes(state) if state.turns[each.turn].round == state.round]
    if state.blocked_writes.denials >= MOST_DENIALS:
        return "Three writes were denied."
    if any(each.outcome == "expired" for each in writes):
        return "Nobody answered the last proposal."
    if writes or state.incident.assessed:
        return ""
    return "No other write was proposed." if _writes(state) else "No write was proposed."


def _how_it_is_known(state: State) -> str:
    if state.incident.is_resolved:
        return "Every alert has resolved."
    if state.incident.alerts:
        return "A fresh reading shows it, though the alerts have not resolved yet."
    return "A fresh reading shows it."


def _ruled_out(state: State) -> list[str]:
    """The writes that were tried, from the log, and then what the minutes add."""
    tried = [
        f"{each.call.tool} {shorten(each.call.arguments, 60)} "
        f"({'ran' if each.outcome == 'ok' else how_it_ended(each.end, ENGLISH)})"
        for each in _writes(state)
        if each.end and each.outcome in ("ok", "error", "denied")
    ]
    noted = state.incident.report.ruled_out if state.incident.report else ()
    return [*tried[-4:], *(shorten(each, 100).rstrip(".。") for each in noted[:4])]
