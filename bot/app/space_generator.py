"""Has the default model write a space from one sentence. Code checks whatever it writes."""

import asyncio
import itertools
import json
import re
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from bot.app.application import App
from bot.app.permissions import Caller
from bot.app.space_preview import preview
from bot.errors import UserError
from bot.knowledge.bases import names as base_names
from bot.llm.endpoint import Endpoint
from bot.llm.failures import ModelError
from bot.llm.messages import AssistantMessage, Message, SystemMessage, UserMessage
from bot.llm.meter import Meter, metered
from bot.llm.model import Completion, ModelRequest, Usage
from bot.llm.retries import next_wait
from bot.llm.tokens import TokenCounter
from bot.meeting.prompts.reply_schemas import Number, ReplySchema, Sentences, Words, read
from bot.project.channel_spaces import NO_FILE
from bot.spaces.files import Source
from bot.spaces.raw_space import RawSpace, storable
from bot.storage import saved_spaces
from bot.storage.standalone_meter import StandaloneMeter
from bot.text import clip

ATTEMPTS = 3
WISH_CHARACTERS = 2000
LONGEST_WAIT = 10  # seconds, since a person is waiting
NAME_CHARACTERS = 40

INSTRUCTIONS = """\
You design meetings of AI experts. From the person's request, write one kind of meeting that they \
can hold again and again, on different topics. Answer with one JSON object and nothing else:

{{"name": "...", "description": "...", "mode": "...", "rounds": 2, "roles": [{{"name": "...", \
"system_prompt": "...", "boundary": "...", "tools": [], "knowledge_bases": []}}]}}

- name: one to three words, joined by hyphens.
- description: one sentence on what the meeting is for.
- mode: "panel" unless the request calls for another.
  "panel": the experts first answer on their own, and then discuss.
  "sequential": they speak in order, each building on the one before.
  "debate": two or more debaters, and then a judge as the last role.
  "moderated": a chair as the first role, and then two or more speakers.
  "council": two or more members answer a question that has one right answer, and vote.
  "role_play": exactly two roles, an instructor and then a solver, who make something.
  "assistant": exactly one role, who answers at once.
- rounds: 2, unless the request gives a number.
- roles: those that the request names, or else two to four. A role's name is a profession. Its \
system_prompt is two or three sentences that begin with "You", on what it knows and looks for. Its \
boundary is one line on what it leaves to the others.
- tools: none, unless the request needs one of these: {tools}.
- knowledge_bases: none, unless the request needs one of these: {bases}.

Write the texts in the language of the request."""
UNREADABLE = "The reply was not one JSON object with a name and roles."
AGAIN = "That can't be used. {problems} Write the whole JSON object again, with that fixed."
BUILT_IN_TOOLS = {"code_executor": "runs Python", "web_fetch": "reads a web page"}


def _identifier(value: Any) -> str:
    return "-".join(re.findall(r"[^\W_]+", str(value or "").lower()))[:NAME_CHARACTERS].strip("-")


class DraftedRole(ReplySchema):
    """A role, as the model is asked to write it."""

    name: Words
    system_prompt: Annotated[Words, Field(validation_alias=AliasChoices("system_prompt", "prompt"))]
    boundary: Words = ""
    tools: Sentences = []  # noqa: RUF012
    knowledge_bases: Sentences = []  # noqa: RUF012


class DraftedSpace(ReplySchema):
    """The few keys that a model may write. Any other that it sends is ignored."""

    name: Annotated[str, BeforeValidator(_identifier)]
    description: Words = ""
    mode: Annotated[str, BeforeValidator(lambda mode: _identifier(mode).replace("-", "_"))] = ""
    rounds: Number = None
    roles: list[DraftedRole]


def checked_wish(app: App, wish: str) -> str:
    """The sentence without secrets. Raises `UserError` if it is empty or too long."""
    if not wish.strip():
        raise UserError(
            "Say who should meet, and for what, as in 'space new a security review with an appsec "
            "engineer and a privacy lawyer'."
        )
    if len(wish) > WISH_CHARACTERS:
        raise UserError(f"Describe the space in up to {WISH_CHARACTERS:,} characters.")
    return app.project.secrets.hide(wish.strip())


