"""Whether each model can be called, and whether it can use tools if its roles have any."""

from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec

import openai

from bot.app.doctor.findings import Check, Finding
from bot.app.doctor.tools import named_tools
from bot.errors import RefusedError, UserError
from bot.llm.client import Models
from bot.llm.connections import openai_client
from bot.llm.dialect import first_guess
from bot.llm.endpoint import Endpoint
from bot.llm.failures import ADDRESS, ModelError, explain
from bot.llm.local import LOCAL_MODELS
from bot.llm.meter import metered
from bot.llm.probe import Probe
from bot.meeting.values import HERE, SANDBOX_TOOLS, Person
from bot.project import Project
from bot.storage.standalone_meter import StandaloneMeter
from bot.storage.store import open_store

IMAGES = "Image model"
TRY_A_PICTURE = """To pay for one: greenroom tools try image_generator '{"prompt": "A dot"}'"""
IF_SILENT = f"{ADDRESS} If the model is only slow, raise --timeout."


def checks(project: Project, payer: Person | None) -> list[Check]:
    """One check for each model. Without a `payer` to charge, no model is called."""
    with_tools = _models_with_tools(project)
    listed = []
    for name in dict.fromkeys(["default", *project.config.models]):
        check, has_tools = f"Model {name}", name in with_tools
        findings = _findings(project, name, check, payer=payer, has_tools=has_tools)
        listed.append(Check(check, findings, IF_SILENT, is_slow=has_tools))
    return [*listed, Check(IMAGES, _image_findings(project), ADDRESS)]


def _models_with_tools(project: Project) -> set[str]:
    """The entries that roles with tools use, and their fallbacks."""
    config, index, names = project.config, project.templates.current().spaces, set[str]()
    for space in project.spaces.names:
        with suppress(UserError):  # reported among the files
            is_own = index.find(space).path in index.own_files
            unneeded = {*(() if config.sources else ["*"]), *(() if is_own else SANDBOX_TOOLS)}
            for role in project.spaces.get(space).roles:
                if set(role.all_tools) - unneeded:
                    names.add(role.model)
    for name in list(names):
        with suppress(UserError):  # reported for that model
            names.update(each.entry for each in project.endpoints.with_fallbacks(name))
    return names


async def _findings(
    project: Project, name: str, check: str, *, payer: Person | None, has_tools: bool
) -> AsyncIterator[Finding]:
    try:
        target = project.endpoints.named(name)
    except UserError as error:
        if name in project.config.models or not project.config.models:
            raise
        yield Finding(check, "warning", "Only roles that name a model can speak.", str(error))
        return
    try:
        if target.is_local and (finding := _without_starting(check, target, has_tools)):
            yield finding
        elif not target.is_local and await _is_listed(target) and not has_tools:
            yield Finding(check, "ok", f"The server lists '{target.model}'. Nothing was spent.")
        elif payer:
            for finding in await _call(project, check, target, payer=payer, has_tools=has_tools):
                yield finding
        else:
            raise RefusedError("Fix Redis, where the call is counted.")
    except RefusedError as why:
        found = f"Only a call can show that '{target.model}' works."
        yield Finding(check, "warning", found, str(why))
    except ModelError as failure:
        yield Finding(check, "failed", failure.summary(project.secrets), failure.cure)


async def _image_findings(project: Project) -> AsyncIterator[Finding]:
    """Checks the image model without making a picture, which can cost as much as a meeting."""
    if "image_generator" not in {*project.config.model_fields_set, *dict(named_tools(project))}:
        return
    target = project.endpoints.of("image_generator", project.endpoints.image_entry)
    try:
        if await _is_listed(target):
            yield Finding(IMAGES, "ok", f"The server lists '{target.model}'. Nothing was spent.")
        else:
            found = f"Only a picture can show that '{target.model}' works."
            yield Finding(IMAGES, "warning", found, TRY_A_PICTURE)
    except ModelError as failure:
        yield Finding(IMAGES, "failed", failure.summary(project.secrets), failure.cure)


def _without_starting(check: str, target: Endpoint, has_tools: bool) -> Finding | None:
    """None if the local model is to be started and called. It is never downloaded for that."""
    if not find_spec("xllamacpp"):
        fix = "In Greenroom's folder, run 'pip install \".[local]\"'."
        return Finding(check, "failed", "The local model needs the extra 'local'.", fix)
    from bot.llm.local.cache import cache_path

    model = LOCAL_MODELS[target.model]
    if has_tools and not model.calls_tools:
        found = f"'{target.model}' is too small to call the tools that its roles have."
        return Finding(check, "failed", found, "Set the model's name to 'local:3b'.")
    if has_tools and cache_path(model).exists():
        return None
    return Finding(check, "ok", f"'{target.model}' is served from here, once it is downloaded.")


async def _is_listed(target: Endpoint) -> bool:
    """Whether the server lists the model, and only to a valid key. A public list proves nothing."""
    if first_guess(target).api == "messages":
        return False
    async with openai_client(target) as client:
        try:
            listed = target.model in await _names(client)
        except (openai.APIConnectionError, openai.AuthenticationError) as error:
            raise explain(error, target) from None
        if not (listed and target.key):
            return listed
        try:
            return not await _names(client.with_options(api_key="none", set_default_headers={}))
        except openai.APIError:
            return True


async def _names(client: openai.AsyncOpenAI) -> list[object]:
    """Nothing, if the server keeps no list, or shows it only to other kinds of key."""
    try:
        answer = await client.get("/models", cast_to=object)
    except openai.APIStatusError as error:
        if isinstance(error, openai.AuthenticationError):
            raise
        return []
    match answer:
        case {"data": list(models)}:
            return [model.get("id") for model in models]
    return []


async def _call(
    project: Project, check: str, target: Endpoint, *, payer: Person, has_tools: bool
) -> list[Finding]:
    models, found = Models(), f"'{target.model}' answered"
    bases = project.config.knowledge_bases.values()
    async with open_store(project, read_only=True) as store:
        meter = StandaloneMeter(project, store, HERE, payer, "doctor")
        probe = Probe(models, target, meter)
        try:
            if has_tools:
                await probe.use_a_tool()
                found = f"'{target.model}' used a tool with 'api: {models.dialect(target).api}'"
            elif any(base.embedding_model == target.entry for base in bases):
                attempt = partial((await models.embedder(target)).attempt, ["OK"])
                await metered(attempt, meter=meter, endpoint=target, prompt=10, cap=0)
            else:
                await probe.greet()
        finally:
            await models.close()
    fix = "Remove that setting from its entry in greenroom.yaml."
    warnings = [Finding(check, "warning", warning, fix) for warning in probe.warnings]
    return [Finding(check, "ok", f"{found}, for {meter.tokens:,} tokens."), *warnings]
