"""The project folder: its settings, and the config and spaces that are in force."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

import platformdirs
import structlog

from bot.errors import UserError
from bot.meeting.state import State
from bot.meeting.values import KEYBOARD, Policy
from bot.project.checks.reader import Reader
from bot.project.config import Config
from bot.project.config.endpoints import ANTHROPIC_KEY, OPENAI_KEY, Endpoints
from bot.project.config.field_types import REFERENCE, expand
from bot.project.settings import Settings, with_env_file
from bot.secrets import Secrets
from bot.spaces.files import InvalidFileError, Problem, read
from bot.spaces.loading import FOLDERS, TemplateLibrary
from bot.spaces.template_index import files_in
from bot.spaces.templates import Space
from bot.text import normalize

logger = structlog.get_logger()

SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|AUTH", re.IGNORECASE)


@dataclass(frozen=True)
class _Loaded:
    space: Space
    warnings: list[Problem]
    path: Path
    library: TemplateLibrary  # this and the config are what it was last read with
    config: Config
    fault: UserError | None = None


class Project:
    """Files are read again when they change, so an edit needs no restart. `.env` is read once."""

    def __init__(self, environment: Mapping[str, str] = os.environ, model: str | None = None):
        self.model = model  # stands in for the default model
        self.config_path = _config_path(environment.get("GREENROOM_CONFIG"))
        self.folder = self.config_path.parent
        self.environment = with_env_file(environment, self.folder)
        self.settings = Settings.of(self.environment)
        self._config: tuple[object, Config] | None = None
        self._library: tuple[object, TemplateLibrary] | None = None
        self._secrets: tuple[Config, Secrets] | None = None
        self._spaces: dict[str, _Loaded] = {}
        self._config_fault: InvalidFileError | None = None

    @property
    def data_folder(self) -> Path:
        if chosen := self.settings.greenroom_data_dir:
            return self.folder / chosen.expanduser()
        digest = hashlib.sha256(bytes(self.folder)).hexdigest()[:12]
        return platformdirs.user_data_path("greenroom") / f"{self.folder.name}-{digest}"

    @property
    def config(self) -> Config:
        """After a bad edit the last good config stays in force."""
        # A fault may be a space that the config names, and that has yet to be saved.
        stamp = _stamp([self.config_path]), self._config_fault and self.library
        if not self._config:
            self._config = stamp, self._reader.config()[0]
        elif self._config[0] != stamp:
            config, self._config_fault = self._config[1], None
            try:
                config = self._reader.edited_config(config, self.library)
            except InvalidFileError as invalid:
                self._config_fault = invalid
            # Set before logging, since each log line asks for the config's secrets.
            self._config = (stamp[0], self._config_fault and self.library), config
            if self._config_fault:
                logger.error("The last good config stays in force", problem=str(self._config_fault))
        return self._config[1]

    def tolerate_config(self) -> None:
        """For commands that must work whatever the config holds, such as `stop`."""
        try:
            self.config  # noqa: B018
        except InvalidFileError:
            self._config = (_stamp([self.config_path]), None), Config()

    @property
    def library(self) -> TemplateLibrary:
        folders = (self.folder / name for name in FOLDERS)
        stamp = _stamp([path for folder in folders for path in files_in(folder)])
        if not self._library or self._library[0] != stamp:
            self._library = stamp, TemplateLibrary(self.folder)
        return self._library[1]

    @property
    def endpoints(self) -> Endpoints:
        """The models, as the config stands now."""
        return Endpoints(self.config, self.settings, self.environment, self.model)

    def policy(self, state: State, tool: str) -> Policy:
        """That of the place where the meeting began, as the config stands now."""
        if not state.place.in_chat:
            return KEYBOARD
        return self.config.approvals.policy(state.space.name, state.place.channel_id, tool)

    @property
    def secrets(self) -> Secrets:
        config = self.config
        if not self._secrets or self._secrets[0] is not config:
            self._secrets = config, self._secrets_in(config)
        return self._secrets[1]

    def _secrets_in(self, config: Config) -> Secrets:
        environment = self.environment
        names = {OPENAI_KEY, ANTHROPIC_KEY, "SLACK_SIGNING_SECRET", "DISCORD_TOKEN"}
        names |= {"SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "GREENROOM_WEBHOOK_TOKEN"}
        names.add(config.image_generator.api_key_env)
        names |= {model.api_key_env for model in config.models.values() if model.api_key_env}
        values = [unquote(urlsplit(self.settings.redis_url).password or "")]
        for given in (
            *({**s.env, **s.headers, "url": s.url or ""} for s in config.mcp_servers.values()),
            *(model.headers for model in config.models.values()),
        ):
            names |= set(REFERENCE.findall(" ".join(given.values())))
            values += [w for k, v in given.items() if SECRET_NAME.search(k) for w in v.split()[-1:]]
        return Secrets([*values, *(environment.get(name, "") for name in names)])

    def expand(self, text: str) -> str:
        """Fills in each ${NAME} from the environment."""
        return expand(text, self.environment)

    def space(self, name: str) -> tuple[Space, list[Problem]]:
        """A space that is fit to run, and the warnings about it.

        After a bad edit, the last good version that this process has seen stays in force.
        """
        library, config, last = self.library, self.config, self._spaces.get(normalize(name))
        if not (last and last.library is library and last.config is config):
            try:
                source = library.spaces.find(name)
                space, warnings = self._reader.space(library, config, source)
                last = _Loaded(space, warnings, source.path, library, config)
            except UserError as error:
                # A file that can't be parsed no longer says what its space is called.
                if not (last and (isinstance(error, InvalidFileError) or _is_broken(last.path))):
                    raise
                last = replace(last, library=library, config=config, fault=error)
                logger.error("The last good space stays in force", space=name, problem=str(error))
            self._spaces |= dict.fromkeys(map(normalize, (name, last.space.name)), last)
        return last.space, last.warnings

    def bad_edits(self, space: str) -> list[str]:
        """Where a last good version stands in. The fault itself may quote a private value."""
        with suppress(UserError):
            self.space(space)
        loaded, places = self._spaces.get(normalize(space)), []
        for fault in (self._config_fault, loaded and loaded.fault):
            if isinstance(fault, InvalidFileError):
                places.append(f"{fault.problems[0].path.name}, line {fault.problems[0].line}")
            elif fault and loaded:
                places.append(loaded.path.name)
        return [
            f"An edit is not in force, as it has a fault ({place}). Run 'greenroom check'."
            for place in places
        ]

    def check(self, names: Sequence[str]) -> list[Problem]:
        return self._reader.check(self.library, names)

    @property
    def _reader(self) -> Reader:
        return Reader(self.config_path, self.settings, self.environment, self.model)


def _config_path(chosen: str | None) -> Path:
    path = Path(chosen or ".").expanduser().resolve()
    if not path.exists():
        raise UserError(f"GREENROOM_CONFIG names {path}, which does not exist.")
    if not path.is_dir():
        return path
    saved = [file for file in files_in(path) if file.stem == "greenroom"]
    if len(saved) > 1:
        raise UserError(f"{path} holds both {saved[0].name} and {saved[1].name}. Keep one.")
    return saved[0] if saved else path / "greenroom.yaml"


def _is_broken(path: Path) -> bool:
    try:
        read(path)
    except InvalidFileError:
        return path.exists()
    return False


def _stamp(paths: list[Path]) -> object:
    stamps = []
    for path in paths:
        with suppress(FileNotFoundError):
            stamps.append((path, (stat := path.stat()).st_mtime_ns, stat.st_size))
    return stamps
