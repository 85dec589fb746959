"""`greenroom check`."""

from bot.project import Project


def check(names: list[str]) -> int:
    """Prints the problems in the project's files, and returns the exit status."""
    project = Project()
    problems = project.check(names)
    for problem in problems:
        print(problem)
    errors = sum(problem.severity == "error" for problem in problems)
    checked = ", ".join(names or project.spaces.names)
    warnings = len(problems) - errors
    print(f"{_count(errors, 'error')} and {_count(warnings, 'warning')} in: {checked}")
    return 2 if errors else 0


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
