"""Which tool calls really ran, and how they ended. It comes from the log, never from a model."""

from collections import Counter
from collections.abc import Iterable

from bot.meeting import events as e
from bot.meeting.state_items import ToolExecution
from bot.meeting.values import Outcome
from bot.translation import ENGLISH, Translator

OUTCOMES: dict[Outcome, str] = {
    "ok": "done",
    "error": "failed",
    "denied": "denied",
    "expired": "nobody answered",
    "edited": "edited",
    "cancelled": "cancelled",
    "unknown": "outcome unknown",
}


def how_it_ended(end: e.ToolFinished, tr: Translator) -> str:
    """A call's outcome in a few words, as in 'denied by Kim'."""
    outcome = tr(OUTCOMES[end.outcome])
    if end.by:
        return tr("{outcome} by {name}", outcome=outcome, name=end.by.name)
    return f"{outcome} ({end.code})" if end.outcome == "error" and end.code else outcome


def shown_result(end: e.ToolFinished, tr: Translator) -> str:
    """A call's result. It is translated only where Greenroom wrote it, and not a tool or person."""
    is_ours = end.outcome == "unknown" or end.code in ("rule", "not_allowed", "resolved")
    return tr.stored(end.result) if is_ours else end.result


def evidence(executions: Iterable[ToolExecution], tr: Translator = ENGLISH) -> list[str]:
    """A line for each tool and outcome, with a count if it occurred more than once."""
    lines = Counter(
        f"{execution.call.tool}: {how_it_ended(execution.end, tr)}{_found(execution, tr)}"
        for execution in executions
        if execution.end and execution.end.outcome != "edited"
    )
    return [f"{line} ×{count}" if count > 1 else line for line, count in lines.items()]


def _found(execution: ToolExecution, tr: Translator) -> str:
    if not isinstance(check := execution.follow_up, e.OutcomeChecked):
        return ""
    return tr(", and {name} found that {finding}", name=check.by.name, finding=tr(check.finding))
