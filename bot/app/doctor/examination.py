"""Runs the checks side by side."""

import asyncio

from bot.app.doctor import files, knowledge, models, storage, tools
from bot.app.doctor.findings import Check, Finding
from bot.cancellation import unless
from bot.errors import ServiceError, UserError
from bot.meeting.values import Person
from bot.project import Project

SECONDS, SLOW_SECONDS = 15, 600  # how long a check may take, unless the person says


async def examine(
    project: Project, by: Person, chat: list[Check], seconds: float | None
) -> list[Finding]:
    """Runs every check. Redis comes first, as a model call must be charged there."""
    first = [files.check(project), storage.check(project, seconds or SECONDS)]
    findings = await _run(first, seconds)
    can_count = storage.WRITABLE in findings
    rest = [*chat, *models.checks(project, by if can_count else None)]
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
    except ServiceError as error:
        found = f"It could not be checked: {str(error).rstrip('.')}."
    except UserError as error:
        return [*findings, Finding.of(check.name, error)]
    except Exception as error:  # such as a page from a proxy, in place of an answer
        found = f"It could not be checked ({type(error).__name__})."
    return [*findings, Finding(check.name, "failed", found, check.if_silent)]
