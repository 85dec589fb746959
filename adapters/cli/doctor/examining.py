"""Runs the checks side by side, and prints what they found."""

import asyncio
import sys
from contextlib import redirect_stdout
from dataclasses import asdict

from adapters.chat.platform import PlatformError
from adapters.cli.doctor import chat, files, knowledge, models, storage, tools
from adapters.cli.logs import set_up_logging
from adapters.findings import Check, Finding
from adapters.terminal.render import printable
from adapters.terminal.views import print_json
from bot.cancellation import unless
from bot.errors import UserError
from bot.project import Project

SECONDS, SLOW_SECONDS = 15, 600  # how long a check may take, unless the person says


def doctor(model: str | None, seconds: float | None, as_json: bool) -> int:
    project = Project(model=model)
    project.tolerate_config()
    set_up_logging(project)
    with redirect_stdout(sys.stderr):  # a project's module may print as it is imported
        findings = asyncio.run(examine(project, seconds))
    for finding in findings:
        if as_json:
            print_json({"type": "check", **asdict(finding)})
        else:
            print(printable(f"{finding.status:<9}{finding.check}: {finding.found}"))
            print(printable(f"{'':<9}Fix: {finding.fix}\n" * bool(finding.fix)), end="")
    statuses = [finding.status for finding in findings]
    counts = {status: statuses.count(status) for status in ("ok", "warning", "failed")}
    if as_json:
        print_json({"type": "summary", **counts})
    else:
        print("\n{ok} ok, {warning} with a warning, {failed} failed.".format(**counts))
    return int("failed" in statuses)


async def examine(project: Project, seconds: float | None) -> list[Finding]:
    """Redis comes first, since a model call is made only if it can be counted there."""
    findings = await _run(
        [files.check(project), storage.check(project, seconds or SECONDS)], seconds
    )
    can_count = storage.WRITABLE in findings
    rest = [*chat.checks(project), *models.checks(project, can_count)]
    rest += [*knowledge.checks(project), *tools.checks(project)]
    findings += await _run(rest, seconds)
    hide = project.secrets.hide_in_error
    return [Finding(hide(f.check), f.status, hide(f.found), hide(f.fix)) for f in findings]


async def _run(checks: list[Check], seconds: float | None) -> list[Finding]:
    each = await asyncio.gather(*(_findings_of(check, seconds) for check in checks))
    return [finding for findings in each for finding in findings]


async def _findings_of(check: Check, given: float | None) -> list[Finding]:
    seconds = given or (SLOW_SECONDS if check.is_slow else SECONDS)
    findings: list[Finding] = []

    async def collect() -> bool:
        async for finding in check.findings:
            findings.append(finding)
        return True

    try:
        if await unless(asyncio.sleep(seconds), collect()):
            return findings
        found = f"No answer came in {seconds:g} s."
    except UserError as error:
        return [*findings, Finding.of(check.name, error)]
    except PlatformError as error:
        found = f"It could not be checked: {str(error).rstrip('.')}."
    except Exception as error:  # such as a page from a proxy, in place of an answer
        found = f"It could not be checked ({type(error).__name__})."
    return [*findings, Finding(check.name, "failed", found, check.if_silent)]
