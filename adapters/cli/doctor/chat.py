"""Which platforms to ask, and about which channels."""

from collections.abc import AsyncIterator

from adapters.findings import Check, Finding
from adapters.http import alerts
from bot.meeting.values import TERMINAL
from bot.project import Project
from bot.project.config import Config

NO_TOKENS = (
    "For 'serve', set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or DISCORD_TOKEN. 'greenroom init' "
    "prints the steps. 'run' and 'worker' need none."
)


def checks(project: Project) -> list[Check]:
    settings, channels = project.settings, _channels(project.config)
    listed: list[Check] = []
    if settings.slack_bot_token or settings.slack_app_token:
        from adapters.slack import doctor as slack

        listed += slack.checks(settings, channels.pop("slack", []))
    if settings.discord_token:
        from adapters.discord import doctor as discord

        listed += discord.checks(settings, channels.pop("discord", []))
    return [*listed, Check("Alerts", _the_rest(project, bool(listed), channels), "")]


async def _the_rest(
    project: Project, has_tokens: bool, unchecked: dict[str, list[str]]
) -> AsyncIterator[Finding]:
    if not has_tokens:
        yield Finding("Chat", "warning", "No platform has tokens here.", NO_TOKENS)
        return
    for platform, channels in unchecked.items():
        found = f"There are no tokens here for {platform}, so {', '.join(channels)} went unchecked."
        yield Finding("Chat", "warning", found, "Set them, or run this where they are set.")
    alerts.check_settings(project)


def _channels(config: Config) -> dict[str, list[str]]:
    """Every channel that the config names, by platform."""
    named = {*config.channels, *config.approvals.channels, *config.caps.channels}
    named |= {route.channel for route in config.alerts.routes}
    named |= {schedule.channel for schedule in config.schedules.values()} - {TERMINAL}
    for entries in (config.sources, config.knowledge_bases):
        named |= {channel for entry in entries.values() for channel in entry.channels or ()}
    channels: dict[str, list[str]] = {}
    for platform, _, channel in (each.partition(":") for each in sorted(named)):
        channels.setdefault(platform, []).append(channel)
    return channels
