"""Starts local models ahead of their use, so that a download shows its progress and can be ended.

Each function blocks, and raises `UserError` if a model that will be needed is not set up.
"""

import sys
from collections.abc import Iterable
from contextlib import suppress

from bot.app.application import App
from bot.errors import UserError
from bot.llm.endpoint import Endpoint
from bot.llm.local import LOCAL_MODELS
from bot.meeting_setup import endpoints_for
from bot.spaces.templates import Space


def start(app: App, endpoints: Iterable[Endpoint]) -> None:
    """Starts those of the models that are local."""
    for name in dict.fromkeys(each.model for each in endpoints if each.is_local):
        if not LOCAL_MODELS[name].calls_tools:
            notice = f"'{name}' is a tiny model: it shows the mechanics, not the quality."
            print(notice, file=sys.stderr)
        app.models.start_local(name)


def start_for(app: App, space: Space) -> None:
    """Starts those that a space uses."""
    start(app, endpoints_for(app.project, space))


def start_all(app: App) -> None:
    """Starts those of the config. The default model has to work only if no others are listed."""
    names, endpoints = app.project.config.models, []
    for name in {"default", *names}:
        with suppress(*([UserError] if names.keys() - {"default"} else [])):
            endpoints.append(app.project.endpoints.named(name))
    start(app, endpoints)
