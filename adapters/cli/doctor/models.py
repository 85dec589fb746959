"""Whether each model can be called. Where the server's list of models shows that, it is free."""

from collections.abc import AsyncIterator, Awaitable, Callable
from importlib.util import find_spec

import openai

from adapters.cli.doctor.tools import named_tools
from adapters.findings import Check, Finding
from adapters.terminal.keyboard import whoever_runs_this
from bot.config.models import ModelEntry
from bot.errors import Mistake, Refused
from bot.llm.client import Models, Request
from bot.llm.embeddings import Embedder
from bot.llm.endpoints import Endpoint, endpoint, endpoint_of
from bot.llm.failures import ADDRESS, ModelFailure, explain
from bot.llm.wire import Usage
from bot.meeting.values import TERMINAL, Place
from bot.project import Project
from bot.runtime.store import open_store
from bot.runtime.tabs import Tab
from bot.text import shorten

GREETING = Request([{"role": "user", "content": "Say OK."}], cap=16)
PROMPT_TOKENS = 100  # with room for what a server puts around it

IMAGES = "Image model"
TRY_A_PICTURE = """To pay for one: greenroom tools try image_generator '{"prompt": "A dot"}'"""


def checks(project: Project, can_count: bool) -> list[Check]:
    return [
        *(
            Check(check, _findings(project, name, check, can_count), ADDRESS)
            for name in dict.fromkeys(["default", *project.config.models])
            for check in [f"Model {name}"]
        ),
        Check(IMAGES, _image_findings(project), ADDRESS),
    ]


async def _findings(
    project: Project, name: str, check: str, can_count: bool
) -> AsyncIterator[Finding]:
    try:
        target = endpoint(project, name)
    except Mistake as mistake:
        if name in project.config.models or not project.config.models:
            raise
        yield Finding(check, "warning", "Only roles that name a model can speak.", str(mistake))
        return
    embedders = [base.embedding_model for base in project.config.knowledge_bases.values()]
    try:
        if target.is_local:
            yield _local(check, target)
        elif await _is_listed(target):
            yield Finding(check, "ok", f"The server lists '{target.model}'. Nothing was spent.")
        elif can_count:
            tokens = await _call(project, target, _embed if name in embedders else _greet)
            yield Finding(check, "ok", f"'{target.model}' answered, for {tokens} tokens.")
        else:
            raise Refused("Mend Redis, where the call is counted.")
    except Refused as why:
        yield Finding(
            check, "warning", f"Only a call can show that '{target.model}' works.", str(why)
        )
    except ModelFailure as failure:
        yield _failed(project, check, failure)


async def _image_findings(project: Project) -> AsyncIterator[Finding]:
    """No picture is made, as one costs what a whole meeting may."""
    config = project.config
    if "image_generator" not in {*config.model_fields_set, *dict(named_tools(project))}:
        return
    images = config.image_generator
    server = images.model_dump(include={"base_url", "api_key_env"}, exclude_unset=True)
    target = endpoint_of(project, ModelEntry(name=images.model, **server))
    try:
        if await _is_listed(target):
            yield Finding(IMAGES, "ok", f"The server lists '{target.model}'. Nothing was spent.")
        else:
            found = f"Only a picture can show that '{target.model}' works."
            yield Finding(IMAGES, "warning", found, TRY_A_PICTURE)
    except ModelFailure as failure:
        yield _failed(project, IMAGES, failure)


def _failed(project: Project, check: str, failure: ModelFailure) -> Finding:
    quoted = shorten(project.secrets.hide_in_error(failure.quoted), 300)
    return Finding(check, "failed", failure.cause + f" ({quoted})" * bool(quoted), failure.cure)


def _local(check: str, target: Endpoint) -> Finding:
    if find_spec("xllamacpp"):
        return Finding(check, "ok", f"'{target.model}' is served from here, once it is downloaded.")
    fix = "In Greenroom's folder, run 'pip install \".[local]\"'."
    return Finding(check, "failed", "The local model needs the extra 'local'.", fix)


async def _is_listed(target: Endpoint) -> bool:
    """Some servers show their list to anyone, and then it says nothing about the key."""
    key = target.key or "none"
    async with openai.AsyncOpenAI(base_url=target.base_url, api_key=key, max_retries=0) as client:
        try:
            listed = target.model in await _names(client)
        except (openai.APIConnectionError, openai.AuthenticationError) as error:
            raise explain(error, target) from None
        if not (listed and target.key):
            return listed
        try:
            return not await _names(client.with_options(api_key="none"))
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
    project: Project, target: Endpoint, ask: Callable[[Endpoint], Awaitable[Usage | None]]
) -> int:
    """Returns the tokens that it was charged."""
    async with open_store(project) as store:
        tab = Tab(project, store, Place(TERMINAL), whoever_runs_this(), "doctor")
        call = await tab.reserve(target.model, target.price, PROMPT_TOKENS, GREETING.cap)
        try:
            usage = await ask(target)
        except BaseException as error:
            refused = isinstance(error, ModelFailure) and error.refused
            await (tab.settle(call) if refused else tab.lose(call))
            raise
        await (tab.settle(call, usage.prompt_tokens, usage.output) if usage else tab.lose(call))
        return tab.tokens


async def _greet(target: Endpoint) -> Usage | None:
    models = Models()
    try:
        return (await models.complete(target, GREETING)).usage
    finally:
        await models.close()


async def _embed(target: Endpoint) -> Usage | None:
    embedder = Embedder(target)
    try:
        return (await embedder.embed(["OK"]))[1]
    finally:
        await embedder.close()
