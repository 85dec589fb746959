"""A denial holds for the whole meeting, and resolved alerts need no write, until a person asks."""

import json

from bot.base_models import replace
from bot.meeting.mention_wording import asks_again, is_open_question
from bot.meeting.state import State, WriteBlocks
from bot.meeting.values import Fault, ToolCall
from bot.text import terms

MOST_DENIALS = 3
RESOLVED = "The alerts have resolved, so no write is needed."


def refusal(state: State, call: ToolCall) -> Fault | None:
    """Why this write is not put to people, if it is not."""
    blocks = state.write_blocks
    if any(same_call(state.executions[use].call, call) for use in blocks.denied):
        why = "This very write was denied. It is proposed again only if a person asks for it."
        return Fault("repeated_failure", why)
    if blocks.denials >= MOST_DENIALS:
        why = "Three writes were denied, so no more are proposed until a person asks for one."
        return Fault("not_allowed", why)
    return Fault("resolved", RESOLVED) if blocks.alerts_resolved else None


def after_denial(state: State, use: int) -> State:
    """The state with one more write denied."""
    blocks = state.write_blocks
    return state.updated(replace(blocks, denied=(*blocks.denied, use), denials=blocks.denials + 1))


def after_mention(state: State, text: str) -> State:
    """The state once a person has asked for more. Words beside a waiting write are about that."""
    if any(execution.awaits_approval for execution in state.executions):
        return state
    denied = state.write_blocks.denied
    kept = (use for use in denied if not _asks_for(text, state.executions[use].call))
    return state.updated(WriteBlocks(tuple(kept)))


def same_call(one: ToolCall, other: ToolCall) -> bool:
    """Whether two calls have the same tool and the same arguments, in any order."""
    return one.tool == other.tool and _sorted(one.arguments) == _sorted(other.arguments)


def _sorted(arguments: str) -> str:
    try:
        return json.dumps(json.loads(arguments), sort_keys=True)
    except (ValueError, RecursionError):  # of a call that was refused for it
        return arguments


def _asks_for(text: str, call: ToolCall) -> bool:
    """Whether a mention names the write, and no other number than its own, or says "again"."""
    said = set(terms(text))
    own = set(terms(f"{call.tool.rpartition('.')[2]} {[*json.loads(call.arguments).values()]}"))
    numbers = set(filter(str.isdigit, said))
    if is_open_question(text) or (numbers and any(map(str.isdigit, own)) and not numbers & own):
        return False
    return asks_again(text) or bool(said & own)
