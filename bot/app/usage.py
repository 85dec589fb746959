"""Where the money went, read from the ledger."""

from dataclasses import dataclass

from bot import clock
from bot.app.application import App
from bot.project.config.caps import Cap, Periods
from bot.storage.ledger import DEPLOYMENT, Balance, Period, balances, period_key
from bot.text import money

__all__ = ["DEPLOYMENT"]


@dataclass(frozen=True)
class UsageReport:
    """The balance of each account, today and this month."""

    day: dict[str, Balance]
    month: dict[str, Balance]

    @classmethod
    async def now(cls, app: App) -> "UsageReport":
        """Reads the ledger."""
        periods: tuple[Period, ...] = ("day", "month")
        return cls(
            *[await balances(app.store.redis, period_key(each, clock.now())) for each in periods]
        )

    def against(self, account: str, caps: Periods) -> str:
        """An account's spend and its caps, in words."""
        day, month = (sheet.get(account, Balance()) for sheet in (self.day, self.month))
        return f"{spent(day, caps.day)} today; {spent(month, caps.month)} this month"

    def by(self, prefix: str) -> list[tuple[str, Balance]]:
        """This month's accounts of one kind, the dearest first."""
        found = [(k.removeprefix(prefix), v) for k, v in self.month.items() if k.startswith(prefix)]
        return sorted(found, key=lambda each: (-each[1].cost, -each[1].tokens))


def spent(balance: Balance, cap: Cap | None = None) -> str:
    """A balance in words."""
    tokens, cost = cap.allowance if cap else (None, None)
    line = f"{balance.tokens:,}{f' of {tokens:,}' if tokens else ''} tokens"
    if cost or balance.cost:
        line += f", cost {money(balance.cost)}{f' of {money(cost)}' if cost else ''}"
    return line
