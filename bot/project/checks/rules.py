"""Checks of a space's rules, conditions and variables."""

import re
from collections.abc import Iterator

from bot.meeting.rules.conditions import CALL_NAMES, NAMES, TOOL_FIELDS
from bot.meeting.values import SET_PRIVATE, SET_VARIABLE
from bot.spaces import cel
from bot.spaces.files import Problem, Source
from bot.spaces.templates import Role, Rule, Space
from bot.spaces.variables import Values
from bot.text import named, suggest

SAMPLES = {"string": "1", "number": 1, "boolean": True, "list": [], "object": {}}


def rule_problems(rule: Rule, source: Source, space: Space | None) -> Iterator[Problem]:
    """Checks a rule. With no space, as for a file in `rules/`, its variables are not checked."""
    is_logic = rule.type == "logic"
    for key, text in (("when", rule.when), ("content", rule.content if is_logic else "")):
        faults = expression_faults(text, CALL_NAMES if is_logic else NAMES, space) if text else ()
        yield from map(source[key].problem, faults)
    if not is_logic and re.match(r"\W*(vars|tool)[.\[]\S", rule.content):
        yield source["content"].problem("Agents would only be told this. Add 'type: logic'.")
    if not space:
        return
    if rule.on_breach and not is_logic and not space.supervisor:
        message = f"Nobody judges prose rules in '{space.name}'. Give it a 'supervisor'."
        yield source["on_breach"].problem(message, "warning")
    for name in re.findall(r"""speaker\s*[=!]=\s*["']([^"']+)""", f"{rule.when} {rule.content}"):
        if name not in space.cast and not space.propose_cast:
            message = f"Nobody in '{space.name}' is called '{name}'. {suggest(name, space.cast)}"
            yield source.problem(message, "warning")


def expression_faults(text: str, names: tuple[str, ...], space: Space | None) -> list[str]:
    """What is wrong with a CEL expression that may use these `names`."""
    variables = space.shared_variables if space else cel.members_in(text, "vars")
    faults = list(cel.problems_in(text, names, variables))
    for field in cel.members_in(text, "tool"):
        if field not in TOOL_FIELDS:
            faults.append(f"A tool call has no '{field}'. {suggest(field, TOOL_FIELDS)}")
    if not space:
        return faults
    private = {name: value for role in space.everyone for name, value in role.variables.items()}
    for name in cel.members_in(text, "private"):
        if name not in private:
            faults.append(f"No role has a private variable '{name}'. {suggest(name, private)}")
    return faults or _type_faults(text, space, private)


def _type_faults(text: str, space: Space, private: Values) -> list[str]:
    """Evaluates it once, on values of the declared types."""
    context = {
        "vars": {name: SAMPLES[each.type] for name, each in space.shared_variables.items()},
        "private": private,
        "tool": {"name": "1", "arguments": {}, "write": True},
        "round": 1,
        "speaker": "1",
        "message": "1",
        "elapsed": 1.0,
    }
    try:
        cel.holds(text, context)
    except cel.TypeMismatchError as mismatch:
        return [
            f"This can never be evaluated: {mismatch}. Convert with string(...), double(...) or "
            "int(...); and write 9.5, as 9.50 is kept as text."
        ]
    except cel.EvaluationError:
        pass  # it may be, on other values
    return []


def space_problems(space: Space, source: Source) -> Iterator[Problem]:
    """Checks a space's `until`, its supervisor and its shared variables."""
    if space.until:
        yield from map(source["until"].problem, expression_faults(space.until, NAMES, space))
    if space.supervisor and all(rule.type == "logic" for rule in space.all_rules):
        yield source["supervisor"].problem("There is no prose rule for it to judge.", "warning")
    for name, variable in space.shared_variables.items():
        written = source["shared_variables"][name]
        looks_numeric = re.fullmatch(r"-?\d+\.\d*0", str(written["default"].data))
        if looks_numeric and variable.type == "string" and not written["type"].data:
            yield written.problem(f"'{name}' is read as text. Give its 'type'.", "warning")
        for role in variable.set_by or ():
            at = written["set_by"]
            if not (setter := named(role, space.roles, lambda role: role.name)):
                yield at.problem(f"There is no role '{role}'. {suggest(role, space.cast)}")
            elif SET_VARIABLE not in setter.all_tools:
                message = f"'{role}' can't set it without 'tools: [{SET_VARIABLE}]'."
                yield at.problem(message, "warning")


def role_problems(role: Role, source: Source) -> Iterator[Problem]:
    """Warns of a role's tools that have no variables or knowledge bases to work on."""
    for tool, key in ((SET_PRIVATE, "variables"), ("search_knowledge", "knowledge_bases")):
        if tool in role.all_tools and not getattr(role, key):
            at = source["tools" if tool in role.tools else "capabilities"]
            yield at.problem(f"'{role.name}' has no '{key}' for {tool} to work on.", "warning")
