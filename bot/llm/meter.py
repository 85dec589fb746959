"""How a model call that is no agent's turn is paid for."""

from collections.abc import Awaitable, Callable
from math import ceil
from typing import Protocol, TypeVar

from bot.llm.endpoint import Endpoint
from bot.llm.failures import ModelError
from bot.llm.model import Usage
from bot.llm.prices import PriceList
from bot.llm.tokens import FIRST_MARGIN, encoding

T = TypeVar("T")


class Meter(Protocol):
    """Reserves a call's spend before it is made, and settles it afterwards."""

    async def reserve(self, model: str, price: PriceList | None, prompt: int, cap: int) -> int:
        """Before the call. Returns its number, or raises `Refused` if a limit does not allow it."""

    async def settle(
        self,
        call: int,
        prompt: int = 0,
        output: int = 0,
        *,
        counted: bool = False,
        cost: int | None = None,
    ) -> None:
        """What was billed, or else `counted` by us. A call that was refused is billed nothing."""

    async def lose(self, call: int) -> None:
        """No answer came, so the whole reservation stays charged."""


async def metered(
    attempt: Callable[[], Awaitable[tuple[T, Usage | None, str]]],
    *,
    meter: Meter,
    endpoint: Endpoint,
    prompt: int,
    cap: int,
) -> T:
    """Makes one call and pays for it. `prompt` is its size by our own count.

    `attempt` gives its result, the bill, and the text to count if there is no bill.
    """
    call = await meter.reserve(endpoint.model, endpoint.price, ceil(prompt * FIRST_MARGIN), cap)
    try:
        result, usage, written = await attempt()
    except BaseException as error:
        unbilled = isinstance(error, ModelError) and error.refused
        await (meter.settle(call) if unbilled else meter.lose(call))
        raise
    if usage:
        await meter.settle(call, usage.prompt, usage.output, cost=endpoint.cost(usage))
    else:
        output = min(len(encoding().encode_ordinary(written)), cap)
        await meter.settle(call, prompt, output, counted=True)
    return result
