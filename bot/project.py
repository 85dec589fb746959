"""The project folder: its settings, its config and its templates."""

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

from bot.checks.config import config_problems, policy_problems, price_problems
from bot.checks.rules import rule_problems
from bot.checks.spaces import cost_problems, role_problems, space_problems
from bot.checks.tools import tool_problems
from bot.config import Config
from bot.config.models import LOCAL_MODELS, ModelEntry
from bot.errors import Mistake
from bot.meeting.state import State
from bot.meeting.values import KEYBOARD, Policy
from bot.secrets import Secrets
from bot.settings import Settings, with_env_file
from bot.spaces.files import Invalid, Problem, Source, read
from bot.spaces.loading import FOLDERS, Library, Loader
from bot.spaces.shelf import files_in
from bot.spaces.templates import Space
from bot.spaces.validation import validate
from bot.text import fold

logger = structlog.get_logger()

REFERENCE = re.compile(r"\$\{(\w+)\}")
SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|AUTH", re.IGNORECASE)


@dataclass(frozen=True)
class _Loaded:
    space: Space
    warnings: list[Problem]
    path: Path
    library: Library  # this and the config are what it was last read with
    config: Config
    fault: Mistake | None = None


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
        self._secrets: tuple[Config, Secrets] | None = None
        self._spaces: dict[str, _Loaded] = {}
        self._config_fault: Invalid | None = None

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
            self._config = stamp, self._read_config()[0]
        elif self._config[0] != stamp:
            config, self._config_fault = self._config[1], None
            try:
                config = self._read_edit(config)
            except Invalid as invalid:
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
        except Invalid:
            self._config = (_stamp([self.config_path]), None), Config()

    @property
    def library(self) -> Library:
        folders = (self.folder / name for name in FOLDERS)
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
        config = self.config
        if not self._secrets or self._secrets[0] is not config:
            self._secrets = config, self._secrets_in(config)
        return self._secrets[1]

    def _secrets_in(self, config: Config) -> Secrets:
        environment = self.environment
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
        """A space that is fit to run, and the warnings about it.

        After a bad edit, the last good version that this process has seen stays in force.
        """
        library, config, last = self.library, self.config, self._spaces.get(fold(name))
        if not (last and last.library is library and last.config is config):
            try:
                last = self._read_space(library, config, name)
            except Mistake as mistake:
                # A file that can't be parsed no longer says what its space is called.
                if not (last and (isinstance(mistake, Invalid) or _is_broken(last.path))):
                    raise
                last = replace(last, library=library, config=config, fault=mistake)
                logger.error("The last good space stays in force", space=name, problem=str(mistake))
            self._spaces |= dict.fromkeys(map(fold, (name, last.space.name)), last)
        return last.space, last.warnings

    def bad_edits(self, space: str) -> list[str]:
        """Where a last good version stands in. The fault itself may quote a private value."""
        with suppress(Mistake):
            self.space(space)
        loaded, places = self._spaces.get(fold(space)), []
        for fault in (self._config_fault, loaded and loaded.fault):
            if isinstance(fault, Invalid):
                places.append(f"{fault.problems[0].path.name}, line {fault.problems[0].line}")
            elif fault and loaded:
                places.append(loaded.path.name)
        return [
            f"An edit is not in force, as it has a fault ({place}). Run 'greenroom check'."
            for place in places
        ]

    def _read_space(self, library: Library, config: Config, name: str) -> _Loaded:
        loader, source = Loader(library), library.spaces.find(name)
        space = self._load(loader, source, config)
        if not space or any(problem.severity == "error" for problem in loader.problems):
            raise Invalid(_ordered(loader.problems))
        return _Loaded(space, _ordered(loader.problems), source.path, library, config)

    def check(self, names: Sequence[str]) -> list[Problem]:
        """The problems of the config and the named spaces or, with no names, of every file."""
        library = self.library
        loose = Loader(library)
        config, source = loose.attempt(self._read_config) or (None, None)
        if config and source:
            loose.problems += self._config_problems(config, source)
        for name in names or library.spaces.names:
            loader = Loader(library)
            if source := loose.attempt(lambda: library.spaces.find(name)):  # noqa: B023
                self._load(loader, source, config)
            loose.problems += loader.problems
        if not names:
            for shelf, load in (
                (library.roles, loose.role),
                (library.rules, loose.rule_set),
                (library.capabilities, loose.capability),
            ):
                for path in shelf.own_files:
                    loose.attempt(lambda: load(read(path)))  # noqa: B023
            self._check_parts(loose, config, None)
        return _ordered(loose.problems)

    def _load(self, loader: Loader, source: Source, config: Config | None) -> Space | None:
        if space := loader.space(source):
            loader.problems += space_problems(space, source, config)
            if config:
                loader.problems += cost_problems(space, source, config, self._unpriced(config))
        self._check_parts(loader, config, space)
        return space

    def _check_parts(self, loader: Loader, config: Config | None, space: Space | None) -> None:
        for rule, source in loader.rules:
            loader.problems += rule_problems(rule, source, space)
        if config:
            for role, source in loader.roles:
                loader.problems += role_problems(role, source, config)
            for capability, source in loader.capabilities:
                loader.problems += tool_problems(capability.tools, source["tools"], config)

    def _unpriced(self, config: Config) -> list[str]:
        """A local model is free. Beside other entries, a default with no name is not in use."""
        default = config.models.get(self.model or "default", ModelEntry(name=self.model or ""))
        named = default.name or self.settings.greenroom_model
        entries = config.models | ({"default": default} if named or not config.models else {})
        return [
            name
            for name, entry in entries.items()
            if not entry.price and (entry.name or self.settings.greenroom_model) not in LOCAL_MODELS
        ]

    def _read_edit(self, last: Config) -> Config:
        config, source = self._read_config()
        if source.data is None and last != config:
            raise Invalid(
                [source.problem("It is gone or empty. To have no config, write {} in it.")]
            )
        problems = self._config_problems(config, source)
        if errors := [problem for problem in problems if problem.severity == "error"]:
            raise Invalid(errors)
        return config

    def _config_problems(self, config: Config, source: Source) -> list[Problem]:
        unpriced = price_problems(config, source, self._unpriced(config))
        return [*config_problems(config, source, self.library), *unpriced]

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


def _is_broken(path: Path) -> bool:
    try:
        read(path)
    except Invalid:
        return path.exists()
    return False


def _stamp(paths: list[Path]) -> object:
    stamps = []
    for path in paths:
        with suppress(FileNotFoundError):
            stamps.append((path, (stat := path.stat()).st_mtime_ns, stat.st_size))
    return stamps


def _ordered(problems: list[Problem]) -> list[Problem]:
    return sorted(set(problems), key=lambda problem: (problem.path, problem.line, problem.message))
