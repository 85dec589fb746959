"""What `greenroom check` finds."""

from collections.abc import AsyncIterator

from bot.app.doctor.findings import Check, Finding
from bot.project import Project

NAME = "Files"
FIX = "Fix that line, and run 'greenroom check'."


def check(project: Project) -> Check:
    """Checks the config and the spaces."""
    return Check(NAME, _findings(project), "Run 'greenroom check'.")


async def _findings(project: Project) -> AsyncIterator[Finding]:
    problems = project.check([])
    for problem in problems:
        is_error = problem.severity == "error"
        yield Finding(NAME, "failed" if is_error else "warning", str(problem), FIX)
    if not problems:
        yield Finding(NAME, "ok", f"The config and the spaces of {project.folder} are valid.")
