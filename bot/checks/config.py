"""Checks of the config against the templates."""

from collections.abc import Collection, Iterator
from pathlib import Path

from bot.checks.schedules import schedule_problems
from bot.checks.tools import unknown_tool
from bot.config import Config
from bot.spaces.files import Problem, Source
from bot.spaces.loading import Library
from bot.text import suggest


def config_problems(config: Config, source: Source, library: Library) -> Iterator[Problem]:
    approvers, quorum = set(config.approvals.approvers), config.approvals.quorum
    if 0 < len(approvers) < quorum:
        message = f"This takes {quorum} different people. Unless a group is listed, list more."
        yield source["approvals"]["quorum"].problem(message, "warning")
    for channel, name in config.channels.items():
        if not library.spaces.has(name):
            fix = suggest(name, library.spaces.names)
            yield source["channels"][channel].problem(f"There is no space '{name}'. {fix}")
    for name in config.python_tools.keys() & config.mcp_servers.keys():
        yield source["python_tools"][name].problem(
            f"An MCP server is also called '{name}'. Rename one."
        )
    for name, entry in config.schedules.items():
        yield from schedule_problems(entry, source["schedules"][name], library)
    models = ["default", *config.models]
    for name, base in config.knowledge_bases.items():
        for key in ("model", "embedding_model") if base.is_graph else ():
            if (model := getattr(base, key)) not in models:
                message = f"There is no model '{model}' under 'models'. {suggest(model, models)}"
                yield source["knowledge_bases"][name][key].problem(message)
    for name in config.caps.on_call_spaces:
        if not library.spaces.has(name):
            fix = suggest(name, library.spaces.names)
            yield source["caps"]["on_call_spaces"].problem(f"There is no space '{name}'. {fix}")
    routes = source["alerts"]["routes"]
    for index, route in enumerate(config.alerts.routes):
        if not library.spaces.has(route.space):
            fix = suggest(route.space, library.spaces.names)
            yield routes[index]["space"].problem(f"There is no space '{route.space}'. {fix}")
    if config.alerts.routes and config.alerts.routes[-1].match:
        yield routes.problem(
            "Some alerts would have no channel. End with a route that has no 'match'."
        )


def policy_problems(config: Config, source: Source, folder: Path) -> Iterator[Problem]:
    """A misspelt name here would silently leave a weaker policy in force."""
    approvals = config.approvals
    for name in approvals.spaces:
        if not (spaces := Library(folder).spaces).has(name):
            fix = suggest(name, spaces.names)
            yield source["spaces"][name].problem(f"There is no space '{name}'. {fix}")
    for name in approvals.tools:
        if fault := unknown_tool(name, config) or (name == "*" and "Write that at the top level."):
            yield source["tools"][name].problem(fault)
    timed = any(entry.escalate_seconds for entry in approvals.entries)
    if timed != any(entry.escalate_to for entry in approvals.entries):
        yield source.problem("Escalation takes both 'escalate_to' and 'escalate_seconds'.")


def price_problems(config: Config, source: Source, unpriced: Collection[str]) -> Iterator[Problem]:
    """`unpriced` are the names of models whose calls no cap on money could count."""
    for name in unpriced if config.caps.in_money else ():
        at = source["models"][name] if name in config.models else source["caps"]
        yield at.problem(no_price(name))


def no_price(model: str) -> str:
    return (
        f"Money is capped, but the model '{model}' has no price. Under 'models: {model}:' in "
        "greenroom.yaml add 'price: {input: 2.5, output: 10}', each for a million tokens."
    )
