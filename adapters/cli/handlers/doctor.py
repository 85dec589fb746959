"""`greenroom doctor`."""

import asyncio
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import redirect_stdout
from dataclasses import asdict

from adapters.chat import registry
from adapters.cli.logs import set_up_logging
from adapters.http import alerts
from adapters.json_lines import print_json
from adapters.terminal.keyboard import current_user
from bot.app.doctor.examination import examine
from bot.app.doctor.findings import Check, Finding
from bot.meeting.values import TERMINAL
from bot.project import Project
from bot.project.config import Config
from bot.text import printable


def doctor(model: str | None, seconds: float | None, as_json: bool) -> int:
    """Runs every check, prints the findings, and returns the exit status."""
    project = Project(model=model)
    project.config_file.tolerate_faults()
    set_up_logging(project)
    with redirect_stdout(sys.stderr):  # a project's module may print as it is imported
        findings = asyncio.run(examine(project, current_user(), _chat_checks(project), seconds))
    for finding in findings:
        if as_json:
            print_json({"type": "check", **asdict(finding)})
        else:
            print(printable(f"{finding.status:<9}{finding.check}: {finding.found}"))
            if finding.fix:
                print(printable(f"{'':<9}Fix: {finding.fix}"))
    statuses = [finding.status for finding in findings]
    counts = {status: statuses.count(status) for status in ("ok", "warning", "failed")}
    if as_json:
        print_json({"type": "summary", **counts})
    else:
        print("\n{ok} ok, {warning} with a warning, {failed} failed.".format(**counts))
    return int("failed" in statuses)


def _chat_checks(project: Project) -> list[Check]:
    """Those of each platform that has tokens, and of the alerts' settings."""
    channels, listed = _channels(project.config), list[Check]()
    for platform in registry.configured(project.environment):
        listed += registry.checks(platform, project, channels.pop(platform.name, []))
    return [*listed, Check("Alerts", _other_findings(project, bool(listed), channels), "")]


async def _other_findings(
    project: Project, has_tokens: bool, unchecked: dict[str, list[str]]
) -> AsyncIterator[Finding]:
    if not has_tokens:
        fix = (
            f"For 'serve', set {registry.token_names()}. 'greenroom init' prints the steps. "
            "'run' and 'worker' need none."
        )
        yield Finding("Chat", "warning", "No platform has tokens here.", fix)
        return
    for platform, channels in unchecked.items():
        found = f"There are no tokens here for {platform}, so {', '.join(channels)} went unchecked."
        yield Finding("Chat", "warning", found, "Set them, or run this where they are set.")
    for finding in _access_findings(project):
        yield finding
    alerts.check_settings(project)


def _access_findings(project: Project) -> Iterator[Finding]:
    config = project.config
    if not config.admins:
        found = "No admins are listed, so every member may change settings and freeze all writes."
        if config.admins is not None:
            found = "The list of admins is empty, so nobody may change settings in chat."
        yield Finding(
            "Admins", "warning", found, "List people's ids under 'admins' in greenroom.yaml."
        )
    for platform in registry.configured(project.environment):
        listed = config.access.workspaces
        if listed is not None and not any(each.startswith(f"{platform.name}:") for each in listed):
            found = f"No workspace of {platform.title} is listed, so its people are not served."
            yield Finding("Access", "warning", found, "Add its id under 'access: workspaces'.")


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
