"""What each person, channel and the deployment have spent, by day and by month in UTC.

An account holds the tokens and the money that are charged, reservations included. A log's append
moves them in the same script, so that neither a race nor a crash can come between a reservation and
its charge. A hold marks a reservation that may still be refunded. It expires, since the call's
process may have died, and no cap depends on it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from time import gmtime, strftime
from typing import Any, Literal, NamedTuple, Self

from pydantic_core import to_json
from redis.asyncio import Redis

from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.values import Allowance
from bot.storage import keys
from bot.storage.tasks import experiment_name

DEPLOYMENT = "deployment"
KEPT_SECONDS = 400 * 24 * 3600
HOLDS = keys.note("holds")  # sorted set: calls in flight, by when their holds expire
HOLD_SECONDS = 630  # a little longer than a call may take by default

Period = Literal["day", "month"]

_READ = (
    f"local holds, hold_seconds, kept_seconds = '{HOLDS}', {HOLD_SECONDS}, {KEPT_SECONDS}"
    + """
local function numbers(stored)
  local tokens, cost = string.match(stored or '0 0', '(%S+) (%S+)')
  return tokens + 0, cost + 0
end
local function balance(key, account)
  local tokens, cost = numbers(redis.call('HGET', key, account))
  local found = {tokens, cost, 0, 0}
  key, account = ' ' .. key .. ' ', ' ' .. account .. ' '
  for _, hold in ipairs(redis.call('ZRANGEBYSCORE', holds, redis.call('TIME')[1], '+inf')) do
    if string.find(hold, account, 1, true) and string.find(hold, key, 1, true) then
      tokens, cost = numbers(hold)
      found[3], found[4] = found[3] + tokens, found[4] + cost
    end
  end
  return found
end
"""
)
BALANCE = f"{_READ}return balance(KEYS[1], ARGV[1])"

# Returns nothing, or else the number and the balance of an account that the moves would overdraw.
BOOK = (
    _READ
    + """
local function book(booking)
  if booking == '' then return end
  local accounts, moves = unpack(cjson.decode(booking))
  for n, account in ipairs(accounts) do
    local tokens, cost = numbers(redis.call('HGET', account[1], account[2]))
    tokens, cost = tokens + moves[1][2], cost + moves[1][3]
    if (account[3] >= 0 and tokens > account[3]) or (account[4] >= 0 and cost > account[4]) then
      return {n - 1, balance(account[1], account[2])}
    end
  end
  for _, move in ipairs(moves) do
    local sheets, more_tokens, more_cost, step, hold = unpack(move)
    for _, sheet in ipairs(sheets) do
      local stored, changed = redis.call('HMGET', sheet[1], unpack(sheet[2])), {}
      for n, account in ipairs(sheet[2]) do
        local tokens, cost = numbers(stored[n])
        changed[2 * n - 1] = account
        changed[2 * n] = string.format('%d %d', tokens + more_tokens, cost + more_cost)
      end
      if redis.call('HSET', sheet[1], unpack(changed)) > 0 then
        redis.call('EXPIRE', sheet[1], kept_seconds)
      end
    end
    if step == 'hold' then
      redis.call('ZADD', holds, redis.call('TIME')[1] + hold_seconds, hold)
      redis.call('EXPIRE', holds, hold_seconds)
    elseif step == 'release' then
      redis.call('ZREM', holds, hold)
    end
  end
end
"""
)


class Balance(NamedTuple):
    """What an account was charged, and how much of that is only reserved."""

    tokens: int = 0
    cost: int = 0
    held_tokens: int = 0
    held_cost: int = 0

    @classmethod
    def read(cls, stored: str | None) -> Self:
        """Parses a stored balance. A missing one is zero."""
        return cls(*map(int, (stored or "").split()))


@dataclass(frozen=True)
class Payer:
    """Whom a call is charged to, and what for."""

    channel: str
    person: str
    space: str
    purpose: str
    experiment: str = ""

    @classmethod
    def of(cls, state: State, call: e.Reserved) -> Self:
        """The payer of one of a meeting's calls."""
        start, turn = state.start, state.turns[call.turn]
        purpose = call.for_tool or (turn.purpose if turn.is_structured else "turns")
        person = call.payer or start.by.id
        return cls(start.place.channel_id, person, start.space.name, purpose, start.experiment)


@dataclass(frozen=True)
class CappedAccount:
    """An account with a cap on it."""

    key: str
    account: str
    allowance: Allowance
    name: str  # as a sentence would begin with it
    remedy: str


