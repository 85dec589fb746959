"""Which values in the environment and the config are secrets."""

import re
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from bot.platforms import PLATFORMS
from bot.project.config import Config
from bot.project.config.endpoints import ANTHROPIC_KEY, OPENAI_KEY
from bot.project.config.field_types import REFERENCE
from bot.project.redis_address import RedisAddress
from bot.redaction import Secrets

OWN = (
    OPENAI_KEY,
    ANTHROPIC_KEY,
    "GREENROOM_WEBHOOK_TOKEN",
    "GREENROOM_PAGERDUTY_SECRET",
    "GREENROOM_API_TOKEN",
)
SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|AUTH", re.IGNORECASE)


def secrets_in(config: Config, environment: Mapping[str, str]) -> Secrets:
    """All that must be masked in posts, logs and stored text."""
    names = {*OWN, config.image_generator.api_key_env}
    names |= {name for each in PLATFORMS.values() for name in (*each.tokens, *each.other_secrets)}
    names |= {model.api_key_env for model in config.models.values() if model.api_key_env}
    redis = RedisAddress.of(environment.get("REDIS_URL", "unix:"))
    values = [unquote(urlsplit(redis.url).password or ""), redis.sentinel_password or ""]
    for given in (
        *({**s.env, **s.headers, "url": s.url or ""} for s in config.mcp_servers.values()),
        *({"secret": s.oauth.client_secret} for s in config.mcp_servers.values()),
        *(_secret_headers(model.headers) for model in config.models.values()),
    ):
        names |= set(REFERENCE.findall(" ".join(given.values())))
        values += [w for k, v in given.items() if SECRET_NAME.search(k) for w in v.split()[-1:]]
    for server in config.mcp_servers.values():
        in_arguments = REFERENCE.findall(" ".join(server.args))
        names |= {name for name in in_arguments if _may_be_secret(name, environment.get(name, ""))}
    return Secrets([*values, *(environment.get(name, "") for name in names)])


def _secret_headers(headers: dict[str, str]) -> dict[str, str]:
    """A model's other headers may hold ordinary words, such as a team's name."""
    return {name: value for name, value in headers.items() if SECRET_NAME.search(name + value)}


def _may_be_secret(name: str, value: str) -> bool:
    """An argument is often a path or a plain word, but an address may hold a password."""
    return bool(SECRET_NAME.search(name)) or "://" in value
