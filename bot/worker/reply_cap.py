"""How many tokens a reply is allowed: enough to reason, within the context and the budgets."""

import math
import sys
from collections.abc import Sequence

from redis.asyncio import Redis

from bot.llm.endpoint import PLAIN_REPLY_TOKENS, Endpoint
from bot.llm.tokens import MARGIN
from bot.meeting.budget import limits
from bot.meeting.state import State
from bot.meeting.values import Price
from bot.storage.caps import room_in
from bot.storage.ledger import CappedAccount


def free_context(state: State, endpoint: Endpoint, counted: int) -> int:
    """The tokens that the model's context has left after a prompt."""
    if not endpoint.context_tokens:
        return sys.maxsize
    # The larger margin that guards the budget would only waste context.
    if last := state.spend.last_prompts.get(endpoint.model):
        counted = math.ceil(counted * max(last.billed / last.counted, 1) * MARGIN)
    return endpoint.context_tokens - counted


def is_crowded(endpoint: Endpoint, free: int) -> bool:
    """Whether so little of the context is free that older turns should be summarised."""
    context = endpoint.context_tokens or 0
    return free < min(endpoint.reply_tokens, context // 4) + context // 10


async def wanted(
    redis: Redis,
    state: State,
    endpoint: Endpoint,
    *,
    accounts: Sequence[CappedAccount],
    prompt: int,
    price: Price,
) -> int:
    """The reply cap to ask for.

    The default cap would tie up all of a small budget, and a lost call would then use it up. So
    a model's first call takes at most two thirds of what is left. If it does not reason, its later
    calls take a third.
    """
    if not endpoint.reply_tokens_is_default or endpoint.model in state.spend.reasoning:
        return endpoint.reply_tokens
    rooms = [await room_in(redis, account, prompt, price) for account in accounts]
    own = state.space.limits
    if own.tokens or own.output_tokens or own.cost:
        rooms.append(limits.room(state, prompt, price)[0])
    share = min(rooms, default=sys.maxsize) // 3 * (2 if is_untried(state, endpoint) else 1)
    return min(endpoint.reply_tokens, max(PLAIN_REPLY_TOKENS, share))


def is_untried(state: State, endpoint: Endpoint) -> bool:
    """Whether no bill has shown yet how much the model reasons."""
    return endpoint.model not in state.spend.last_prompts and not state.spend.counted
