"""OAuth for a remote MCP server. The SDK runs the flows, and Redis holds the tokens for all."""

import json
from typing import Any

from mcp.client.oauth import (
    AuthContext,
    OAuthApp,
    RegisteredClient,
    ServerSettings,
    StoreKey,
    UserAuth,
    authorize_in_browser,
    client_credentials,
)
from redis.asyncio import Redis

from bot.project.config.field_types import expand
from bot.project.config.tools import OAuth
from bot.storage import keys

CLIENT_NAME, USER = "Greenroom", "greenroom"
# Every key expires, a year after its last change at the latest. So no backup has a token.
KEPT_SECONDS = 365 * 24 * 3600

# ARGV: what is expected, the new value, its seconds. An empty text stands for no value.
COMPARE_AND_SET = """
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
if ARGV[2] == '' then redis.call('DEL', KEYS[1])
else redis.call('SET', KEYS[1], ARGV[2], 'EX', ARGV[3]) end
return 1
"""


class TokenStore:
    """The SDK's `OAuthStore`, in Redis. It notes each token, so that it can be masked."""

    def __init__(self, redis: Redis, seen: set[str]) -> None:
        self._redis, self._seen = redis, seen

    async def get(self, key: StoreKey, /) -> str | None:
        value: Any = await self._redis.get(keys.oauth(str(key)))
        return self._noted(value)

    async def compare_and_set(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        arguments = [expected or "", self._noted(value) or "", str(ttl or KEPT_SECONDS)]
        script = self._redis.register_script(COMPARE_AND_SET)
        return bool(await script([keys.oauth(str(key))], arguments))

    def _noted(self, value: str | None) -> str | None:
        tokens = json.loads(value or "{}").get("tokens") or {}
        self._seen.update(filter(None, map(tokens.get, ("access_token", "refresh_token"))))
        return value


def authentication(
    url: str, config: OAuth, values: dict[str, str], store: TokenStore, *, may_open_browser: bool
) -> UserAuth:
    """What adds a server's token to each request, and renews it. With none stored, it adds none."""
    client_id, secret = (expand(each, values) for each in (config.client_id, config.client_secret))
    issuer = expand(config.issuer or "", values)
    is_service = config.grant == "client_credentials"

    async def settings(context: AuthContext) -> ServerSettings:
        nonlocal issuer
        client = None
        if client_id:
            issuer = issuer or await _first_issuer(url, client_id, store)
            client = RegisteredClient(
                issuer=issuer, client_id=client_id, client_secret=secret or None
            )
        return ServerSettings(
            client=client,
            issuer=issuer or None,
            grant=client_credentials if is_service else None,
            scopes=config.scopes if config.scopes or is_service else None,
            redirect_uri=config.redirect_uri,
            allow_fixed_redirect_uri=bool(config.redirect_uri),
        )

    handler = authorize_in_browser if may_open_browser else None
    app = OAuthApp(
        CLIENT_NAME, store=store, server_settings=settings, authorization_handler=handler
    )
    return app.auth(url, user_id=USER)


async def _first_issuer(url: str, client_id: str, store: TokenStore) -> str:
    """The issuer that the server named at first. It can't have our secret sent elsewhere later."""
    key = StoreKey(kind="issuer", id=f"{url} {client_id}")
    if not (stored := await store.get(key)):
        found = await OAuthApp(CLIENT_NAME, store=store).auth(url, user_id=USER).discover()
        stored = json.dumps({"issuer": found.authorization_server.issuer})
        await store.compare_and_set(key, None, stored, None)
    return str(json.loads(stored)["issuer"])
