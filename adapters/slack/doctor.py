"""Checks the tokens, the scopes and the channels. It posts nothing, and opens no socket."""

import asyncio
from collections.abc import AsyncIterator, Sequence

from adapters.chat.platform import CannotPostError, PlatformError, RejectedError
from adapters.slack.api import SlackApi
from adapters.slack.connection import Slack, identify, lacking_scopes, open_session, socket_address
from adapters.slack.errors import translated
from adapters.slack.manifest import OPTIONAL_SCOPES, SCOPES
from adapters.slack.settings import SlackSettings
from bot.app.doctor.findings import Check, Finding
from bot.project import Project

BOT, APP = "Slack bot token", "Slack app token"
IF_SILENT = "Check that this machine can reach Slack, and SLACK_API_URL if it is set."
REINSTALL = "Add that on the app's 'OAuth & Permissions' page, and install the app again."
GROUP_EVENT = "Under 'Event Subscriptions', also add the bot event message.mpim."


def checks(project: Project, channels: Sequence[str]) -> list[Check]:
    """What `doctor` asks Slack."""
    settings = SlackSettings.of(project.environment)
    listed = [Check("Slack events", _transport(settings), IF_SILENT)]
    if settings.slack_bot_token:
        listed.append(Check(BOT, _bot(settings, channels), IF_SILENT))
    if settings.slack_app_token:
        listed.append(Check(APP, _app(settings), IF_SILENT))
    return listed


async def _transport(settings: SlackSettings) -> AsyncIterator[Finding]:
    Slack(settings)
    over_http = "They come over HTTP. Only a request from Slack can prove the signing secret."
    how = "They come over Socket Mode." if settings.slack_app_token else over_http
    yield Finding("Slack events", "ok", how)


async def _bot(settings: SlackSettings, channels: Sequence[str]) -> AsyncIterator[Finding]:
    async with open_session() as session:
        api = SlackApi(settings.slack_bot_token, settings.slack_api_url, session)
        identity = await identify(api)
        yield Finding(BOT, "ok", f"It is @{identity['user']} in {identity['team']}.")
        yield _scopes(lacking_scopes(identity))
        for finding in await asyncio.gather(*(_channel(api, each) for each in channels)):
            yield finding


def _scopes(lacking: list[str] | None) -> Finding:
    check = "Slack scopes"
    if lacking is None:
        fix = "Compare the app's 'OAuth & Permissions' page with slack-manifest.json."
        return Finding(check, "warning", "Slack did not list them.", fix)
    uses = SCOPES | OPTIONAL_SCOPES
    needs = ", ".join(f"{scope} (to {uses[scope]})" for scope in lacking)
    fix = f"{REINSTALL} {GROUP_EVENT}" if "mpim:history" in lacking else REINSTALL
    if SCOPES.keys() & lacking:
        return Finding(check, "failed", f"The app lacks {needs}.", fix)
    if lacking:
        return Finding(check, "warning", f"The app works, but could also use {needs}.", fix)
    return Finding(check, "ok", f"It has all {len(uses)}.")


async def _channel(api: SlackApi, channel: str) -> Finding:
    """Only a member may read a channel, so this takes no scope beyond those we have."""
    check = f"Channel slack:{channel}"
    try:
        with translated():
            await api.client.conversations_history(channel=channel, limit=1)
    except CannotPostError:
        fix = "Type /invite @Greenroom there, or correct the id in greenroom.yaml."
        return Finding(check, "failed", "Greenroom is not in it, or it does not exist.", fix)
    except RejectedError as why:
        return Finding(check, "failed", f"It can't be read: {why}.", REINSTALL)
    except PlatformError as why:
        return Finding(check, "warning", f"It could not be checked: {why}.", "Try again later.")
    return Finding(check, "ok", "Greenroom is in it.")


async def _app(settings: SlackSettings) -> AsyncIterator[Finding]:
    async with open_session() as session:
        api = SlackApi(settings.slack_bot_token, settings.slack_api_url, session)
        await socket_address(api, settings.slack_app_token)
    yield Finding(APP, "ok", "It may open a socket.")
