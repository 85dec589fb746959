"""What each person, channel and the deployment have spent, by day and by month in UTC.

An account holds four numbers: the tokens and the money that are charged, and how much of each is
only reserved for calls in flight. A log's append moves them in the same script, so that neither a
race nor a crash can come between a reservation and its charge.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from time import gmtime, strftime
from typing import Any, Literal, NamedTuple, Self

from pydantic_core import to_json
from redis.asyncio import Redis

from bot import keys
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.values import Allowance

DEPLOYMENT = "deployment"
KEPT_SECONDS = 400 * 24 * 3600

Period = Literal["day", "month"]

# Returns nothing, or else the number and the balance of a pot that the moves would overdraw.
BOOK = """
local function numbers(stored)
  local a, b, c, d = string.match(stored or '0 0 0 0', '(%S+) (%S+) (%S+) (%S+)')
  return a + 0, b + 0, c + 0, d + 0
end
local function book(booking)
  if booking == '' then return end
  local pots, moves, seconds = unpack(cjson.decode(booking))
  for n, pot in ipairs(pots) do
    local stored = redis.call('HGET', pot[1], pot[2]) or '0 0 0 0'
    local tokens, cost = numbers(stored)
    tokens, cost = tokens + moves[1][3], cost + moves[1][4]
    if (pot[3] >= 0 and tokens > pot[3]) or (pot[4] >= 0 and cost > pot[4]) then
      return {n - 1, stored}
    end
  end
  for _, move in ipairs(moves) do
    local stored, changed = redis.call('HMGET', move[1], unpack(move[2])), {}
    for n, account in ipairs(move[2]) do
      local a, b, c, d = numbers(stored[n])
      a, b, c, d = a + move[3], b + move[4], c + move[5], d + move[6]
      changed[2 * n - 1], changed[2 * n] = account, string.format('%d %d %d %d', a, b, c, d)
    end
    if redis.call('HSET', move[1], unpack(changed)) > 0 then
      redis.call('EXPIRE', move[1], seconds)
    end
  end
end
"""


class Balance(NamedTuple):
    tokens: int = 0
    cost: int = 0
    held_tokens: int = 0
    held_cost: int = 0

    @classmethod
    def read(cls, stored: str | None) -> Self:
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
        start, turn = state.start, state.turns[call.turn]
        purpose = call.for_tool or (turn.purpose if turn.clerical else "turns")
        person = call.payer or start.by.id
        return cls(start.place.channel_id, person, start.space.name, purpose, start.experiment)


@dataclass(frozen=True)
class Pot:
    """An account with a cap on it."""

    key: str
    account: str
    allowance: Allowance
    name: str  # as a sentence would begin with it
    remedy: str


class Short(Exception):
    """A reservation would overdraw a pot, so nothing was stored."""

    def __init__(self, pot: Pot, balance: Balance, call: e.Reserved) -> None:
        self.pot, self.balance, self.call = pot, balance, call


class Booking:
    """The moves that some events make in the ledger."""

    def __init__(self, pots: Sequence[Pot] = ()) -> None:
        self._pots = pots
        self._moves: list[tuple[Any, ...]] = []
        self._reserved: e.Reserved | None = None

    @classmethod
    def of(cls, state: State, events: Sequence[e.Event], pots: Sequence[Pot]) -> Self:
        """`state` is the one before the events."""
        booking, spend = cls(pots), state.spend
        for event in events:
            if isinstance(event, e.Reserved):
                booking.reserve(Payer.of(state, event), event)
            elif isinstance(event, e.Billed | e.Lost):
                call = spend.in_flight.get(event.call) or spend.lost[event.call]
                booking.settle(Payer.of(state, call), call, event, event.call in spend.in_flight)
        return booking

    def reserve(self, payer: Payer, call: e.Reserved) -> None:
        self._reserved = call
        self._move(payer, call, Balance(call.tokens, call.cost, call.tokens, call.cost))

    def settle(self, payer: Payer, call: e.Reserved, end: e.Billed | e.Lost, held: bool) -> None:
        tokens, cost = call.tokens, call.cost
        if isinstance(end, e.Billed):
            tokens, cost = end.prompt + end.output, call.price.of(end.prompt, end.output)
        change = tokens - call.tokens, cost - call.cost, -call.tokens * held, -call.cost * held
        self._move(payer, call, Balance(*change))

    @property
    def argument(self) -> bytes:
        """For the script's `book`."""
        pots = [
            (pot.key, pot.account, *(-1 if most is None else most for most in pot.allowance))
            for pot in (self._pots if self._reserved else ())
        ]
        return to_json([pots, self._moves, KEPT_SECONDS]) if self._moves else b""

    def short(self, answer: list[Any]) -> Short:
        assert self._reserved
        return Short(self._pots[answer[0]], Balance.read(answer[1]), self._reserved)

    def _move(self, payer: Payer, call: e.Reserved, change: Balance) -> None:
        self._moves += [(key, accounts, *change) for key, accounts in _accounts(payer, call)]


def _accounts(payer: Payer, call: e.Reserved) -> Iterator[tuple[str, list[str]]]:
    capped = [DEPLOYMENT, f"channel:{payer.channel}", f"person:{payer.person}"]
    detail = [
        f"space:{payer.channel} {payer.space}",
        f"model:{call.model}",
        f"purpose:{payer.purpose}",
    ]
    yield sheet("day", call.time), capped
    yield sheet("month", call.time), capped + detail
    if payer.experiment:
        yield keys.spend(f"experiment:{payer.experiment}"), [DEPLOYMENT]


def sheet(period: Period, time: float) -> str:
    """The key of the accounts for the day or the month that this time is in."""
    return keys.spend(strftime("%Y-%m-%d" if period == "day" else "%Y-%m", gmtime(time)))


async def balances(redis: Redis, key: str) -> dict[str, Balance]:
    stored: Any = await redis.hgetall(key)
    return {account: Balance.read(numbers) for account, numbers in stored.items()}


async def balance(redis: Redis, key: str, account: str) -> Balance:
    stored: Any = await redis.hget(key, account)
    return Balance.read(stored)
