"""What `REDIS_URL` names: one server, or the sentinels or cluster nodes that know the primary."""

from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit, urlunsplit

from bot.project.config.field_types import is_url

Node = tuple[str, int]

HOW = "write it as redis://:PASSWORD@HOST:PORT, with the password percent-encoded"
HOW_WITH_SENTINELS = "write it as redis+sentinel://:PASSWORD@HOST:PORT,HOST:PORT/NAME"


@dataclass(frozen=True, repr=False)
class RedisAddress:
    """A parsed `REDIS_URL`."""

    url: str  # as redis-py takes it, with the first host
    nodes: tuple[Node, ...] = ()  # none for a Unix socket
    is_cluster: bool = False
    service: str = ""  # the name under which sentinels know the primary
    sentinel_username: str | None = None
    sentinel_password: str | None = None

    @classmethod
    def of(cls, written: str) -> Self:
        """Raises `ValueError`, with a message that quotes nothing, if it is no such URL."""
        if is_url(written, "unix"):
            return cls(written)
        scheme, _, rest = written.partition("://")
        scheme, _, kind = scheme.partition("+")
        try:
            parts = urlsplit(f"{scheme}://{rest.replace('[', '%5B').replace(']', '%5D')}")
        except ValueError:
            raise ValueError(HOW) from None
        login, at, hosts = parts.netloc.rpartition("@")
        each_host = unquote(hosts).split(",") if kind else [unquote(hosts)]
        urls = [f"{scheme}://{host}" for host in each_host]
        is_valid = all(is_url(url, "redis", "rediss") for url in urls) and len(written.split()) == 1
        if not is_valid or kind not in ("", "sentinel", "cluster"):
            raise ValueError(HOW_WITH_SENTINELS if kind == "sentinel" else HOW)
        path, query, service = parts.path, dict(parse_qsl(parts.query)), ""
        if kind == "sentinel":
            service, _, path = parts.path.strip("/").partition("/")
            if not service:
                raise ValueError(HOW_WITH_SENTINELS)
        user, password = query.pop("sentinel_username", None), query.pop("sentinel_password", None)
        url = urlunsplit((scheme, login + at + each_host[0], path, urlencode(query), ""))
        port = 26379 if kind == "sentinel" else 6379
        nodes = tuple((u.hostname or "localhost", u.port or port) for u in map(urlsplit, urls))
        return cls(url, nodes, kind == "cluster", unquote(service), user, password)
