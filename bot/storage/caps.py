"""The caps that meetings share: which of them a call falls under, and what happens near one."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from redis.asyncio import Redis

from bot import clock
from bot.errors import RefusedError, UserError
from bot.llm.prices import PriceList
from bot.meeting.budget.limits import WARN_AT
from bot.meeting.state import State
from bot.meeting.values import ALERT, FREE, Allowance, Price, Reason
from bot.project.config import Config
from bot.project.config.caps import Periods
from bot.storage import keys
from bot.storage.ledger import (
    DEPLOYMENT,
    HOLD_SECONDS,
    KEPT_SECONDS,
    Balance,
    BudgetExceededError,
    CappedAccount,
    Period,
    balance,
    charged,
    period_key,
)
from bot.storage.tasks import experiment_name
from bot.text import money, named

T = TypeVar("T")

REMEDIES: dict[Period, str] = {
    "day": "It starts anew at 00:00 UTC; or raise it under 'caps' in greenroom.yaml.",
    "month": "It starts anew on the 1st, in UTC; or raise it under 'caps' in greenroom.yaml.",
}


class CapReachedError(RefusedError):
    """A shared cap leaves too little for the next call."""

    def __init__(self, account: CappedAccount, reason: Reason) -> None:
        most = account.allowance
        size = money(most.cost or 0) if reason == "cost_limit" else f"{most.tokens:,} tokens"
        super().__init__(
            f"{account.name} ({size}) leaves too little for the next call. {account.remedy}".strip()
        )
        self.reason = reason


def caps_for(
    config: Config, channel: str, person: str, on_call: bool = False
) -> list[CappedAccount]:
    """The capped accounts that a call by this person in this channel is charged to."""
    caps, now = config.caps, clock.now()
    kept = 0 if on_call else caps.on_call_share
    accounts = [
        *_accounts(caps.deployment, DEPLOYMENT, "The deployment's", now, kept),
        *_accounts(caps.of_channel(channel), f"channel:{channel}", "This channel's", now),
    ]
    if not person.startswith(f"{ALERT}:"):
        accounts += _accounts(caps.of_person(person), f"person:{person}", "The person's", now)
    return accounts


def caps_of(config: Config, state: State) -> list[CappedAccount]:
    """The capped accounts that a meeting's next call is charged to."""
    start = state.start
    listed = named(start.space.name, config.caps.on_call_spaces)
    on_call = (start.by.platform == ALERT or listed is not None) and not start.experiment
    accounts = caps_for(config, start.place.channel_id, state.payer.id, on_call)
    return accounts + experiment_budget(start.experiment, start.budget)


def experiment_budget(experiment: str, budget: Allowance) -> list[CappedAccount]:
    """An experiment's budget as a list of one account, or of none if it has no limit."""
    key = keys.spend(experiment_name(experiment))
    account = CappedAccount(key, DEPLOYMENT, budget, "The experiment's budget", "")
    return [account] if any(budget) else []


def _accounts(
    caps: Periods, account: str, whose: str, now: float, kept: float = 0
) -> Iterator[CappedAccount]:
    if caps.day.tokens or caps.day.cost:
        name = f"{whose} daily cap" + (f", less the {kept:.0%} kept for on-call" if kept else "")
        allowance = Allowance(*(most and int(most * (1 - kept)) for most in caps.day.allowance))
        yield CappedAccount(period_key("day", now), account, allowance, name, REMEDIES["day"])
    if caps.month.tokens or caps.month.cost:
        name, allowance = f"{whose} monthly cap", caps.month.allowance
        yield CappedAccount(period_key("month", now), account, allowance, name, REMEDIES["month"])


def priced(
    model: str,
    prices: PriceList | None,
    accounts: Sequence[CappedAccount],
    *,
    prompt: int,
    limit: float | None = None,
) -> Price:
    """The highest price of a call with a prompt of this size, at which it is reserved."""
    if prices:
        prices = prices.for_prompt(prompt)
        return Price(prices.highest_input, prices.output)
    # With no price a call would bypass every cap on money.
    if limit or any(account.allowance.cost is not None for account in accounts):
        raise UserError(
            f"Money is capped, but '{model}' has no 'price' in greenroom.yaml. Give it one."
        )
    return FREE


async def room_in(redis: Redis, account: CappedAccount, prompt: int, price: Price) -> int:
    """The longest reply that a cap now allows after this prompt."""
    spent = await charged(redis, account.key, account.account)
    return _room(account, prompt, price, spent.tokens, spent.cost)[0]


async def within_caps(reserve: Callable[[int], Awaitable[T]], cap: int, least: int) -> T:
    """Reserves a reply of `cap` tokens or, near a cap, what remains, down to `least`.

    Before it lowers the size, it waits for other calls to finish and release their reservations.
    """
    deadline, pause = time.monotonic() + HOLD_SECONDS, 0.05
    while True:
        try:
            return await reserve(cap)
        except BudgetExceededError as error:
            tokens, cost, held_tokens, held_cost = error.balance
            room_after = partial(_room, error.account, error.call.prompt, error.call.price)
            room, reason = room_after(tokens, cost)
            at_best, _ = room_after(tokens - held_tokens, cost - held_cost)
            if held_tokens and at_best >= least and time.monotonic() < deadline:
                await asyncio.sleep(pause := min(2 * pause, 2))
            elif room < least:
                raise CapReachedError(error.account, reason) from None
            else:
                cap = min(room, error.call.cap - 1)


def _room(
    account: CappedAccount, prompt: int, price: Price, tokens: int, cost: int
) -> tuple[int, Reason]:
    most = account.allowance
    rooms: list[tuple[int, Reason]] = []
    if most.tokens is not None:
        rooms.append((most.tokens - tokens - prompt, "token_limit"))
    if most.cost is not None:
        rooms.append((price.reply_for(most.cost - cost, prompt), "cost_limit"))
    return min(rooms)


async def warnings(redis: Redis, accounts: Sequence[CappedAccount]) -> AsyncIterator[str]:
    """Yields a warning for each cap that is nearly spent, once a period across all processes."""
    for account in accounts:
        if _share(await charged(redis, account.key, account.account), account) < WARN_AT:
            continue
        most = account.allowance
        note = keys.note(f"warned:{account.key}:{account.account}:{most.tokens}:{most.cost}")
        if await redis.exists(note):
            continue
        share = _share(await balance(redis, account.key, account.account), account)
        if share >= WARN_AT and await redis.set(note, 1, nx=True, ex=KEPT_SECONDS // 10):
            yield f"{account.name}: {share:.0%} is spent."


def _share(now: Balance, account: CappedAccount) -> float:
    spent = now.tokens - now.held_tokens, now.cost - now.held_cost
    pairs = zip(spent, account.allowance, strict=True)
    return max(part / most if most else 0 for part, most in pairs)
