"""What a space that is saved in a channel may not do, though a file in the project folder may."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bot.meeting.values import Place, Policy
from bot.project.config import Config
from bot.project.config.tools import ALWAYS
from bot.spaces.files import Problem, Source
from bot.spaces.raw_space import REVIEWERS, name_of
from bot.spaces.templates import Role, Space
from bot.text import named, normalize

MOST_ROLES = 12
MOST_CHARACTERS = 30_000
NAME = re.compile(r"[^\W_](?:[\w -]*[^\W_])?")  # so that "NAME: TOPIC" always finds it


def text_problems(source: Source) -> Iterator[Problem]:
    """The checks that come before loading, which would run a space's own prompt templates."""
    if source.data is None:
        yield source.problem("This is empty. A space needs a 'name' and 'roles'.")
    if source["prompts"].data:
        message = "Only a space in the project folder can have 'prompts'. Leave that key out."
        yield source["prompts"].problem(message)
    if len(json.dumps(source.data, ensure_ascii=False)) > MOST_CHARACTERS:
        yield source.problem(f"A space holds up to {MOST_CHARACTERS:,} characters. Shorten it.")
    if len(source["roles"].items()) > MOST_ROLES:
        yield source["roles"].problem(f"A space has up to {MOST_ROLES} roles here. Remove some.")


@dataclass(frozen=True)
class ChannelLimits:
    """What the config, and the project's own spaces, leave to one channel."""

    config: Config
    place: Place
    project_spaces: Mapping[str, Space]  # those that work, by normalized name

    def problems(self, space: Space, source: Source) -> Iterator[Problem]:
        """Checks a space's name, and all that its roles are given."""
        config = self.config
        if not NAME.fullmatch(space.name):
            message = "Use only letters and digits in the name, with spaces or '-' between them."
            yield source["name"].problem(message)
        if named(space.name, [*config.approvals.spaces, *config.caps.on_call_spaces]):
            message = f"greenroom.yaml has settings for '{space.name}'. Choose another name."
            yield source["name"].problem(message)
        if not self.place.may_use(space.channels):
            yield source["channels"].problem("'channels' leaves this channel out. Remove that key.")
        entries = [*source["roles"].items(), *(source[key] for key in REVIEWERS)]
        inline = {name_of(each.data): each for each in entries if isinstance(each.data, dict)}
        for role in space.everyone:
            at = inline.get(role.name, source["roles"])
            if role.name not in inline and (fault := self._borrowed_role_fault(role)):
                yield at.problem(fault)
            for tool in role.all_tools:
                if fault := self.tool_fault(tool):
                    yield at["tools"].problem(f"'{role.name}' can't have '{tool}'. {fault}")
            for base in role.knowledge_bases:
                if not self.allows_base(base):
                    message = f"'{role.name}' can't search '{base}'. It is not for this channel."
                    yield at["knowledge_bases"].problem(message)

    def allows_base(self, name: str) -> bool:
        """Whether the channel may search this knowledge base."""
        declared = self.config.knowledge_bases
        return not (known := named(name, declared)) or self.place.may_use(declared[known].channels)

    def tool_fault(self, tool: str) -> str | None:
        """Says why no role may have this tool here, if so."""
        config, origin = self.config, tool.partition(".")[0]
        if tool == "*":
            allowed = (n for n, source in config.sources.items() if source.allowed_in(self.place))
            return next(filter(None, (self._approval_fault(f"{name}.*") for name in allowed)), None)
        if origin in config.sources:
            if not config.sources[origin].allowed_in(self.place):
                return "greenroom.yaml withholds it from this channel."
            return self._approval_fault(tool)
        # These two have no `channels`, so a project limits them by the spaces that have them.
        is_private = {"file_reader": config.file_reader.folder, "web_fetch": config.web_fetch.allow}
        spaces = [each for each in self.project_spaces.values() if tool in _tools_of(each)]
        if is_private.get(tool) and self._are_elsewhere(spaces):
            return "The project gives it only to spaces of other channels."
        return None

    def _borrowed_role_fault(self, role: Role) -> str | None:
        """A role from `roles/` would come without the rules and the channels of its spaces."""
        if role.variables:
            return f"The project's role '{role.name}' has private variables. Write your own role."
        if self._are_elsewhere([s for s in self.project_spaces.values() if s.role(role.name)]):
            return f"The project's role '{role.name}' is for other channels. Write your own role."
        return None

    def _are_elsewhere(self, spaces: list[Space]) -> bool:
        return bool(spaces) and not any(self.place.may_use(each.channels) for each in spaces)

    def _approval_fault(self, tool: str) -> str | None:
        """A new space must not have a write approved more easily than a space with a policy."""
        approvals, channel = self.config.approvals, self.place.channel_id
        for name in approvals.spaces if self.place.in_chat else ():
            space = self.project_spaces.get(normalize(name))
            for other in _tools_of(space) if space else ["*"]:  # a broken one may have any
                if not (shared := _overlap(tool, other)) or self._only_reads(shared):
                    continue
                ours, theirs = (approvals.policy(each, channel, shared) for each in ("", name))
                if _is_weaker(ours, theirs):
                    return (
                        f"Its writes have a stricter approval policy in '{name}'. To allow it, set "
                        "that policy under 'approvals: tools' in greenroom.yaml."
                    )
        return None

    def _only_reads(self, tool: str) -> bool:
        origin, _, own = tool.partition(".")
        return ALWAYS in self.config.sources[origin].conditions(own)


def _tools_of(space: Space) -> list[str]:
    return [tool for role in space.everyone for tool in role.all_tools]


def _overlap(tool: str, other: str) -> str | None:
    """The narrower of two names, if one covers the other. `tool` is SOURCE.TOOL or SOURCE.*."""
    origin = tool.partition(".")[0]
    if other in (tool, "*", f"{origin}.*"):
        return tool
    return other if tool == f"{origin}.*" and other.startswith(f"{origin}.") else None


def _is_weaker(ours: Policy, theirs: Policy) -> bool:
    if not (ours.approvers or ours.escalate_to):  # then no write runs at all
        return False
    return (
        ours.quorum < theirs.quorum
        or (ours.self_approval and not theirs.self_approval)
        or not set(ours.approvers) <= set(theirs.approvers)
        or not set(ours.escalate_to) <= {*theirs.approvers, *theirs.escalate_to}
    )
