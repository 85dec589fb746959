"""`greenroom.yaml`, read again whenever it changes."""

from collections.abc import Callable
from pathlib import Path

import structlog

from bot.errors import UserError
from bot.project.checks.project_reader import ProjectReader
from bot.project.config import Config
from bot.spaces.files import InvalidFileError
from bot.spaces.loading import TemplateFolder
from bot.spaces.template_index import files_in, stamp

logger = structlog.get_logger()


class ConfigFile:
    """Keeps the config up to date. After a bad edit, the last good one stays in force."""

    def __init__(
        self, path: Path, templates: TemplateFolder, reader: Callable[[], ProjectReader]
    ) -> None:
        self.path = path
        self.fault: InvalidFileError | None = None  # of the edit that is not in force
        self._templates, self._reader = templates, reader
        self._read: tuple[object, Config] | None = None

    def current(self) -> Config:
        """The config in force. Raises `InvalidFileError` if there has never been a good one."""
        # A fault may be a space that the config names, and that has yet to be saved.
        version = stamp([self.path]), self.fault and self._templates.current()
        if not self._read:
            self._read = version, self._reader().config()[0]
        elif self._read[0] != version:
            config, self.fault = self._read[1], None
            try:
                config = self._reader().edited_config(config, self._templates.current())
            except InvalidFileError as invalid:
                self.fault = invalid
            # Set before logging, since each log line asks for the config's secrets.
            self._read = (version[0], self.fault and self._templates.current()), config
            if self.fault:
                logger.error("The last good config stays in force", problem=str(self.fault))
        return self._read[1]

    def has_fault(self) -> bool:
        """Whether the file, as it is saved now, has an error that keeps it from being in force."""
        self.current()
        return self.fault is not None

    def tolerate_faults(self) -> None:
        """Uses the defaults if the file is wrong, for commands that must work, such as `stop`."""
        try:
            self.current()
        except InvalidFileError:
            self._read = (stamp([self.path]), None), Config()


def config_path(chosen: str | None) -> Path:
    """The config's file, from GREENROOM_CONFIG or the current folder. It may not exist."""
    path = Path(chosen or ".").expanduser().resolve()
    if not path.exists():
        raise UserError(f"GREENROOM_CONFIG names {path}, which does not exist.")
    if not path.is_dir():
        return path
    saved = [file for file in files_in(path) if file.stem == "greenroom"]
    if len(saved) > 1:
        raise UserError(f"{path} holds both {saved[0].name} and {saved[1].name}. Keep one.")
    return saved[0] if saved else path / "greenroom.yaml"