async def write(app: App, caller: Caller, wish: str) -> RawSpace:
    """A space that passes `check` here and has a free name. The caller pays for each attempt."""
    project, place = app.project, caller.place
    meter = StandaloneMeter(project, app.store, place, caller.person, "drafting")
    messages: list[Message] = [SystemMessage(await _instructions(app, caller))]
    messages.append(UserMessage(checked_wish(app, wish)))
    for _ in range(ATTEMPTS):
        reply = await _ask(app, meter, messages)
        problems = [UNREADABLE]
        if reply.stop == "cap":
            problems = ["The reply was cut off at the model's 'reply_tokens'."]
        if drafted := read(DraftedSpace, reply.text):
            written = await _written(app, caller, drafted)
            if (checked := preview(project, place, written)).space:
                return written
            problems = checked.problems
        why = clip(" ".join(problems), 600)
        said = project.secrets.hide(clip(reply.text, 8000)).strip() or "(nothing)"
        messages += [AssistantMessage(said), UserMessage(AGAIN.format(problems=why))]
    raise UserError(
        f"The model wrote no valid space in {ATTEMPTS} tries. {why} Name the roles more plainly, "
        "or give a space's file."
    )


async def _instructions(app: App, caller: Caller) -> str:
    """They name only the tools and the knowledge bases that the channel may use."""
    config, limits = app.project.config, app.project.channel_spaces(caller.place).limits
    tools = dict(BUILT_IN_TOOLS)
    for name, source in config.sources.items():
        tools[f"{name}.*"] = f"all the tools of {name}"
        tools |= {f"{name}.{each.tool}": "reads" for each in source.read_only}
    allowed = (f"{name} ({what})" for name, what in tools.items() if not limits.tool_fault(name))
    bases = filter(limits.allows_base, await base_names(app.project, app.store.redis))
    return INSTRUCTIONS.format(tools=", ".join(allowed), bases=", ".join(bases) or "there are none")


async def _written(app: App, caller: Caller, drafted: DraftedSpace) -> RawSpace:
    written = {key: value for key, value in drafted.model_dump(exclude={"rounds"}).items() if value}
    written["roles"] = [
        {key: value for key, value in role if value or key in ("name", "system_prompt")}
        for role in drafted.roles
    ]
    if drafted.rounds and drafted.mode not in ("assistant", "role_play"):
        written["limits"] = {"rounds": drafted.rounds}
    for number in itertools.count(1) if drafted.name else ():
        written["name"] = name = drafted.name + (f"-{number}" if number > 1 else "")
        earlier = await saved_spaces.versions(app.store, caller.place.channel_id, name)
        if not (earlier or app.project.spaces.has(name)):
            break
    return dict(storable(Source(NO_FILE, written), app.project.secrets.hide).data)


async def _ask(app: App, meter: Meter, messages: list[Message]) -> Completion:
    """One reply from the default model or, if that keeps failing, from its fallback."""
    for endpoint in app.project.endpoints.with_fallbacks("default"):
        for earlier in itertools.count():
            try:
                return await _call(app, meter, endpoint, messages)
            except ModelError as error:
                why = f"{error.summary(app.project.secrets)} {error.cure}"
                wait = next_wait(
                    error.kind,
                    earlier=earlier,
                    refused=error.refused,
                    retry_after=error.retry_after,
                )
                if wait is None or wait > LONGEST_WAIT or earlier + 1 == ATTEMPTS:
                    break
                await asyncio.sleep(wait)
    raise UserError(why)


async def _call(app: App, meter: Meter, endpoint: Endpoint, messages: list[Message]) -> Completion:
    schema = DraftedSpace.model_json_schema(mode="serialization")
    request = ModelRequest(messages=messages, cap=endpoint.reply_tokens, schema=schema)
    ready = await app.models.ready(endpoint)

    async def attempt() -> tuple[Completion, Usage | None, str]:
        completion = await app.models.complete(ready, request)
        return completion, completion.usage, completion.reasoning + completion.text

    counted = [*messages, UserMessage(json.dumps(schema))] if endpoint.json_schema else messages
    prompt = await asyncio.to_thread(TokenCounter().prompt, counted)
    reply = await metered(attempt, meter=meter, endpoint=endpoint, prompt=prompt, cap=request.cap)
    if failure := reply.failure(endpoint.model):
        raise UserError(failure)
    return reply
