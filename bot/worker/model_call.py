"""One model call for an open turn: write the prompt, reserve, call, and report."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TypeVar

import structlog

from bot import clock
from bot.knowledge.bases import Bases
from bot.llm.client import Models
from bot.llm.endpoint import Endpoint
from bot.llm.failures import NO_TOOLS_CURE, ModelError
from bot.llm.model import Completion, ModelRequest, OnText
from bot.llm.silent_truncation import TruncationDetector
from bot.llm.tokens import TokenCounter
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.budget.limits import SMALLEST_REPLY, estimate
from bot.meeting.incident.reports import has_report
from bot.meeting.model_calls import may_use_tools
from bot.meeting.modes import mode_of
from bot.meeting.prompts.history import WITHOUT_A_ROLE, Prompter, no_more_tools, with_instructions
from bot.meeting.prompts.reply_schemas import schema_for
from bot.meeting.state import State
from bot.meeting.values import SANDBOX_TOOLS, Turn
from bot.project import Project
from bot.storage.caps import CapReachedError, caps_of, priced, warnings, within_caps
from bot.storage.log import Log
from bot.storage.store import Store
from bot.storage.variables import catch_up
from bot.tools.tool import Tool
from bot.tools.toolbox import Toolbox
from bot.worker import reply_cap
from bot.worker.admission import Admission
from bot.worker.images import MeetingImages
from bot.worker.replies import ReplyReader
from bot.worker.retrieval import add_context, recall_minutes
from bot.worker.runbooks import read_runbooks
from bot.worker.tool_context import MeetingToolContext

logger = structlog.get_logger()

T = TypeVar("T")

TRUNCATED = (
    "The server of the model '{}' is dropping the start of this meeting, as its context is too "
    "small. Set the model's 'context_tokens' in greenroom.yaml to the server's real size, so that "
    "older turns are summarised, or raise that size (in Ollama: OLLAMA_CONTEXT_LENGTH)."
)


@dataclass(frozen=True)
class _Call:
    """What is decided before the prompt is written."""

    turn: int
    endpoint: Endpoint
    fallback: Endpoint | None
    tools: list[Tool]
    least: int  # the smallest cap that is of use to the reply
    images: int  # how many of the meeting's images were made ready


@dataclass(frozen=True)
class ModelCaller:
    """Makes the model calls of one meeting."""

    project: Project
    store: Store
    models: Models
    toolbox: Toolbox
    bases: Bases
    log: Log
    admission: Admission
    on_text: Callable[[int, str], None] | None
    counter: TokenCounter = field(default_factory=TokenCounter)
    prompter: Prompter = field(default_factory=Prompter)

    async def call_for(self, turn: int) -> None:
        """Makes the turn's next call, and adds what came of it to the log."""
        if call := await self._while_open(turn, partial(self._prepare, turn)):
            try:
                attempt = partial(self._when_admitted, call)
                await within_caps(attempt, call.endpoint.reply_tokens, call.least)
            except CapReachedError as cap:
                await self.log.submit(c.CapReached(turn, cap.reason, str(cap)))
        accounts = caps_of(self.project.config, self.log.state)
        async for warning in warnings(self.store.redis, accounts):
            await self._remark(warning)

    async def _prepare(self, number: int) -> _Call | None:
        state = self.log.state
        context = MeetingToolContext(self.project, self.store, self.bases, self.log, number)
        turn, progress = state.turns[number], state.turns.open[number]
        if progress.retry:
            await asyncio.sleep(progress.retry.not_before - clock.now())
        await self.admission.enter()
        endpoint, fallback = _endpoints(self.project, self.log.state, turn)
        endpoint, tools = await self.models.ready(endpoint), []
        await recall_minutes(context)
        if not turn.is_structured:
            tools = await self.toolbox.offer(state, number, context) if endpoint.calls_tools else []
            if _can_go_without(tools) and _no_tools(endpoint) in state.history.items:
                tools = []
            await read_runbooks(self.project, self.log)
            await add_context(context)
        images = len(self.log.state.inbox.images)
        await self._images.prepare(context, endpoint)
        least = max(SMALLEST_REPLY, min(progress.least, endpoint.reply_tokens))
        return _Call(number, endpoint, fallback, tools, least, images)

    async def _when_admitted(self, call: _Call, most: int) -> None:
        """A call that has to wait for room under a cap lets others use the model meanwhile."""
        async with AsyncExitStack() as stack:
            if slot := self.admission.call(call.endpoint):
                await self._while_open(call.turn, partial(stack.enter_async_context, slot))
            await catch_up(self.store, self.log)
            is_open = call.turn in self.log.state.turns.open
            # If an image has come meanwhile, the driver begins this step again.
            is_ready = is_open and call.images == len(self.log.state.inbox.images)
            if is_ready and (reserved := await self._reserve(call, most)):
                await self._send(call, *reserved)

    async def _reserve(self, call: _Call, most: int) -> tuple[e.Reserved, ModelRequest] | None:
        """None if the history has to be summarised first, or the meeting has moved on."""
        state, endpoint = self.log.state, call.endpoint
        request = self._request(call)
        counted = self.counter.prompt(request.messages, request.tools)
        free = reply_cap.free_context(state, endpoint, counted)
        if reply_cap.is_crowded(endpoint, free) or free < call.least:
            must = free < call.least
            if await self.log.submit(c.ShortenHistory(call.turn, must)) or must:
                return None
        accounts = caps_of(self.project.config, state)
        prompt = estimate(state, endpoint.model, counted)
        limit = state.space.limits.cost
        price = priced(endpoint.model, endpoint.price, accounts, prompt=prompt, limit=limit)
        wanted = await reply_cap.wanted(
            self.store.redis, state, endpoint, accounts=accounts, prompt=prompt, price=price
        )
        cap = min(max(wanted, call.least), free, most)
        # Several calls with a lowered cap could all be cut off, and use the budget up.
        alone = wanted < endpoint.reply_tokens and reply_cap.is_untried(state, endpoint)
        size = len(state.history.items)
        reserve = c.Reserve(call.turn, endpoint.model, counted, cap, size, price, call.least, alone)
        match await self.log.submit(reserve, accounts=accounts):
            case [e.Reserved() as reserved, *_]:
                return reserved, replace(request, cap=reserved.cap)
        return None

    def _request(self, call: _Call) -> ModelRequest:
        state, tools = self.log.state, [tool.definition for tool in call.tools if tool.is_listed]
        turn, allowed = state.turns[call.turn], may_use_tools(state, call.turn)
        messages = self.prompter.prompt(state, turn)
        if notes := {
            t.name.partition(".")[0]: t.instructions for t in call.tools if t.instructions
        }:
            messages = with_instructions(messages, state, notes)
        if call.images:
            messages = self._images.fill_in(messages, state, call.endpoint)
        if tools and not allowed and state.turns.open[call.turn].failures:
            # Some servers accept the parameter that forbids calls, and ignore it.
            messages, tools = [*messages, no_more_tools(state)], []
        is_prose = turn.purpose == "minutes" and mode_of(state.space).has_deliverable
        schema = schema_for(turn.purpose, state.space, as_report=has_report(state))
        return ModelRequest(
            messages=messages,
            cap=call.endpoint.reply_tokens,
            least=call.least,
            tools=tools,
            may_use_tools=allowed,
            schema=None if is_prose else schema,
        )

    async def _send(self, call: _Call, reserved: e.Reserved, request: ModelRequest) -> None:
        complete = partial(self.models.complete, call.endpoint, request, self._streaming(call.turn))
        try:
            completion = await self.log.unless(
                lambda state: reserved.call not in state.spend.in_flight, complete
            )
        except ModelError as failure:
            if failure.cure == NO_TOOLS_CURE and _can_go_without(call.tools):
                await self.log.submit(c.Warn(_no_tools(call.endpoint).text))
                failure = replace(failure, kind="bad_reply")  # so it is tried again
            return await self.log.report(self._failed(call, reserved, failure))
        if completion:
            reader = ReplyReader(self.project, self.log.state, self.counter, call.endpoint)
            await self.log.report(reader.answer(reserved, completion, call.tools))
            await self._warn(call, request, completion)

    async def _warn(self, call: _Call, request: ModelRequest, completion: Completion) -> None:
        for warning in completion.warnings:
            await self._remark(warning)
        turn, usage = self.log.state.turns[call.turn], completion.usage
        # Our own server refuses a prompt that is too long, and an image's tokens are only a guess.
        if usage and not (call.endpoint.is_local or (call.images and call.endpoint.sees_images)):
            reader = f"{call.endpoint.model} {turn.purpose if turn.is_structured else turn.speaker}"
            if self._truncation.was_truncated(reader, request, usage.prompt):
                await self.log.submit(c.Warn(TRUNCATED.format(call.endpoint.model)))

    def _failed(self, call: _Call, reserved: e.Reserved, failure: ModelError) -> c.CallFailed:
        summary, fallback = failure.summary(self.project.secrets), call.fallback
        return c.CallFailed(
            reserved.call,
            f"{summary} {failure.cure}",
            failure.refused,
            failure.kind,
            failure.retry_after,
            e.FellBack(call.endpoint.entry, fallback.model, summary) if fallback else None,
        )

    def _streaming(self, turn: int) -> OnText | None:
        if not (on_text := self.on_text):
            return None
        secrets = self.project.secrets
        return lambda text: on_text(turn, secrets.hide(text))

    async def _remark(self, warning: str) -> None:
        logger.warning(warning)
        await self.log.submit(c.AddRemark(warning))

    async def _while_open(self, turn: int, work: Callable[[], Awaitable[T]]) -> T | None:
        return await self.log.unless(lambda state: turn not in state.turns.open, work)

    @cached_property
    def _images(self) -> MeetingImages:
        return MeetingImages(self.models)

    @cached_property
    def _truncation(self) -> TruncationDetector:
        return TruncationDetector(self.counter)


