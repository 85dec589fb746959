"""MesaLogo's seed files, as they are written."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ConfigDict, Field, RootModel

from bot.base_models import UserWritten
from bot.errors import UserError
from bot.spaces.field_types import Text
from bot.spaces.files import Source, read
from bot.spaces.validation import validate
from bot.text import normalize

SPACES = "seed_data_action_space"
CASTS = "seed_data_space_roles"
PROMPTS = "seed_data_space_role_prompts"
ROLES = "seed_data_roles"
RULES = "seed_data_rules"
RULE_SETS = "seed_data_rules_sets"
EXPERIMENTS = "seed_data_parallel_experiments"

NEEDS = {SPACES: (CASTS, ROLES), CASTS: (SPACES,), PROMPTS: (SPACES,), RULE_SETS: (RULES,)}
KINDS = (SPACES, CASTS, PROMPTS, ROLES, RULES, RULE_SETS, EXPERIMENTS)


class Seed(UserWritten):
    """An entry of a seed file. Unknown keys are kept, so that they can be reported."""

    model_config = ConfigDict(extra="allow")

    name: Text
    description: str = ""
    settings: dict[str, Any] = Field(default_factory=dict)


class RoleSeed(Seed):
    """A role in MesaLogo's format."""

    system_prompt: str = ""
    avatar: str = ""
    temperature: float | None = None


class RuleSeed(Seed):
    """A rule in MesaLogo's format."""

    type: str = "llm"
    content: str = ""
    is_active: bool = True


class RuleSetSeed(Seed):
    """A rule set in MesaLogo's format, which lists its rules by name."""

    rules: tuple[Text, ...] = ()
    is_active: bool = True


class _Casts(RootModel[dict[str, tuple[str, ...]]]):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Prompts(RootModel[dict[str, dict[str, str | None]]]):
    model_config = ConfigDict(coerce_numbers_to_str=True)


S = TypeVar("S", bound=Seed)


@dataclass(frozen=True)
class Seeds:
    """The contents of all seed files that were read, and the names of those that were not."""

    spaces: list[Seed]
    casts: dict[str, tuple[str, ...]]
    prompts: dict[str, dict[str, str | None]]
    roles: list[RoleSeed]
    rules: list[RuleSeed]
    rule_sets: list[RuleSetSeed]
    experiments: list[Seed]
    unread: list[str]


def read_seeds(path: Path) -> Seeds:
    """Read a folder of seed files, or one file and the related files beside it."""
    if not path.exists():
        raise UserError(f"{path} does not exist. Give the folder of MesaLogo's seed files.")
    only = None if path.is_dir() else _kind_of(path)
    folder = path.parent if only else path
    files = {kind: file for kind in KINDS if (file := folder / f"{kind}.json").exists()}
    if only:
        files = {kind: files[kind] for kind in _joined(only) if kind in files} | {only: path}
    if not files:
        raise UserError(
            f"{path} holds none of MesaLogo's seed files, such as {SPACES}.json. "
            "Its repository has them in backend-fastapi/app/seed_data."
        )
    for kind, file in files.items():
        for needed in NEEDS.get(kind, ()):
            if needed not in files:
                fix = "Put it beside it."
                raise UserError(f"{file} can't be imported without {needed}.json. {fix}")
    others = [] if only else sorted(set(folder.glob("*.json")) - set(files.values()))
    return Seeds(
        _entries(Seed, files.get(SPACES)),
        _table(_Casts, files.get(CASTS)),
        _table(_Prompts, files.get(PROMPTS)),
        _entries(RoleSeed, files.get(ROLES)),
        _entries(RuleSeed, files.get(RULES)),
        _entries(RuleSetSeed, files.get(RULE_SETS)),
        _entries(Seed, files.get(EXPERIMENTS)),
        [file.name for file in others],
    )


def _kind_of(path: Path) -> str:
    """Tell a file's kind from its name, even if it was saved as 'seed_data_roles (1).json'."""
    if kinds := [kind for kind in KINDS if kind in normalize(path.name)]:
        return max(kinds, key=len)
    names = ", ".join(f"{kind}.json" for kind in KINDS)
    raise UserError(f"{path} is not named as a seed file. Give their folder, or one of: {names}.")


def _joined(kind: str) -> tuple[str, ...]:
    if kind in (SPACES, CASTS, PROMPTS):
        return (SPACES, CASTS, PROMPTS, ROLES, RULES, RULE_SETS)
    return NEEDS.get(kind, ())


def _entries(model: type[S], path: Path | None) -> list[S]:
    if not path:
        return []
    return [validate(model, entry, entry.data, by_hand=False) for entry in _source(path).items()]


def _table(model: type[RootModel[Any]], path: Path | None) -> Any:
    if not path:
        return {}
    source = _source(path)
    return validate(model, source, source.data).root


def _source(path: Path) -> Source:
    if (source := read(path)).data is None:
        raise UserError(f"{path} is empty. Copy it from MesaLogo again.")
    return source
