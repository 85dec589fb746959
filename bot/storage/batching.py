"""A Redis client that stays quick to answer people while a thousand meetings keep it busy.

Commands that come while others are in flight go together in the next batch, which shares one
round trip and one sync of the disk. A batch is small, so it wakes only so many tasks at once, and
the event loop stays free for clicks. Workers' commands wait for all others, such as a click's
or a lease's renewal.
"""

import asyncio
import hashlib
from collections import deque
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple

from redis import exceptions
from redis.asyncio import Redis

from bot.storage.primary import NOT_THE_PRIMARY, PrimaryPool

BATCH = 32

gives_way = ContextVar("gives_way", default=False)


class _Command(NamedTuple):
    arguments: tuple[Any, ...]
    options: dict[str, Any]
    answer: asyncio.Future[Any]


class BatchingRedis(Redis):
    """A Redis client that sends concurrent commands in batches, with workers' commands last."""

    def __init__(self, *, connection_pool: PrimaryPool) -> None:
        super().__init__(connection_pool=connection_pool)
        self._pool = connection_pool
        self._pool.on_move.add(self._interrupt)
        self._limit: asyncio.Timeout | None = None  # of the batch in flight
        self._queues = deque[_Command](), deque[_Command]()  # high and low priority
        self._busy = False
        self._sender: asyncio.Task[None] | None = None
        # One batch is in flight at a time, so one connection and one timeout serve them all.
        self._connection = self.connection_pool.make_connection()  # type: ignore[no-untyped-call]
        self._seconds, self._connection.socket_timeout = self._connection.socket_timeout, None

    async def aclose(self, close_connection_pool: bool | None = None) -> None:
        self._pool.on_move.discard(self._interrupt)
        await self._connection.disconnect(nowait=True)
        await super().aclose(close_connection_pool)

    async def execute_command(self, *arguments: Any, **options: Any) -> Any:
        try:
            return await self._execute(arguments, options)
        except NOT_THE_PRIMARY:
            self._pool.moved()
            return await self._execute(arguments, options)

    def _interrupt(self) -> None:
        if self._limit and not self._limit.expired():
            self._limit.reschedule(0)

    async def _execute(self, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
        command = _Command(arguments, options, asyncio.get_running_loop().create_future())
        if self._busy:
            self._queues[gives_way.get()].append(command)
            return await command.answer
        self._busy = True
        try:
            await self._send([command])
        finally:
            if any(self._queues):
                self._sender = asyncio.create_task(self._send_all())
            else:
                self._busy = False
        return command.answer.result()

    async def _send_all(self) -> None:
        try:
            while any(self._queues):
                high, low = self._queues
                # A quarter batch is always left for workers, so that they can't be starved.
                low_room = max(BATCH - len(high), BATCH // 4)
                taken = [high.popleft() for _ in range(min(len(high), BATCH))]
                taken += [low.popleft() for _ in range(min(len(low), low_room))]
                if batch := [command for command in taken if not command.answer.done()]:
                    await self._send(batch)
        finally:
            self._busy = False

    async def _send(self, batch: list[_Command]) -> None:
        """Sends a batch. If Redis can't be reached, all queued commands fail at once."""
        try:
            await self._round_trip(batch)
        except Exception as error:
            for command in (*batch, *(each for queue in self._queues for each in queue)):
                if not command.answer.done():
                    command.answer.set_exception(error)

    async def _round_trip(self, batch: list[_Command]) -> None:
        connection = self._connection
        try:
            async with asyncio.timeout(self._seconds) as self._limit:
                await self.connection_pool.ensure_connection(connection)
                packed = connection.pack_commands(command.arguments for command in batch)
                await connection.send_packed_command(packed)
                for command in batch:
                    await self._receive(command)
        except BaseException as error:
            await connection.disconnect(nowait=True)  # or the next batch would read these answers
            if isinstance(error, TimeoutError):
                raise exceptions.TimeoutError(f"No answer in {self._seconds} s.") from None
            raise
        finally:
            self._limit = None

    async def _receive(self, command: _Command) -> None:
        arguments, options, answer = command
        try:
            result = await self.parse_response(self._connection, arguments[0], **options)
        except exceptions.ResponseError as error:
            if not answer.done():
                answer.set_exception(error)
        else:
            if not answer.done():
                answer.set_result(result)


async def run_script(redis: Redis, script: str, key: str, arguments: list[Any]) -> Any:
    """Runs a script that is used at every turn. It costs less CPU than `register_script` does."""
    try:
        return await redis.execute_command("EVALSHA", _digest(script), 1, key, *arguments)  # type: ignore[no-untyped-call]
    except exceptions.NoScriptError:
        return await redis.eval(script, 1, key, *arguments)


@cache
def _digest(script: str) -> str:
    return hashlib.sha1(script.encode(), usedforsecurity=False).hexdigest()
