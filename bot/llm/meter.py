"""How a model call that is no agent's turn is paid for."""

from typing import Protocol

from bot.meeting.values import Price


class Meter(Protocol):
    async def reserve(self, model: str, price: Price | None, prompt: int, cap: int) -> int:
        """Before the call. Returns its number, or raises `Refused` if a limit does not allow it."""

    async def settle(
        self, call: int, prompt: int = 0, output: int = 0, counted: bool = False
    ) -> None:
        """What was billed, or else `counted` by us. A call that was refused is billed nothing."""

    async def lose(self, call: int) -> None:
        """No answer came, so the whole reservation stays charged."""
