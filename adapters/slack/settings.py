"""Slack's environment variables."""

from typing import Annotated

from pydantic import Field

from bot.project.config.field_types import Url
from bot.project.settings import Settings


class SlackSettings(Settings):
    """Greenroom's settings, with those for Slack."""

    slack_bot_token: Annotated[str, Field(repr=False)] = ""
    slack_app_token: Annotated[str, Field(repr=False)] = ""
    slack_signing_secret: Annotated[str, Field(repr=False)] = ""
    slack_api_url: Url = "https://slack.com/api/"
