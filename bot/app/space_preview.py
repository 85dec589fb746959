"""What a person sees of a space before saving it: who meets, with what, and at what cost."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bot.errors import UserError
from bot.meeting.budget.limits import typical_cost, typical_tokens
from bot.meeting.values import Place
from bot.meeting_setup import endpoints_for, with_caps
from bot.project import Project
from bot.project.channel_spaces import NO_FILE, described
from bot.spaces.files import InvalidFileError, Source, parse
from bot.spaces.raw_space import RawSpace, name_of, own_roles, storable
from bot.spaces.templates import Role, Space
from bot.storage.caps import priced
from bot.text import counted, money

MOST_FILE_BYTES = 100_000
MOST_ERRORS = 8


@dataclass(frozen=True)
class Preview:
    """A checked space. Its texts are not escaped, and hold no private value."""

    space: Space | None  # None if it has errors
    problems: list[str]  # its errors or, with none, its warnings
    cost: str = ""
    cast: tuple[tuple[str, str], ...] = ()  # each role's name, and what to know of it

    @property
    def plan(self) -> str:
        """The mode and the length, in a line."""
        assert self.space
        rounds = ("up to " if self.space.is_open_ended else "") + counted(
            self.space.rounds, "round"
        )
        rules = [counted(len(self.space.all_rules), "rule")] if self.space.all_rules else []
        critic = ["a person reviews"] if self.space.critic == "human" else []
        return " · ".join([f"Mode: {self.space.mode}", rounds, *rules, *critic])

    @property
    def tools(self) -> str:
        """All the tools and knowledge bases that its roles have, in a line."""
        assert self.space
        roles = self.space.everyone
        tools = ", ".join(dict.fromkeys(tool for role in roles for tool in role.all_tools))
        bases = ", ".join(dict.fromkeys(base for role in roles for base in role.knowledge_bases))
        return f"Tools: {tools or 'none'}" + (f" · Knowledge: {bases}" if bases else "")


def preview(project: Project, place: Place, written: RawSpace) -> Preview:
    """Runs `check` on a space for this channel, and estimates what a meeting would cost."""
    try:
        space, warnings = project.channel_spaces(place).check(Source(NO_FILE, written))
    except InvalidFileError as invalid:
        return Preview(None, list(map(project.public_error, described(invalid.problems, NO_FILE))))
    notes = list(map(project.public_error, described(warnings, NO_FILE)))
    own = [name_of(role) for role in own_roles(written)]
    cast = tuple((role.name, _about(role, space, role.name in own)) for role in space.everyone)
    return Preview(space, notes, _cost(project, with_caps(project, space)), cast)


def check_size(name: str, size: int) -> None:
    """Raises `UserError` if a file is too large to be a space."""
    if size > MOST_FILE_BYTES:
        raise UserError(f"'{name}' is over {MOST_FILE_BYTES // 1000} kB, too large for a space.")


def from_file(project: Project, place: Place, name: str, content: bytes) -> RawSpace:
    """Reads and checks a space's file. Raises `UserError` with the line of each error."""
    check_size(name, len(content))
    path = Path("attached", name)  # which is none of the project's files
    try:
        source = storable(parse(content, path), project.secrets.hide)
        project.channel_spaces(place).check(source)
    except InvalidFileError as invalid:
        lines = described(invalid.problems, path)
        more = [f"There are {len(lines) - MOST_ERRORS} more."] if len(lines) > MOST_ERRORS else []
        raise UserError(project.public_error("\n".join(lines[:MOST_ERRORS] + more))) from None
    return dict(source.data)


def _about(role: Role, space: Space, is_own: bool) -> str:
    """The prompt of one of the project's roles is not for a channel to read."""
    text = role.system_prompt if is_own else role.description or "One of the project's roles."
    parts = ["critic"] if role is space.critic else []
    parts += ["supervisor"] if role is space.supervisor else []
    parts += [f"model {role.model}"] if role.model != "default" else []
    parts += [", ".join(given)] if (given := (*role.all_tools, *role.knowledge_bases)) else []
    return (f"({'; '.join(parts)}) " if parts else "") + text


def _cost(project: Project, space: Space) -> str:
    """The usual estimate, at the price of the dearest model, and within the meeting's limits."""
    typical, limits, price = typical_tokens(space), space.limits, ""
    tokens = min(typical, limits.tokens or typical)
    with suppress(UserError):  # no model is set up yet
        endpoints = endpoints_for(project, space)
        rates = [priced(each.model, each.price, (), prompt=0) for each in endpoints]
        cost = max(typical_cost(space, rate) for rate in rates) * tokens / typical
        cost = min(cost, limits.cost * 1e6) if limits.cost else cost
        if cost and all(each.price for each in endpoints):
            price = f" and {money(int(float(f'{cost:.2g}')))} in money"
    has_more = any(role.all_tools or role.knowledge_bases for role in space.everyone)
    more = ", plus what tools and documents add" if has_more else ""
    return f"Likely cost: about {int(float(f'{tokens:.2g}')):,} tokens{price} a meeting{more}"
