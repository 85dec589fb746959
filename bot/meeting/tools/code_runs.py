"""Which code really ran, against what agents say of it. It all comes from the log."""

import json
import re

from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.state_items import ToolExecution
from bot.meeting.tools.evidence import evidence, how_it_ended
from bot.meeting.values import CODE_EXECUTOR, SANDBOX_TOOLS
from bot.text import glimpse, shorten
from bot.translation import Translator

RUNS_SHOWN = 5

_SENTENCE = re.compile(r"[^.!?。！？\n]+")
_CLAIM = re.compile(
    r"(?i)\b(?:tests?|assert\w*|checks?|cases)\b.{0,40}\b(?:pass(?:e[sd]|ing)?|succeed(?:ed)?)\b"
    r"|\bpass(?:e[sd])\b.{0,20}\btests\b|\b(?:I|we)(?: have|'ve)? (?:ran|run|tested|executed)\b"
    r"|测试.{0,10}通过|通过.{0,6}测试|已(?:经)?(?:运行|测试)"
)
_HEDGE = re.compile(
    r"(?i)\b(?:not|no|if|should|will|would|must|once|until)\b|n['’]t|[未没不应若]|如果"
)


def has_unbacked_claim(state: State, turn: int) -> bool:
    """Whether a turn says that code ran or passed, and no successful run backs that."""
    prose = re.sub(r"(?s)```.*?```", "", state.text(turn))
    if not any(_CLAIM.search(s) and not _HEDGE.search(s) for s in _SENTENCE.findall(prose)):
        return False
    runs = [each for each in _runs(state, None) if each.turn <= turn]
    last = runs[-1] if runs and runs[-1].outcome == "ok" else None
    changes = [each for each in state.files.changes if state.executions[each.use].turn <= turn]
    is_current = last and not _changed_since(changes, last)
    return not (last and is_current and (last.turn == turn or changes))


def has_pasted_code(state: State, turn: int) -> bool:
    """Whether a turn shows Python in its text, and has tried to run none."""
    has_run = any(each.turn == turn for each in _runs(state, None))
    return not has_run and bool(re.search(r"(?im)^ *```py", state.text(turn)))


def unrun_files(state: State) -> list[str]:
    """The Python files that have changed since the last successful run."""
    good = [each for each in _runs(state, None) if each.outcome == "ok"]
    return _changed_since(list(state.files.changes), good[-1] if good else None)


def what_ran(state: State, written: e.MinutesWritten, tr: Translator) -> list[str]:
    """The minutes' lines on tool calls. Where code is the work, its last runs are given in full."""
    calls, changes = state.executions[: written.uses], state.files.changes[: written.file_changes]
    if not (changes or state.space.require_runs):
        return evidence(calls, tr)
    runs, said = _runs(state, written.uses), written.text
    has_code = _changed_since(list(changes), None) or "```" in said or _CLAIM.search(said)
    latest = {each.call.arguments: each for each in runs}
    shown = sorted(latest.values(), key=lambda each: each.id)[-RUNS_SHOWN:]
    lines = [_run_line(each, tr) for each in shown]
    if has_code and not runs:
        lines.append(tr("No code was run."))
    if runs and (stale := _changed_since(list(changes), runs[-1])):
        lines.append(tr("Changed after the last run: {files}", files=", ".join(stale)))
    others = (each for each in calls if each.call.tool not in SANDBOX_TOOLS)
    return [*lines, *evidence(others, tr)]


def _runs(state: State, upto: int | None) -> list[ToolExecution]:
    """The calls in which code began to run."""
    calls = (each for each in state.executions[:upto] if each.call.tool == CODE_EXECUTOR)
    ran = (None, "tool_error", "timeout", "too_large")
    return [x for x in calls if x.end and x.outcome in ("ok", "error") and x.end.code in ran]


def _changed_since(changes: list[e.FileWritten], run: ToolExecution | None) -> list[str]:
    later = {each.name: each.text for each in changes if not run or each.use > run.id}
    return [name for name, text in later.items() if name.endswith(".py") and text]


def _run_line(run: ToolExecution, tr: Translator) -> str:
    assert run.end
    arguments = json.loads(run.call.arguments)
    subject = arguments.get("file") or shorten(arguments.get("code", ""), 60)
    subject, result = (t.replace("`", "'") for t in (subject, glimpse(run.end.result, 160)))
    return f"`{subject}` → {how_it_ended(run.end, tr)}: `{result}`"
