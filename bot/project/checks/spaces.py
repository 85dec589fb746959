"""Checks of spaces and roles."""

from collections.abc import Iterator

from bot.meeting.budget.limits import SMALLEST_REPLY, typical_tokens
from bot.meeting.modes import mode_of
from bot.meeting.values import ASK_PERSON, CODE_EXECUTOR
from bot.project.checks import rules
from bot.project.checks.tools import tool_problems
from bot.project.config import Config
from bot.spaces.files import Problem, Source
from bot.spaces.loading import TemplateLibrary
from bot.spaces.prompt_templates import problem_in
from bot.spaces.role_play_prompts import is_generic, missing_parts
from bot.spaces.templates import Role, Space
from bot.text import normalize, suggest


def unknown_space(name: str, source: Source, library: TemplateLibrary) -> list[Problem]:
    """A problem at `source` if there is no space of this name."""
    if library.spaces.has(name):
        return []
    return [source.problem(f"There is no space '{name}'. {suggest(name, library.spaces.names)}")]


def role_problems(role: Role, source: Source, config: Config) -> Iterator[Problem]:
    """Checks a role's model and tools."""
    models = ["default", *config.models]
    if role.model not in models:
        yield source["model"].problem(
            f"There is no model '{role.model}' under 'models' in greenroom.yaml. "
            + suggest(role.model, models)
        )
    yield from tool_problems(role.tools, source["tools"], config)
    yield from rules.role_problems(role, source)


def space_problems(space: Space, source: Source, config: Config | None) -> Iterator[Problem]:
    """Checks a space's acts, cast, prompts, rules, critic and limits."""
    if config:
        for index, act in enumerate(space.acts):
            yield from tool_problems(act.tools or (), source["acts"][index]["tools"], config)
    if space.rounds < sum(act.rounds for act in space.acts):
        yield source["limits"]["rounds"].problem("The acts take more rounds. Leave 'rounds' out.")
    yield from _cast_problems(space, source)
    yield from _prompt_problems(space, source)
    yield from rules.space_problems(space, source)
    asks_people = any(rule.action == "ask" for rule in space.all_rules)
    if source["review"].data and not space.critic and not asks_people:
        yield source["review"].problem("Nobody reviews anything here. Add a 'critic'.", "warning")
    if space.candidates > 1 and not space.critic:
        yield source["candidates"].problem("Nobody would choose among the drafts. Add a 'critic'.")
    for key in ("specify_task", "plan_task", "propose_cast", "require_runs"):
        if getattr(space, key) and not mode_of(space).takes_task_card:
            yield source[key].problem(f"'{key}' is for role-play. Add 'mode: role_play'.")
    yield from _setting_problems(space, source)
    is_incident = space.mode == "incident"
    for key in ("acts", "critic") if is_incident else ():
        if getattr(space, key):
            yield source[key].problem(f"'mode: incident' has its own steps. Leave '{key}' out.")
    if "wait_seconds" in space.model_fields_set and not is_incident:
        yield source["wait_seconds"].problem("'wait_seconds' needs 'mode: incident'.")
    if (space.limits.output_tokens or SMALLEST_REPLY) < SMALLEST_REPLY:
        message = f"No turn begins with under {SMALLEST_REPLY} tokens left. Raise 'output_tokens'."
        yield source["limits"]["output_tokens"].problem(message, "warning")
    needed = typical_tokens(space)
    if space.limits.tokens and space.limits.tokens < needed:
        yield source["limits"]["tokens"].problem(
            f"{space.rounds} rounds need about {needed:,} tokens, since every call is billed for "
            "the whole history, so this meeting will be cut short. Raise 'tokens' or leave it out.",
            "warning",
        )


def _setting_problems(space: Space, source: Source) -> Iterator[Problem]:
    """Settings that would do nothing in this space."""
    if space.propose_meetings and not space.is_quick:
        yield source["propose_meetings"].problem("'propose_meetings' needs 'mode: assistant'.")
    if space.focus_on_disputes and not mode_of(space).can_focus_on_disputes:
        message = f"'mode: {space.mode}' has its own steps. Leave 'focus_on_disputes' out."
        yield source["focus_on_disputes"].problem(message)
    if space.require_runs and CODE_EXECUTOR not in space.roles[-1].all_tools:
        message = f"The solver can't run code. Give it the tool '{CODE_EXECUTOR}'."
        yield source["require_runs"].problem(message)
    if source["ask_person"].data and not any(ASK_PERSON in r.all_tools for r in space.roles):
        message = f"No role has the tool '{ASK_PERSON}', so these settings do nothing."
        yield source["ask_person"].problem(message, "warning")


def _cast_problems(space: Space, source: Source) -> Iterator[Problem]:
    if space.cast_problem:
        yield source["roles"].problem(f"{space.cast_problem} This has {len(space.roles)}.")
    names = [normalize(role.name) for role in space.everyone]
    for index, role in enumerate(space.everyone):
        apart = "critic" if role is space.critic else "supervisor"
        entry = source["roles"][index] if index < len(space.roles) else source[apart]
        if names[index] in names[:index]:
            yield entry.problem(f"Two roles are called '{role.name}'. Rename one.")
        if role.criteria and role is not space.critic:
            message = f"'{role.name}' is not the critic, so its 'criteria' do nothing."
            yield entry.problem(message, "warning")
        if space.mode != "role_play" or index >= len(space.roles):
            continue
        if is_generic(role):
            fix = "Name a profession, such as 'Stock trader'."
            yield entry.problem(f"'{role.name}' is a generic role. {fix}", "warning")
        if not role.boundary:
            fix = "Say in one line what it leaves to the other."
            yield entry.problem(f"'{role.name}' has no 'boundary'. {fix}", "warning")


def _prompt_problems(space: Space, source: Source) -> Iterator[Problem]:
    faults = [(name, problem_in(name, text)) for name, text in space.prompts.items()]
    if (
        not any(fault for _, fault in faults)
        and space.mode == "role_play"
        and not space.cast_problem
    ):
        faults += missing_parts(space)
    yield from (source["prompts"][name].problem(fault) for name, fault in faults if fault)
