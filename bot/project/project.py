"""`Project`: the one object through which the rest of Greenroom reads the project folder."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import partial
from pathlib import Path

import platformdirs

from bot.meeting.values import Place
from bot.project.channel_spaces import ChannelSpaces
from bot.project.checks.project_reader import ProjectReader
from bot.project.config import Config
from bot.project.config.endpoints import Endpoints
from bot.project.config_file import ConfigFile, config_path
from bot.project.secret_values import secrets_in
from bot.project.settings import Settings, with_env_file
from bot.project.space_repository import FileSpaces, SpaceRepository
from bot.redaction import Secrets
from bot.spaces.files import Problem
from bot.spaces.loading import TemplateFolder
from bot.spaces.raw_space import RawSpace
from bot.spaces.templates import Role


class Project:
    """The project folder. Edited files are read again with no restart, except for `.env`."""

    def __init__(self, environment: Mapping[str, str] = os.environ, model: str | None = None):
        path = config_path(environment.get("GREENROOM_CONFIG"))
        self.model = model  # replaces the default model
        self.folder = path.parent
        self.environment = with_env_file(environment, self.folder)
        self.settings = Settings.of(self.environment)
        self.templates = TemplateFolder(self.folder)
        self.config_file = ConfigFile(path, self.templates, self._reader)
        self._files = FileSpaces(self.templates, self.config_file, self._reader)
        self.spaces: SpaceRepository = self._files
        self._secrets: tuple[Config, Secrets] | None = None

    @property
    def data_folder(self) -> Path:
        if chosen := self.settings.greenroom_data_dir:
            return self.folder / chosen.expanduser()
        digest = hashlib.sha256(bytes(self.folder)).hexdigest()[:12]
        return platformdirs.user_data_path("greenroom") / f"{self.folder.name}-{digest}"

    @property
    def config(self) -> Config:
        return self.config_file.current()

    @property
    def endpoints(self) -> Endpoints:
        """The models in the current config."""
        return Endpoints(self.config, self.settings, self.environment, self.model)

    @property
    def secrets(self) -> Secrets:
        config = self.config
        if not self._secrets or self._secrets[0] is not config:
            self._secrets = config, secrets_in(config, self.environment)
        return self._secrets[1]

    def public_error(self, text: str) -> str:
        """An error's text for people elsewhere: without secrets, and without this folder's path."""
        return self.secrets.hide_in_error(text).replace(f"{self.folder}/", "")

    def role(self, name: str) -> Role | None:
        """The role that has a file of its own, in `roles/` or built in, if there is one."""
        library = self.templates.current()
        if not library.roles.has(name):
            return None
        return self._reader().role(library, self.config, library.roles.find(name))

    def channel_spaces(self, place: Place, saved: Iterable[RawSpace] = ()) -> ChannelSpaces:
        """The project's spaces and these saved ones, with the checks that a saved one must pass."""
        load = partial(self._reader().space, self.templates.current(), self.config)
        return ChannelSpaces(self._files, saved, place=place, config=self.config, load=load)

    def with_saved_spaces(self, place: Place, saved: Iterable[RawSpace]) -> "Project":
        """A copy for one request, whose `spaces` include those that are saved in its channel."""
        other = copy(self)
        other.spaces = self.channel_spaces(place, saved)
        return other

    def check(self, names: Sequence[str]) -> list[Problem]:
        """The problems of the config and the named spaces or, with no names, of every file."""
        return self._reader().check(self.templates.current(), names)

    def _reader(self) -> ProjectReader:
        return ProjectReader(self.config_file.path, self.settings, self.environment, self.model)
