"""A meeting's own budget: how large it is, what is left of it, and how much a call may take."""

import math
from collections.abc import Iterator

from bot.llm.tokens import FIRST_MARGIN, MARGIN
from bot.meeting import events as e
from bot.meeting.modes import mode_of
from bot.meeting.state import State
from bot.meeting.values import FREE, Allowance, Price, Reason
from bot.spaces.templates import Space

SMALLEST_REPLY = 200
WARN_AT = 0.8

# Kept back for the minutes: their instructions, and their text.
MINUTES_PROMPT, MINUTES_REPLY = 300, 400

# For planning: our own instructions, a turn of 150 words, and the calls in a turn with tools.
INSTRUCTIONS, TYPICAL_TURN, CALLS_WITH_TOOLS = 300, 220, 4
TOOL_SCHEMAS = 10_000

# With these prices, a budget of tokens is calculated like a budget of money.
ALL_TOKENS, OUTPUT_TOKENS = Price(1, 1), Price(0, 1)


def token_limit(state: State) -> int:
    """The space's token limit or, with none, what the planned turns need at their longest."""
    space = state.space
    if space.limits.tokens:
        return space.limits.tokens
    calls_per_turn = 1 + bool(space.critic) + bool(space.supervisor)
    calls = state.rounds * _calls_in_a_round(space) + state.turns.extra * calls_per_turn
    opening = 2000 + 2 * state.history.brought
    if any(role.all_tools or role.knowledge_bases for role in space.roles):
        calls, opening = calls * CALLS_WITH_TOOLS, opening + TOOL_SCHEMAS
    return _tokens_for(calls + _calls_outside_rounds(space) + 1, opening, state.start.reply_tokens)


def typical_tokens(space: Space) -> int:
    """About how many tokens a meeting in this space uses."""
    return _tokens_for(_planned_calls(space), INSTRUCTIONS, TYPICAL_TURN)


def typical_cost(space: Space, price: Price) -> int:
    """About what a meeting in this space costs at this price, in millionths."""
    output = _planned_calls(space) * TYPICAL_TURN
    return price.of(typical_tokens(space) - output, output)


def estimate(state: State, model: str, counted: int) -> int:
    """The most that the server is expected to bill for a prompt.

    Its last bill shows the rate only for a prompt of that size. Added text may be denser.
    """
    if not (last := state.spend.last_prompts.get(model)):
        return math.ceil(counted * FIRST_MARGIN)
    margin, known = max(last.billed / last.counted, 1) * MARGIN, min(counted, last.counted)
    return math.ceil(known * margin + (counted - known) * max(margin, FIRST_MARGIN))


def room(
    state: State, prompt: int, price: Price, before_minutes: bool = False
) -> tuple[int, Reason]:
    """The longest reply that the budgets allow after this prompt, and the tightest of them."""
    budgets = _budgets(state, price)
    if not before_minutes:
        return min((rate.reply_for(left, prompt), reason) for left, rate, reason in budgets)
    # The minutes' prompt will hold this prompt and this reply once more, and others' drafts.
    drafts = sum(len(state.text(turn).encode()) // 3 for turn in state.turns.drafts)
    drafts += sum(call.cap for call in state.spend.in_flight.values())
    prompts = 2 * prompt + MINUTES_PROMPT + int(FIRST_MARGIN * drafts)
    reply = MINUTES_REPLY + max(state.spend.reasoning.values(), default=0)
    return min(
        (twice.reply_for(left - rate.of(0, reply), prompts), reason)
        for left, rate, reason in budgets
        for twice in [Price(rate.input, rate.output + FIRST_MARGIN * rate.input)]
    )


def exhausted(state: State) -> bool:
    """Whether the meeting's own budget is used up. A shared cap resets, so it does not count."""
    ending = state.ending
    ran_out = ending and ending.reason in ("token_limit", "cost_limit") and not ending.cause
    return bool(ran_out) or room(state, INSTRUCTIONS, FREE)[0] < SMALLEST_REPLY


def warnings(before: State, after: State) -> Iterator[e.RemarkAdded]:
    """A note for each limit that a bill has brought to `WARN_AT` or above."""
    limits, was, now = after.space.limits, before.spend, after.spend
    allowance = Allowance.of(limits.tokens, limits.cost)
    for name, most, earlier, spent in (
        ("tokens", allowance.tokens, was.tokens, now.tokens),
        ("output tokens", limits.output_tokens, was.output, now.output),
        ("money", allowance.cost, was.cost, now.cost),
    ):
        if most and earlier < WARN_AT * most <= spent and not after.closing:
            yield e.RemarkAdded(f"This meeting has spent {spent / most:.0%} of its {name}.")


def _budgets(state: State, price: Price) -> Iterator[tuple[int, Price, Reason]]:
    spend, limits = state.spend, state.space.limits
    in_flight = spend.in_flight.values()
    spent = spend.tokens + sum(call.tokens for call in in_flight)
    yield token_limit(state) - spent, ALL_TOKENS, "token_limit"
    if limits.output_tokens:
        spent = spend.output + sum(call.cap for call in (*in_flight, *spend.lost.values()))
        yield limits.output_tokens - spent, OUTPUT_TOKENS, "token_limit"
    if most := Allowance.of(None, limits.cost).cost:
        yield most - spend.cost - sum(call.cost for call in in_flight), price, "cost_limit"


def _planned_calls(space: Space) -> int:
    return space.rounds * _calls_in_a_round(space) + _calls_outside_rounds(space)


def _calls_in_a_round(space: Space) -> int:
    turns = len(space.roles)
    chair = mode_of(space).calls_beside_turns(space)
    reviews = (turns if space.candidates > 1 else 1) if space.critic_role else 0
    return turns * space.candidates * (2 if space.supervisor else 1) + chair + reviews


def _calls_outside_rounds(space: Space) -> int:
    searches = space.rounds - 1 if space.focus_on_disputes else 0
    return space.specify_task + space.plan_task + space.propose_cast + space.minutes + searches


def _tokens_for(calls: int, opening: int, reply: int) -> int:
    """Each call is billed for the opening, every earlier reply, and its own."""
    return calls * opening + reply * calls * (calls + 1) // 2
