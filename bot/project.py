"""The project folder: its settings, its config and its templates."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

import platformdirs
import structlog

from bot.checks import config_problems, policy_problems, role_problems, space_problems
from bot.config import Config
from bot.config.approvals import Approvals
from bot.errors import Mistake
from bot.meeting.state import State
from bot.meeting.values import KEYBOARD, Policy
from bot.secrets import Secrets
from bot.settings import Settings, with_env_file
from bot.spaces.files import Invalid, Problem, Source, read
from bot.spaces.loading import Library, Loader
from bot.spaces.shelf import files_in
from bot.spaces.templates import Space
from bot.spaces.validation import validate

logger = structlog.get_logger()

REFERENCE = re.compile(r"\$\{(\w+)\}")
SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|AUTH", re.IGNORECASE)


class Project:
    """Files are read again when they change, so an edit needs no restart. `.env` is read once."""

    def __init__(self, environment: Mapping[str, str] = os.environ, model: str | None = None):
        self.model = model  # stands in for the default model
        self.config_path = _config_path(environment.get("GREENROOM_CONFIG"))
        self.folder = self.config_path.parent
        self.environment = with_env_file(environment, self.folder)
        self.settings = Settings.of(self.environment)
        self._config: tuple[object, Config] | None = None
        self._library: tuple[object, Library] | None = None

    @property
    def data_folder(self) -> Path:
        if chosen := self.settings.greenroom_data_dir:
            return self.folder / chosen.expanduser()
        digest = hashlib.sha256(bytes(self.folder)).hexdigest()[:12]
        return platformdirs.user_data_path("greenroom") / f"{self.folder.name}-{digest}"

    @property
    def config(self) -> Config:
        """After a bad edit the last good config stays in force, less its approvers.

        The edit may have been meant to take one of them away.
        """
        stamp = _stamp([self.config_path])
        if not self._config or self._config[0] != stamp:
            try:
                self._config = stamp, self._read_config()[0]
            except Invalid as invalid:
                if not self._config:
                    raise
                # Set before logging, since each log line asks for the config's secrets.
                self._config = stamp, self._config[1].model_copy(update={"approvals": Approvals()})
                logger.error("No write can be approved until this is mended", problem=str(invalid))
        return self._config[1]

    def tolerate_config(self) -> None:
        """For commands that must work whatever the config holds, such as `stop`."""
        try:
            self.config  # noqa: B018
        except Invalid:
            self._config = _stamp([self.config_path]), Config()

    @property
    def library(self) -> Library:
        folders = (self.folder / name for name in ("spaces", "roles", "rules"))
        stamp = _stamp([path for folder in folders for path in files_in(folder)])
        if not self._library or self._library[0] != stamp:
            self._library = stamp, Library(self.folder)
        return self._library[1]

    def policy(self, state: State, tool: str) -> Policy:
        """That of the place where the meeting began, as the config stands now."""
        if not state.place.in_chat:
            return KEYBOARD
        return self.config.approvals.policy(state.space.name, state.place.channel_id, tool)

    @property
    def secrets(self) -> Secrets:
        config, environment = self.config, self.environment
        names = {"OPENAI_API_KEY", "SLACK_SIGNING_SECRET", "DISCORD_TOKEN"}
        names |= {"SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "GREENROOM_WEBHOOK_TOKEN"}
        names.add(config.image_generator.api_key_env)
        names |= {model.api_key_env for model in config.models.values()}
        values = [unquote(urlsplit(self.settings.redis_url).password or "")]
        for server in config.mcp_servers.values():
            given = {**server.env, **server.headers, "url": server.url or ""}
            names |= set(REFERENCE.findall(" ".join(given.values())))
            values += [w for k, v in given.items() if SECRET_NAME.search(k) for w in v.split()[-1:]]
        return Secrets([*values, *(environment.get(name, "") for name in names)])

    def expand(self, text: str) -> str:
        """Fills in each ${NAME} from the environment."""
        try:
            return REFERENCE.sub(lambda found: self.environment[found[1]], text)
        except KeyError as missing:
            raise Mistake(f"Set {missing.args[0]} in the environment or in .env.") from None

    def space(self, name: str) -> tuple[Space, list[Problem]]:
        """A space that is fit to run, and the warnings about it."""
        loader = Loader(self.library)
        space = self._load(loader, loader.library.spaces.find(name), self.config)
        if not space or any(problem.severity == "error" for problem in loader.problems):
            raise Invalid(_ordered(loader.problems))
        return space, _ordered(loader.problems)

    def check(self, names: Sequence[str]) -> list[Problem]:
        """The problems of the config and the named spaces or, with no names, of every file."""
        library = self.library
        loose = Loader(library)
        config, source = loose.attempt(self._read_config) or (None, None)
        if config and source:
            loose.problems += config_problems(config, source, library)
        for name in names or library.spaces.names:
            loader = Loader(library)
            if source := loose.attempt(lambda: library.spaces.find(name)):  # noqa: B023
                self._load(loader, source, config)
            loose.problems += loader.problems
        if not names:
            for shelf, load in ((library.roles, loose.role), (library.rules, loose.rule_set)):
                for path in shelf.own_files:
                    loose.attempt(lambda: load(read(path)))  # noqa: B023
            self._check_roles(loose, config)
        return _ordered(loose.problems)

    def _load(self, loader: Loader, source: Source, config: Config | None) -> Space | None:
        if space := loader.space(source):
            loader.problems += space_problems(space, source, config)
        self._check_roles(loader, config)
        return space

    def _check_roles(self, loader: Loader, config: Config | None) -> None:
        for role, source in loader.roles:
            loader.problems += role_problems(role, source, config) if config else []

    def _read_config(self) -> tuple[Config, Source]:
        path = self.config_path
        source = read(path) if path.exists() else Source(path, None)
        config = validate(Config, source, source.data or {})
        if problems := list(policy_problems(config, source["approvals"], self.folder)):
            raise Invalid(problems)
        return config, source


def _config_path(chosen: str | None) -> Path:
    path = Path(chosen or ".").expanduser().resolve()
    if not path.exists():
        raise Mistake(f"GREENROOM_CONFIG names {path}, which does not exist.")
    if not path.is_dir():
        return path
    saved = [file for file in files_in(path) if file.stem == "greenroom"]
    if len(saved) > 1:
        raise Mistake(f"{path} holds both {saved[0].name} and {saved[1].name}. Keep one.")
    return saved[0] if saved else path / "greenroom.yaml"


def _stamp(paths: list[Path]) -> object:
    stats = ((path, path.stat()) for path in paths if path.exists())
    return [(path, stat.st_mtime_ns, stat.st_size) for path, stat in stats]


def _ordered(problems: list[Problem]) -> list[Problem]:
    return sorted(set(problems), key=lambda problem: (problem.path, problem.line, problem.message))
