"""Connections that lead to the primary, wherever it is now.

All our keys share one hash tag, so even in a cluster one server has them all. redis-py's own
Sentinel and Cluster clients send a command again after a timeout, which could repeat an append.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import structlog
from redis import exceptions
from redis.asyncio import BlockingConnectionPool
from redis.asyncio.connection import Connection, parse_url
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.crc import key_slot

from bot.project.redis_address import Node, RedisAddress
from bot.storage import keys

logger = structlog.get_logger()

SLOT = key_slot(keys.PREFIX.encode())
ANSWER_SECONDS, CONNECT_SECONDS, ASKING_SECONDS = 10, 5, 2
# With these a server says that it is not the primary, and has changed nothing.
NOT_THE_PRIMARY = (exceptions.ReadOnlyError, exceptions.MovedError)


class PrimaryPool(BlockingConnectionPool):
    """A pool whose connections look the primary up when they open, and reopen once it has moved."""

    def __init__(self, address: RedisAddress) -> None:
        # A full pool waits and doesn't raise. Nothing is retried automatically, since
        # an append whose answer was lost would then look like a lost race.
        settings: dict[str, Any] = {
            "max_connections": 50,
            "timeout": None,
            "socket_timeout": ANSWER_SECONDS,
            "socket_connect_timeout": CONNECT_SECONDS,
            "retry": Retry(NoBackoff(), 0),
            "protocol": 2,
            "decode_responses": True,
        }
        settings |= parse_url(address.url)
        super().__init__(**settings)
        self.on_move: set[Callable[[], None]] = set()
        self._address, self._nodes = address, deque(address.nodes)
        # A plain address may be a cluster's node too. That is not known until it is asked.
        self._looks_up = bool(address.nodes)
        self._is_plain = not (address.service or address.is_cluster)
        self._primary: Node | None = None
        self._moves = 0
        self._opened_at: WeakKeyDictionary[Connection, int] = WeakKeyDictionary()

    async def ensure_connection(self, connection: Any) -> None:
        if connection.is_connected and self._opened_at.get(connection) != self._moves:
            await connection.disconnect(nowait=True)
        if not connection.is_connected:
            if self._looks_up:
                connection.host, connection.port = found = await self._look_up()
                self._note(found)
            self._opened_at[connection] = self._moves
        try:
            await super().ensure_connection(connection)
        except exceptions.RedisError:
            await connection.disconnect(nowait=True)
            raise

    def moved(self) -> None:
        """Has every connection open anew before its next command."""
        self._moves += 1

    async def check_primary(self) -> bool:
        """Asks the sentinels or the cluster. If they name another primary, gives this one up."""
        before = self._primary
        if not (self._looks_up and before) or (found := await self._look_up()) == before:
            return True
        self._note(found)
        self.moved()
        for interrupt in self.on_move:  # a primary that hangs would keep its callers waiting
            interrupt()
        return False

    def _note(self, primary: Node) -> None:
        if self._primary not in (None, primary):
            logger.warning("Redis has a new primary", host=primary[0], port=primary[1])
        self._primary = primary

    async def _look_up(self) -> Node:
        failure: Exception = exceptions.ConnectionError()
        for node in list(self._nodes):
            try:
                return await self._ask(node)
            except exceptions.RedisError as error:
                failure = error
                if self._nodes[0] == node:
                    self._nodes.rotate(-1)
        raise failure

    async def _ask(self, node: Node) -> Node:
        address, (host, port) = self._address, node
        settings: dict[str, Any] = self.connection_kwargs | {"host": host, "port": port, "db": 0}
        if len(self._nodes) > 1:
            settings |= dict.fromkeys(["socket_timeout", "socket_connect_timeout"], ASKING_SECONDS)
        if address.service:
            settings |= {"username": address.sentinel_username}
            settings |= {"password": address.sentinel_password}
        connection = self.connection_class(**settings)
        try:
            if address.service:
                return await self._from_sentinel(connection)
            return await self._from_cluster(connection, node)
        finally:
            with suppress(exceptions.RedisError, asyncio.TimeoutError):
                await connection.disconnect(nowait=True)

    async def _from_sentinel(self, connection: Any) -> Node:
        await connection.send_command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self._address.service)
        if not (found := await connection.read_response()):
            raise exceptions.ConnectionError(f"The sentinels know no '{self._address.service}'.")
        return found[0], int(found[1])

    async def _from_cluster(self, connection: Any, asked: Node) -> Node:
        await connection.send_command("CLUSTER", "SLOTS")
        try:
            ranges = await connection.read_response()
        except exceptions.ResponseError:
            if not self._is_plain:
                raise
            self._looks_up = False
            return asked
        self._is_plain, primary = False, None
        for first, last, *servers in ranges:
            nodes = [(host or asked[0], int(port)) for host, port, *_ in servers]
            self._nodes.extend(each for each in nodes if each not in self._nodes)
            primary = nodes[0] if first <= SLOT <= last else primary
        if not primary:
            raise exceptions.ConnectionError("No node of the cluster serves Greenroom's keys.")
        return primary