class BudgetExceededError(Exception):
    """A reservation would overdraw an account, so nothing was stored."""

    def __init__(self, account: CappedAccount, balance: Balance, call: e.Reserved) -> None:
        self.account, self.balance, self.call = account, balance, call


class Booking:
    """The changes that some events make in the ledger."""

    def __init__(self, caller: str, accounts: Sequence[CappedAccount] = ()) -> None:
        """`caller` is what the calls are numbered within, such as a conversation's id."""
        self._caller, self._accounts = caller, accounts
        self._moves: list[tuple[Any, ...]] = []
        self._reserved: e.Reserved | None = None

    @classmethod
    def of(
        cls, caller: str, state: State, events: Sequence[e.Event], accounts: Sequence[CappedAccount]
    ) -> Self:
        """The booking for these events. `state` is the state before them."""
        booking, spend = cls(caller, accounts), state.spend
        for event in events:
            if isinstance(event, e.Reserved):
                booking.reserve(Payer.of(state, event), event)
            elif isinstance(event, e.Billed | e.BillMissing):
                call = spend.in_flight.get(event.call) or spend.lost[event.call]
                booking.settle(Payer.of(state, call), call, event)
        return booking

    def reserve(self, payer: Payer, call: e.Reserved) -> None:
        """Charges a reservation. Only caps and experiments read holds, so only they get one."""
        self._reserved = call
        step = "hold" if self._accounts or payer.experiment else ""
        self._move(payer, call, call.tokens, call.cost, step)

    def settle(self, payer: Payer, call: e.Reserved, end: e.Billed | e.BillMissing) -> None:
        """Replaces a reservation with the real bill. A lost call is charged in full."""
        tokens, cost = call.tokens, call.cost
        if isinstance(end, e.Billed):
            tokens, cost = end.prompt + end.output, call.cost_of(end)
        self._move(payer, call, tokens - call.tokens, cost - call.cost, "release")

    @property
    def argument(self) -> bytes:
        """The booking as JSON, for the Lua function `book`."""
        accounts = [
            (each.key, each.account, *(-1 if most is None else most for most in each.allowance))
            for each in (self._accounts if self._reserved else ())
        ]
        return to_json([accounts, self._moves]) if self._moves else b""

    def exceeded(self, answer: list[Any]) -> BudgetExceededError:
        """The error for a booking that `book` refused."""
        assert self._reserved
        return BudgetExceededError(self._accounts[answer[0]], Balance(*answer[1]), self._reserved)

    def _move(self, payer: Payer, call: e.Reserved, tokens: int, cost: int, step: str) -> None:
        """Adds one change. A hold is plain text, since Redis searches them all for each wait."""
        sheets = list(_accounts(payer, call))
        where = " ".join([*(key for key, _ in sheets), *sheets[0][1]])
        hold = f"{call.tokens} {call.cost} {where} {self._caller}:{call.call}"
        self._moves.append((sheets, tokens, cost, step, hold))


def _accounts(payer: Payer, call: e.Reserved) -> Iterator[tuple[str, list[str]]]:
    capped = [DEPLOYMENT, f"channel:{payer.channel}", f"person:{payer.person}"]
    detail = [
        f"space:{payer.channel} {payer.space}",
        f"model:{call.model}",
        f"purpose:{payer.purpose}",
    ]
    yield period_key("day", call.time), capped
    yield period_key("month", call.time), capped + detail
    if payer.experiment:
        yield keys.spend(experiment_name(payer.experiment)), [DEPLOYMENT]


def period_key(period: Period, time: float) -> str:
    """The key of the accounts for the day or the month that this time is in."""
    return keys.spend(strftime("%Y-%m-%d" if period == "day" else "%Y-%m", gmtime(time)))


async def balances(redis: Redis, key: str) -> dict[str, Balance]:
    """Every account's balance in a period, without the holds."""
    stored: Any = await redis.hgetall(key)
    return {account: Balance.read(numbers) for account, numbers in stored.items()}


async def charged(redis: Redis, key: str, account: str) -> Balance:
    """An account's balance without its holds, which are slow to add up."""
    stored: Any = await redis.hget(key, account)
    return Balance.read(stored)


async def balance(redis: Redis, key: str, account: str) -> Balance:
    """An account's balance, including its holds."""
    return Balance(*await redis.register_script(BALANCE)([key], [account]))
