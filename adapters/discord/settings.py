"""Discord's environment variables."""

from typing import Annotated

from pydantic import Field

from bot.project.config.field_types import Url
from bot.project.settings import Settings


class DiscordSettings(Settings):
    """Greenroom's settings, with those for Discord."""

    discord_token: Annotated[str, Field(repr=False)] = ""
    discord_api_url: Url = ""