def _can_go_without(tools: list[Tool]) -> bool:
    return bool(tools) and all(tool.name in SANDBOX_TOOLS for tool in tools)


def _no_tools(endpoint: Endpoint) -> e.Warned:
    return e.Warned(f"The model '{endpoint.model}' takes no tools, so no code runs here.")


def _endpoints(project: Project, state: State, turn: Turn) -> tuple[Endpoint, Endpoint | None]:
    """The model for a turn, and the one that takes over if it is down.

    A turn with no role, such as the minutes, uses a model that the meeting uses anyway.
    """
    role = state.space.role(turn.speaker)
    if role and (turn.purpose == "summary" or turn.purpose not in WITHOUT_A_ROLE):
        name, temperature = role.model, role.temperature
    else:
        names = [role.model for role in state.space.roles]
        name, temperature = "default" if "default" in names else names[0], None
    override = state.start.model if state.start.unattended else ""  # as any worker may take it
    chain = list(project.endpoints.with_fallbacks(name, override))
    if state.start.experiment:  # its results would be another model's
        chain = chain[:1]
    available = [each for each in chain if each.entry not in state.running.models_down]
    endpoint, *rest = available or chain[-1:]
    if temperature is not None:
        endpoint = replace(endpoint, temperature=temperature)
    return endpoint, next(iter(rest), None)
