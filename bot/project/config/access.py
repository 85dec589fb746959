"""Whom Greenroom serves."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from bot.base_models import UserWritten
from bot.platforms import PLATFORMS
from bot.spaces.field_types import ChatIds, listed


def _workspace_id(written: str) -> str:
    name, _, own = written.partition(":")
    if name not in PLATFORMS or not re.fullmatch(PLATFORMS[name].workspace_pattern, own):
        raise ValueError(
            f"'{written}' is not the id of a workspace. Write the platform and the id of the team "
            "or the server, as in slack:T012AB3CD"
        )
    return written


WorkspaceId = Annotated[str, AfterValidator(_workspace_id)]
Workspaces = Annotated[tuple[WorkspaceId, ...], BeforeValidator(listed), Field(min_length=1)]


class Access(UserWritten):
    """The settings under `access`."""

    workspaces: Workspaces | None = None  # Slack teams and Discord servers; None: our own
    guests: bool = False  # whether other organisations' people in a shared channel are served
    bots: ChatIds = ()  # whose mention starts a meeting
