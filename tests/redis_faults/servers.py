"""Real Redis servers on loopback: replicas, sentinels, a cluster, and one address before two."""

import asyncio
import shutil
from contextlib import suppress

import pytest
import redis

from bot.storage import keys
from tests.support import eventually, free_port

FLAGS = "--bind 127.0.0.1 --appendonly yes --repl-diskless-sync-delay 0 --logfile log"


class Server:
    @classmethod
    async def start(cls, folder, *flags, config=None):
        self = cls()
        self.port = free_port()
        path = folder.write(f"redis-{self.port}/redis.conf", config or "")
        program = shutil.which("redis-server") or pytest.skip("no redis-server")
        own = ["--port", str(self.port), "--dir", str(path.parent), *FLAGS.split()]
        self.process = await folder.start(str(path), *flags, *own, command=[program])
        self.url = f"redis://127.0.0.1:{self.port}"
        self.db = redis.Redis.from_url(self.url, decode_responses=True, protocol=2)
        await eventually(lambda: self.ask("PING"))
        return self

    def ask(self, *command):
        with suppress(redis.ConnectionError):
            return self.db.execute_command(*command)

    @property
    def is_primary(self):
        return self.db.info("replication")["role"] == "master"

    async def has_replicas(self, count):
        def online():
            about = self.db.info("replication").values()
            return sum(isinstance(each, dict) and each["state"] == "online" for each in about)

        await eventually(lambda: online() == count)


async def pair(folder):
    primary = await Server.start(folder)
    replica = await Server.start(folder, "--replicaof", "127.0.0.1", str(primary.port))
    await primary.has_replicas(1)
    return primary, replica


async def with_sentinels(folder):
    """Returns the URL, the primary and its replica."""
    primary, replica = await pair(folder)
    config = (
        f"sentinel monitor main 127.0.0.1 {primary.port} 2\n"
        "sentinel down-after-milliseconds main 1500\nsentinel failover-timeout main 3000\n"
    )
    sentinels = [await Server.start(folder, "--sentinel", config=config) for _ in range(3)]
    for each in sentinels:
        await eventually(lambda each=each: "slaves=1,sentinels=3" in _status(each))
    hosts = ",".join(f"127.0.0.1:{port}" for port in (free_port(), *(s.port for s in sentinels)))
    return f"redis+sentinel://{hosts}/main", primary, replica


def _status(sentinel):
    about = sentinel.db.info("sentinel")["master0"]
    return f"slaves={about['slaves']},sentinels={about['sentinels']}"


async def cluster(folder):
    """Six nodes. Returns a URL with only our keys' primary, that primary and its replica."""
    flags = ["--cluster-enabled", "yes", "--cluster-node-timeout", "1500"]
    nodes = [
        await Server.start(folder, *flags, "--cluster-port", str(free_port())) for _ in "123456"
    ]
    addresses = [f"127.0.0.1:{node.port}" for node in nodes]
    create = "--cluster", "create", *addresses, "--cluster-replicas", "1", "--cluster-yes"
    assert (await folder.cli(*create, command=["redis-cli"])).status == 0
    await eventually(lambda: all("cluster_state:ok" in n.ask("CLUSTER", "INFO") for n in nodes))
    slot, by_port = nodes[0].ask("CLUSTER", "KEYSLOT", keys.PREFIX), {n.port: n for n in nodes}

    def ours(node):
        ranges = node.ask("CLUSTER", "SLOTS")
        return next(servers for first, last, *servers in ranges if first <= slot <= last)

    await eventually(lambda: all(len(ours(node)) == 2 for node in nodes))
    primary, replica = (by_port[port] for _, port, *_ in ours(nodes[0]))
    await primary.has_replicas(1)
    return f"redis+cluster://127.0.0.1:{primary.port}", primary, replica


class OneAddress:
    """Like a managed service's DNS name: new connections go to `target`, and old ones stay."""

    async def start(self, target):
        self.target = target
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.url = f"redis://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    def close(self):
        self._server.close()

    async def _serve(self, reader, writer):
        async def copy(source, sink):
            with suppress(OSError):
                while chunk := await source.read(65536):
                    sink.write(chunk)
            sink.close()

        with suppress(OSError, asyncio.CancelledError):
            back, forth = await asyncio.open_connection("127.0.0.1", self.target.port)
            await asyncio.gather(copy(reader, forth), copy(back, writer))
        writer.close()
