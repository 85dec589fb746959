"""Checks of the config against the templates."""

from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from bot.project.checks.schedules import schedule_problems
from bot.project.checks.spaces import unknown_space
from bot.project.checks.tools import read_only_problems, unknown_tool
from bot.project.config import Config
from bot.project.config.alerts import Route
from bot.project.config.tools import AUTO_APPROVE
from bot.spaces.files import Problem, Source
from bot.spaces.loading import TemplateLibrary
from bot.text import suggest


def config_problems(config: Config, source: Source, library: TemplateLibrary) -> Iterator[Problem]:
    """Finds names in the config that refer to nothing, and settings that can't work."""
    approvers, quorum = set(config.approvals.approvers), config.approvals.quorum
    if 0 < len(approvers) < quorum:
        message = f"This takes {quorum} different people. Unless a group is listed, list more."
        yield source["approvals"]["quorum"].problem(message, "warning")
    yield from unknown_space(config.default_space, source["default_space"], library)
    for channel, name in config.channels.items():
        yield from unknown_space(name, source["channels"][channel], library)
    for name in config.python_tools.keys() & config.mcp_servers.keys():
        message = f"An MCP server is also called '{name}'. Rename one."
        yield source["python_tools"][name].problem(message)
    for name in (name for name, server in config.mcp_servers.items() if server.auto_approve):
        at = source["mcp_servers"][name]
        key = next(key for key in AUTO_APPROVE if at[key].data)
        message = f"'{key}' approves nothing here. List the tools that only read under 'read_only'."
        yield at[key].problem(message, "warning")
    yield from read_only_problems(config, source)
    for name, entry in config.schedules.items():
        yield from schedule_problems(entry, source["schedules"][name], library)
    models = ["default", *config.models]
    for name, model_entry in config.models.items():
        at, others = source["models"][name]["fallback"], [m for m in models if m != name]
        if (fallback := model_entry.fallback) and fallback not in others:
            fix = suggest(fallback, others) if others else "Add an entry for it."
            yield at.problem(f"There is no other model '{fallback}' under 'models'. {fix}")
    readers = [(entry.image_reader, source["models"][n]) for n, entry in config.models.items()]
    for reader, at in [(config.image_reader, source), *readers]:
        if reader and reader not in models:
            message = f"There is no model '{reader}' under 'models'. {suggest(reader, models)}"
            yield at["image_reader"].problem(message)
        elif reader in config.models and config.models[reader].images is False:
            message = f"'{reader}' has 'images: false'. Name a model that can see."
            yield at["image_reader"].problem(message)
    if "image_reader" in config.models:
        message = "Here, this is taken for a model's name. Move it out of 'models'."
        yield source["models"]["image_reader"].problem(message)
    for name, base in config.knowledge_bases.items():
        for key, known in (("model", models), ("embedding_model", [*models, "local"])):
            if (model := getattr(base, key)) and model not in known:
                message = f"There is no model '{model}' under 'models'. {suggest(model, known)}"
                yield source["knowledge_bases"][name][key].problem(message)
    for name in config.caps.on_call_spaces:
        yield from unknown_space(name, source["caps"]["on_call_spaces"], library)
    routes = source["alerts"]["routes"]
    for index, route in enumerate(config.alerts.routes):
        yield from unknown_space(route.space, routes[index]["space"], library)
        yield from _route_warnings(route, routes[index], config)
        if route.watch and not config.access.bots:
            message = "No bot's posts would count. List the bot's id under 'access: bots'."
            yield routes[index]["watch"].problem(message)
    if any(route.match for route in config.alerts.webhook_routes[-1:]):
        message = "Some alerts would have no channel. End with a route that has no 'match'."
        yield routes.problem(message)


def _route_warnings(route: Route, source: Source, config: Config) -> Iterator[Problem]:
    platform = route.channel.partition(":")[0]
    for key in ("responders", "escalate_to"):
        for other in (each for each in getattr(route, key) if not each.startswith(f"{platform}:")):
            message = f"'{other}' can't be pinged in {route.channel}. Give an id of that platform."
            yield source[key].problem(message, "warning")
    before = takewhile(lambda each: each is not route, config.alerts.webhook_routes)
    if not route.watch and any(each.match.items() <= route.match.items() for each in before):
        message = "An earlier route takes all of this one's alerts. Move this one above it."
        yield source.problem(message, "warning")


def policy_problems(config: Config, source: Source, folder: Path) -> Iterator[Problem]:
    """Checks `approvals`, where a misspelt name would silently leave a weaker policy in force."""
    approvals = config.approvals
    for name in approvals.spaces:
        yield from unknown_space(name, source["spaces"][name], TemplateLibrary(folder))
    for name in approvals.tools:
        if fault := unknown_tool(name, config) or (name == "*" and "Write that at the top level."):
            yield source["tools"][name].problem(fault)
    timed = any(entry.escalate_seconds for entry in approvals.entries)
    if timed != any(entry.escalate_to for entry in approvals.entries):
        yield source.problem("Escalation takes both 'escalate_to' and 'escalate_seconds'.")
