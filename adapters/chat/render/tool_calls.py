"""Tool calls with a glimpse of each result: a turn's card, and the evidence for a write."""

from adapters.chat.markdown import literal
from adapters.chat.markdown.card_size import CARD_SIZE, first_that_fit, size, within
from adapters.chat.platform import Post
from adapters.chat.render.language import translator_of
from bot.meeting.messages import tool_line, wait_line
from bot.meeting.state import State
from bot.meeting.state_items import ToolExecution
from bot.meeting.values import TASK_TOOLS
from bot.text import clock, glimpse, shorten
from bot.translation import Translator

LONGEST_GLIMPSE, SHORTEST_GLIMPSE = 200, 40
READS_AS_EVIDENCE = 3


def tools_card(state: State, turn: int) -> Post:
    """A turn's tool calls. If they don't all fit, the latest do."""
    tr, wait = translator_of(state), state.incident.wait
    calls = [each for each in state.executions if each.turn == turn and _is_shown(each)]
    heading = f"🔧 **{within(state.turns[turn].speaker, 80)}**"
    waiting = (
        f"\n\n⏳ {literal(wait_line(state, wait, tr))}" if _waits(state, turn) and wait else ""
    )
    lines = _latest(calls, CARD_SIZE - size(heading + waiting) - 80, tr)
    if earlier := len(calls) - len(lines):
        lines.insert(0, tr("- {count:,} earlier calls, which `greenroom show` has", count=earlier))
    return Post("\n".join([heading, *lines]) + waiting)


def is_final(state: State, turn: int) -> bool:
    """Whether a turn's card will stay as it is."""
    is_at_work = turn in state.turns.open or any(each.turn == turn for each in state.unfinished)
    return not (is_at_work or turn in state.rules.held or _waits(state, turn))


def evidence_for(state: State, write: ToolExecution, room: int, tr: Translator) -> str:
    """The last reads before a write, in as much room as there is."""
    earlier = (each for each in state.executions[: write.batch[-1] + 1] if each.outcome == "ok")
    reads = [each for each in earlier if not (each.call.write or each.call.tool in TASK_TOOLS)]
    heading = tr("**Evidence, from the log**") if reads else tr("**No tool was read before this.**")
    lines = _latest(reads[-READS_AS_EVIDENCE:], room - size(heading), tr, state.start.zone)
    return "\n".join([heading, *lines]) if room > size(heading) and (lines or not reads) else ""


def _waits(state: State, turn: int) -> bool:
    return bool((wait := state.incident.wait) and state.executions[wait.use].turn == turn)


def _is_shown(execution: ToolExecution) -> bool:
    """A question, and a write that waits or was edited, have only their own cards."""
    return not (execution.awaits_approval or execution.is_question or execution.outcome == "edited")


def _latest(calls: list[ToolExecution], room: int, tr: Translator, zone: str = "") -> list[str]:
    """A line for each call, with its time if `zone` is given. Glimpses shrink before calls go."""
    most = LONGEST_GLIMPSE
    while True:
        lines = first_that_fit((_line(each, most, tr, zone) for each in reversed(calls)), room)
        if len(lines) == len(calls) or most <= SHORTEST_GLIMPSE:
            return lines[::-1]
        most = max(most * 2 // 3, SHORTEST_GLIMPSE)


def _line(execution: ToolExecution, most: int, tr: Translator, zone: str) -> str:
    call, end = execution.public.call, execution.public.end
    if not end:
        return f"- {literal(f'{call.tool} {shorten(call.arguments, 100)}')} …"
    seen = glimpse(end.result, most) if end.outcome == "ok" else ""
    time = f"{clock(end.time, zone)} " if zone and end.time else ""
    return "- " + literal(f"{time}{tool_line(execution, tr)}{': ' if seen else ''}{seen}")
