"""`greenroom check --prompts`."""

from adapters.terminal.render import tell
from bot.app.prompts import system_prompts
from bot.errors import UserError
from bot.project import Project
from bot.spaces.files import InvalidFileError
from bot.text import printable

NO_TOPIC = "<topic>"


def show_prompts(names: list[str], topic: str | None) -> int:
    """Prints the spaces' system prompts, and their problems to standard error.

    Returns the exit status. A space with errors does not keep the others from being printed.
    """
    project = Project()
    problems = project.check(names)
    said = dict.fromkeys(map(str, problems))
    failed = any(problem.severity == "error" for problem in problems)
    for name in names or project.spaces.names:
        try:
            prompts = system_prompts(project, name, topic or NO_TOPIC)
        except InvalidFileError:
            continue  # it is among the problems
        except UserError as error:
            said[f"{name}: {error}"], failed = None, True
        else:
            for each in prompts:
                print(printable(f"=== {name}: {each.name} ({each.part}) ===\n{each.text}\n"))
    for line in said:
        tell(line)
    return 2 if failed else 0
