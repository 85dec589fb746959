"""The token budget: how large it is, what is left of it, and how much a call may take."""

import math

from bot.meeting import events as e
from bot.meeting.state import State, ToolRound
from bot.spaces.templates import Space

SMALLEST_REPLY = 200

# Our tokenizer is not the server's. Its first bill shows by how much they differ.
FIRST_MARGIN, MARGIN = 1.5, 1.1

# Kept back for the minutes: their instructions, and their text.
MINUTES_PROMPT, MINUTES_REPLY = 300, 400

# For planning: our own instructions, a turn of 150 words, and the calls in a turn with tools.
INSTRUCTIONS, TYPICAL_TURN, CALLS_WITH_TOOLS = 300, 220, 4
TOOL_SCHEMAS = 10_000


def token_limit(state: State) -> int:
    """Left out, the limit is what the planned turns need if every reply is as long as it may be."""
    space = state.space
    if space.limits.tokens:
        return space.limits.tokens
    turns = state.rounds * _calls_in_a_round(space) + state.extra_turns * (1 + bool(space.critic))
    has_tools = any(role.tools for role in space.roles)
    calls = turns * (CALLS_WITH_TOOLS if has_tools else 1)
    given = len(f"{space.model_dump_json()}{state.start.variables}{state.start.topic}")
    opening = (
        2000 + TOOL_SCHEMAS * has_tools + 2 * (given + sum(map(_characters_brought, state.history)))
    )
    return _tokens_for(calls + _calls_outside_rounds(space) + 1, opening, state.start.reply_tokens)


def typical_tokens(space: Space) -> int:
    calls = space.rounds * _calls_in_a_round(space) + _calls_outside_rounds(space)
    return _tokens_for(calls, INSTRUCTIONS, TYPICAL_TURN)


def estimate(state: State, model: str, counted: int) -> int:
    """The most that the server is expected to bill for a prompt."""
    ratio = state.spend.ratios.get(model)
    return math.ceil(counted * (max(ratio, 1) * MARGIN if ratio else FIRST_MARGIN))


def room(state: State, prompt: int, before_minutes: bool = False) -> int:
    """The longest reply that the budget allows after this prompt."""
    spend = state.spend
    unsettled = [*spend.in_flight.values(), *spend.lost.values()]
    output = spend.output + sum(call.cap for call in unsettled)
    left = token_limit(state) - output - spend.prompt - sum(call.prompt for call in unsettled)
    left -= prompt
    output_limit = state.space.limits.output_tokens
    output_left = output_limit - output if output_limit else left
    if before_minutes:
        # The minutes' prompt will hold this prompt and this reply once more, and others' drafts.
        drafts = sum(len(state.text(turn).encode()) // 3 for turn in state.drafts)
        left -= int(FIRST_MARGIN * (drafts + sum(call.cap for call in spend.in_flight.values())))
        left = int((left - prompt - MINUTES_PROMPT - MINUTES_REPLY) / (1 + FIRST_MARGIN))
        output_left -= MINUTES_REPLY
    return min(left, output_left)


def exhausted(state: State) -> bool:
    ran_out = state.ending is not None and state.ending.reason == "token_limit"
    return ran_out or room(state, INSTRUCTIONS) < SMALLEST_REPLY


def _calls_in_a_round(space: Space) -> int:
    turns = len(space.roles)
    chair = turns - 2 if space.mode == "moderated" else 0
    reviews = (turns if space.candidates > 1 else 1) if space.critic_role else 0
    return turns * space.candidates + chair + reviews


def _calls_outside_rounds(space: Space) -> int:
    return space.specify_task + space.plan_task + space.propose_cast + space.minutes


def _tokens_for(calls: int, opening: int, reply: int) -> int:
    """Each call is billed for the opening, every earlier reply, and its own."""
    return calls * opening + reply * calls * (calls + 1) // 2


def _characters_brought(item: object) -> int:
    match item:
        case e.Replied(text=text) | e.Asked(text=text) | e.Reviewed(note=text):
            return len(text)
        case e.Briefed(quotes=quotes):
            return sum(len(quote.text) for quote in quotes)
        case e.Alerted(alerts):
            return sum(len(alert.details) for alert in alerts)
        case ToolRound(uses):
            return sum(use.characters for use in uses)
    return 0
