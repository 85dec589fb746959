"""`greenroom check`."""

from bot.project import Project


def check(names: list[str]) -> int:
    project = Project()
    problems = project.check(names)
    for problem in problems:
        print(problem)
    errors = sum(problem.severity == "error" for problem in problems)
    checked = ", ".join(names or project.spaces.names)
    print(
        f"{_count(errors, 'error')} and {_count(len(problems) - errors, 'warning')} in: {checked}"
    )
    return 2 if errors else 0


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
