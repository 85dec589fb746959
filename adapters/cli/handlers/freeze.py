"""`greenroom freeze`."""

from adapters.cli.bootstrap import with_any_config
from adapters.terminal.keyboard import terminal_caller
from bot.app import write_freeze
from bot.errors import UserError
from bot.project import Project


def set_freeze(lift: bool) -> None:
    """Freezes all writes, or lifts the freeze."""
    project = Project()
    paths = project.data_folder, project.config_file.path
    if not (project.settings.redis_url or any(path.exists() for path in paths)):
        raise UserError(f"{project.folder} is not a project folder, so this would freeze nothing.")
    with_any_config(lambda app: write_freeze.set_freeze(app, terminal_caller(), frozen=not lift))
    frozen = f"All writes of {project.folder} are frozen. Lift that with --lift."
    print("Writes can be approved again." if lift else frozen)
