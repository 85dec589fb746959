"""Checks of a space's rules, conditions and variables."""

import re
from collections.abc import Iterator

from bot.meeting.conditions import CALL_NAMES, NAMES, TOOL_FIELDS
from bot.meeting.values import SET_PRIVATE, SET_VARIABLE
from bot.spaces import logic
from bot.spaces.files import Problem, Source
from bot.spaces.templates import Role, Rule, Space
from bot.text import named, suggest


def rule_problems(rule: Rule, source: Source, space: Space | None) -> Iterator[Problem]:
    """With no space, as for a file in `rules/` by itself, its variables can't be known."""
    is_logic = rule.type == "logic"
    for key, text in (("when", rule.when), ("content", rule.content * is_logic)):
        faults = expression_faults(text, CALL_NAMES if is_logic else NAMES, space) if text else ()
        yield from map(source[key].problem, faults)
    if space and rule.on_breach and not is_logic and not space.supervisor:
        message = f"Nobody judges prose rules in '{space.name}'. Give it a 'supervisor'."
        yield source["on_breach"].problem(message, "warning")


def expression_faults(text: str, names: tuple[str, ...], space: Space | None) -> Iterator[str]:
    variables = space.shared_variables if space else logic.members_in(text, "vars")
    yield from logic.faults(text, names, variables)
    for field in logic.members_in(text, "tool"):
        if field not in TOOL_FIELDS:
            yield f"A tool call has no '{field}'. {suggest(field, TOOL_FIELDS)}"
    private = [each for role in (space.roles if space else ()) for each in role.variables.items()]
    for name in logic.members_in(text, "private") if space else ():
        if name not in dict(private):
            yield f"No role has a private variable '{name}'. {suggest(name, dict(private))}"
        elif any(
            k == name and isinstance(v, str) and re.fullmatch(r"-?\d+\.\d*0", v) for k, v in private
        ):
            yield f"'{name}' is read as text, since it ends in 0. Write the number without that."


def space_problems(space: Space, source: Source) -> Iterator[Problem]:
    if space.until:
        yield from map(source["until"].problem, expression_faults(space.until, NAMES, space))
    if space.supervisor and all(rule.type == "logic" for rule in space.all_rules):
        yield source["supervisor"].problem("There is no prose rule for it to judge.", "warning")
    for name, variable in space.shared_variables.items():
        for role in variable.set_by or ():
            at = source["shared_variables"][name]["set_by"]
            if not (setter := named(role, space.roles, lambda role: role.name)):
                yield at.problem(f"There is no role '{role}'. {suggest(role, space.cast)}")
            elif SET_VARIABLE not in setter.all_tools:
                yield at.problem(
                    f"'{role}' can't set it without 'tools: [{SET_VARIABLE}]'.", "warning"
                )


def role_problems(role: Role, source: Source) -> Iterator[Problem]:
    for tool, key in ((SET_PRIVATE, "variables"), ("search_knowledge", "knowledge_bases")):
        if tool in role.all_tools and not getattr(role, key):
            at = source["tools" if tool in role.tools else "capabilities"]
            yield at.problem(f"'{role.name}' has no '{key}' for {tool} to work on.", "warning")
