"""Secrets and settings from the environment and the project's `.env`."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from dotenv import dotenv_values
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError

from bot.base_models import UserWritten
from bot.errors import UserError
from bot.project.config.field_types import Url
from bot.project.redis_address import RedisAddress

ENV_BYTES = 100_000

LogLevel = Literal["info", "warning", "error"]


def _redis_url(url: str) -> str:
    RedisAddress.of(url)
    return url


def _with_version(url: str) -> str:
    """Anthropic's own tools take this variable without the /v1."""
    return url.rstrip("/").removesuffix("/v1") + "/v1"


class Settings(UserWritten):
    """The environment's settings. Each is read from the variable of its name, in capitals."""

    model_config = ConfigDict(extra="ignore", alias_generator=str.upper, hide_input_in_errors=True)

    openai_base_url: Url = ""
    anthropic_base_url: Annotated[Url, AfterValidator(_with_version)] = ""
    greenroom_model: str = ""
    redis_url: Annotated[str, AfterValidator(_redis_url), Field(repr=False)] = ""
    greenroom_webhook_token: Annotated[str, Field(min_length=16, repr=False)] = ""
    greenroom_pagerduty_secret: Annotated[str, Field(min_length=16, repr=False)] = ""
    greenroom_api_token: Annotated[str, Field(min_length=16, repr=False)] = ""
    greenroom_data_dir: Path | None = None
    greenroom_lease_seconds: Annotated[float, Field(ge=0.5)] = 15
    greenroom_edits_a_minute: Annotated[int, Field(ge=10)] | None = None
    greenroom_http_host: str = ""
    greenroom_http_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    greenroom_log_level: Annotated[LogLevel, BeforeValidator(str.lower)] = "info"
    greenroom_log_text: bool = False

    @classmethod
    def of(cls, environment: Mapping[str, str]) -> Self:
        """Reads the settings. Raises `UserError`, naming each variable that is wrong."""
        try:
            return cls.model_validate(environment)
        except ValidationError as error:
            wrong = (
                f"{e['loc'][0]} is wrong: {e['msg'].removeprefix('Value error, ')}."
                for e in error.errors()
            )
            raise UserError("\n".join(wrong)) from None


def with_env_file(environment: Mapping[str, str], folder: Path) -> dict[str, str]:
    """Merges the folder's `.env` with the environment, which wins. Blank values are dropped."""
    path = folder / ".env"
    try:
        if path.is_file() and path.stat().st_size > ENV_BYTES:
            most = f"{ENV_BYTES // 1000} kB"
            raise UserError(f"{path} is larger than {most}. Keep only settings in it.")
        saved = dotenv_values(path, encoding="utf-8-sig", interpolate=False)
    except PermissionError:
        # As in a container, whose user differs from the file's and whose variables are passed in.
        logging.getLogger(__name__).warning("%s can't be read, and is ignored.", path)
        saved = {}
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    pairs = (*saved.items(), *environment.items())
    return {name: value.strip() for name, value in pairs if value and value.strip()}
