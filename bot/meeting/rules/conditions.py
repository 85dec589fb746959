"""What rules and triggers can see of a meeting, and whether each of them holds."""

from dataclasses import dataclass
from typing import Any, Literal

from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.state_items import ToolExecution
from bot.meeting.values import SET_PRIVATE
from bot.meeting.variables import arguments_of
from bot.spaces import cel
from bot.spaces.templates import Rule
from bot.spaces.variables import show_value
from bot.text import shorten

NAMES = ("vars", "private", "round", "speaker", "message", "elapsed")
CALL_NAMES = (*NAMES, "tool")
TOOL_FIELDS = ("name", "arguments", "write")

Subject = Literal["call", "turn", "state"]


@dataclass(frozen=True)
class RuleFinding:
    """A rule that is broken, or that can't be evaluated."""

    rule: int  # its place among the space's rules
    why: str
    unevaluable: bool = False
    fatal: bool = False  # it is unevaluable, and the call would change something


def subject_of(rule: Rule) -> Subject:
    """Whether a logic rule judges a call, a turn or the state, from the names that it uses."""
    names = cel.names_in(rule.content) | cel.names_in(rule.when or "true")
    if "tool" in names:
        return "call"
    return "turn" if names & {"message", "speaker", "private"} else "state"


def variables_in(rule: Rule) -> list[str]:
    """The names of the shared variables that a rule reads."""
    return cel.members_in(f"{rule.content} {rule.when}", "vars")


class RuleContext:
    """Evaluates expressions on a meeting, optionally with a new turn or a proposed call."""

    def __init__(
        self,
        state: State,
        now: float,
        speaker: str | None = None,
        message: str | None = None,
        execution: ToolExecution | None = None,
    ) -> None:
        last = state.turns.said[-1] if state.turns.said else None
        if speaker is None:
            speaker = "" if last is None else state.turns[last].speaker
        if message is None:
            message = "" if last is None else state.text(last)
        self._state = state
        self._context: dict[str, Any] = {
            "vars": state.variables.shared,
            "private": state.variables.private.get(state.original_name(speaker), {}),
            "round": state.round,
            "speaker": speaker,
            "message": message,
            "elapsed": max(now - state.running.began, 0.0) if state.running.began else 0.0,
        }
        if execution:
            self._context["tool"] = {
                "name": execution.call.tool,
                "arguments": arguments_of(state, execution),
                "write": execution.call.write,
            }

    def holds(self, expression: str) -> bool:
        """Whether the expression is true. Raises `EvaluationError`, which is safe to post."""
        try:
            return cel.holds(expression, self._context)
        except cel.EvaluationError:
            if self._is_secret(expression):
                why = "a private variable is missing or of another type"
                raise cel.EvaluationError(why) from None
            raise

    def check(self, number: int, rule: Rule) -> RuleFinding | None:
        """Returns a finding if the rule is broken or can't be evaluated."""
        try:
            if (rule.when and not self.holds(rule.when)) or self.holds(rule.content):
                return None
        except cel.EvaluationError as error:
            return RuleFinding(number, str(error), unevaluable=True)
        values = self._context["vars"]
        looked_at = (name for name in cel.members_in(rule.content, "vars") if name in values)
        facts = ", ".join(f"{name} = {shorten(show_value(values[name]), 60)}" for name in looked_at)
        why = rule.description.rstrip(".。") or f"{shorten(rule.content, 200)} does not hold"
        return RuleFinding(number, f"{why} ({facts})" if facts else why)

    def _is_secret(self, expression: str) -> bool:
        tool = self._context.get("tool", {}).get("name")
        return tool == SET_PRIVATE or "private" in cel.names_in(expression)


def reported(state: State, subject: str, why: str) -> list[e.Event]:
    """Reports that something can't be evaluated, unless that has been reported before."""
    fault = e.EvaluationFailed(subject, why)
    return [] if fault in state.rules.faults else [fault]
