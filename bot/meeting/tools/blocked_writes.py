"""A denial holds for the whole meeting, and resolved alerts need no write, until a person asks."""

import json

from bot.base_models import replace
from bot.meeting.mention_intent import asks_again, wishes
from bot.meeting.state import State
from bot.meeting.state_parts import BlockedWrites
from bot.meeting.values import Fault, ToolCall
from bot.text import terms

MOST_DENIALS = 3
RESOLVED = "The alerts have resolved, so no write is needed."


def refusal(state: State, call: ToolCall) -> Fault | None:
    """Why this write is not put to people, if it is not."""
    blocks = state.blocked_writes
    if any(same_call(state.executions[use].call, call) for use in blocks.denied):
        why = "This very write was denied. It is proposed again only if a person asks for it."
        return Fault("repeated_failure", why)
    if blocks.denials >= MOST_DENIALS:
        why = "Three writes were denied, so no more are proposed until a person asks for one."
        return Fault("not_allowed", why)
    return Fault("resolved", RESOLVED) if blocks.alerts_resolved else None


def after_denial(state: State, use: int) -> State:
    """The state with one more write denied."""
    blocks = state.blocked_writes
    return state.updated(replace(blocks, denied=(*blocks.denied, use), denials=blocks.denials + 1))


def after_continue(state: State) -> State:
    """The state once a person has asked for more: only the denied writes stay blocked."""
    return state.updated(BlockedWrites(state.blocked_writes.denied))


def after_mention(state: State, text: str) -> State:
    """The state after a person's words. Those beside a waiting write are about that write."""
    if any(each.awaits_approval for each in state.executions) or not (wished := wishes(text)):
        return state
    kept = (
        use
        for use in state.blocked_writes.denied
        if not any(_asks_for(clause, state.executions[use].call) for clause in wished)
    )
    return state.updated(BlockedWrites(tuple(kept)))


def same_call(one: ToolCall, other: ToolCall) -> bool:
    """Whether two calls have the same tool and the same arguments, in any order."""
    return one.tool == other.tool and _sorted(one.arguments) == _sorted(other.arguments)


def _sorted(arguments: str) -> str:
    try:
        return json.dumps(json.loads(arguments), sort_keys=True)
    except (ValueError, RecursionError):  # of a call that was refused for it
        return arguments


def _asks_for(clause: str, call: ToolCall) -> bool:
    """Whether a clause names the write, and no other number than its own, or says "try again"."""
    said, name = set(terms(clause)), terms(call.tool.rpartition(".")[2])
    own = {*name, *terms(str([*json.loads(call.arguments).values()]))}
    if (numbers := set(filter(str.isdigit, said))) and any(map(str.isdigit, own)):
        return bool(numbers & own)
    return asks_again(clause) or "".join(name) in said or len(said & own) > 1
