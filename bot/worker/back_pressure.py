"""Lets a process that is short of CPU post the answers that it has before it asks for more."""

import asyncio

BEHIND = 20  # calls that wait to begin


class Pacer:
    """Lets model calls begin one by one, with a pass of the event loop between each two."""

    def __init__(self) -> None:
        self._lock, self._waiting = asyncio.Lock(), 0

    @property
    def is_behind(self) -> bool:
        """Whether so many calls wait that mere progress is not worth showing."""
        return self._waiting > BEHIND

    async def wait(self) -> None:
        """Returns when it is the caller's turn. With CPU to spare, that is at once."""
        self._waiting += 1
        try:
            async with self._lock:
                await asyncio.sleep(0)
        finally:
            self._waiting -= 1
