"""Which tool calls really ran, and how they ended. It comes from the log, never from a model."""

from collections import Counter
from collections.abc import Iterable

from bot.meeting import events as e
from bot.meeting.records import ToolExecution
from bot.meeting.values import Outcome

OUTCOMES: dict[Outcome, str] = {
    "ok": "done",
    "error": "failed",
    "denied": "denied",
    "expired": "nobody answered",
    "edited": "edited",
    "cancelled": "cancelled",
    "unknown": "outcome unknown",
}


def how_it_ended(end: e.ToolFinished) -> str:
    """A call's outcome in a few words, as in 'denied by Kim'."""
    code = f" ({end.code})" if end.outcome == "error" and end.code else ""
    return OUTCOMES[end.outcome] + (f" by {end.by.name}" if end.by else code)


def evidence(executions: Iterable[ToolExecution]) -> list[str]:
    """A line for each tool and outcome, with a count if it occurred more than once."""
    lines = Counter(
        f"{execution.call.tool}: {how_it_ended(execution.end)}{_found(execution)}"
        for execution in executions
        if execution.end and execution.end.outcome != "edited"
    )
    return [f"{line} ×{count}" if count > 1 else line for line, count in lines.items()]


def _found(execution: ToolExecution) -> str:
    if not isinstance(check := execution.follow_up, e.Confirmed):
        return ""
    return f", and {check.by.name} found that {check.finding}"
