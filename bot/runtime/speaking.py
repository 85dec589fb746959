"""One model call for an open turn: write the prompt, reserve, call, and report."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import structlog

from bot.knowledge.bases import Bases
from bot.llm.client import Models, OnText, Request
from bot.llm.endpoints import Endpoint, endpoint
from bot.llm.failures import ModelFailure
from bot.llm.tokens import TokenCounter
from bot.llm.wire import Completion
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.calls import may_use_tools
from bot.meeting.limits import SMALLEST_REPLY, estimate
from bot.meeting.prompts import WITHOUT_A_ROLE, Prompter
from bot.meeting.shapes import schema_for
from bot.meeting.state import State
from bot.meeting.values import ToolCall, Turn
from bot.project import Project
from bot.runtime.admission import Admission
from bot.runtime.bench import Bench
from bot.runtime.caps import CapReached, pots_of, priced, warnings, within_caps
from bot.runtime.log import Log
from bot.runtime.store import Store
from bot.runtime.supplies import supply
from bot.runtime.variables import catch_up
from bot.text import shorten
from bot.tools.tool import Tool, interpret
from bot.tools.toolbox import Toolbox

logger = structlog.get_logger()

T = TypeVar("T")

MOST_CALLS = 50  # that are read of one reply, if only to be refused


@dataclass(frozen=True)
class Speaker:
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

    async def speak(self, number: int) -> None:
        if prepared := await self._while_open(number, partial(self._prepare, number)):
            target, tools = prepared
            try:
                attempt = partial(self._seated, number, target, tools)
                await within_caps(attempt, target.reply_tokens, SMALLEST_REPLY)
            except CapReached as cap:
                await self.log.submit(c.RunOut(number, cap.reason, str(cap)))
        async for warning in warnings(
            self.store.redis, pots_of(self.project.config, self.log.state)
        ):
            logger.warning(warning)
            await self.log.submit(c.Remark(warning))

    async def _seated(self, number: int, target: Endpoint, tools: list[Tool], most: int) -> None:
        """A call that has to wait for room under a cap gives up its seat meanwhile."""
        async with AsyncExitStack() as stack:
            if seat := self.admission.call(target):
                await self._while_open(number, partial(stack.enter_async_context, seat))
            await catch_up(self.store, self.log)
            await self._call(number, target, tools, most)

    async def _while_open(self, number: int, work: Callable[[], Awaitable[T]]) -> T | None:
        return await self.log.unless(lambda state: number not in state.open, work)

    async def _call(self, number: int, target: Endpoint, tools: list[Tool], most: int) -> None:
        log, state = self.log, self.log.state
        if number not in state.open:
            return
        messages = self.prompter.prompt(state, state.turns[number])
        definitions = [tool.definition for tool in tools]
        counted = self.counter.prompt(messages, definitions)
        if not (cap := await self._cap(number, target, counted)):
            return
        pots = pots_of(self.project.config, state)
        price = priced(target.model, target.price, pots, state.space.limits.cost)
        reserve = c.Reserve(
            number, target.model, counted, min(cap, most), len(state.history), price
        )
        match await log.submit(reserve, pots=pots):
            case [e.Reserved() as reserved, *_]:
                call = reserved.call
            case _:
                return
        schema = schema_for(state.turns[number].purpose, state.space)
        request = Request(messages, reserved.cap, definitions, may_use_tools(state, number), schema)
        complete = partial(self.models.complete, target, request, self._streaming(number))
        try:
            if completion := await log.unless(
                lambda now: call not in now.spend.in_flight, complete
            ):
                await log.report(self._answer(reserved, completion, tools))
        except ModelFailure as failure:
            await log.report(self._failure(call, failure))

    async def _prepare(self, number: int) -> tuple[Endpoint, list[Tool]]:
        state, bench = self.log.state, Bench(self.project, self.store, self.bases, self.log, number)
        turn = state.turns[number]
        if (progress := state.open.get(number)) and progress.retry:
            await asyncio.sleep(progress.retry.not_before - time.time())
        await self.admission.enter()
        target = await self.models.ready(_endpoint(self.project, state, turn))
        if turn.clerical:
            return target, []
        tools = await self.toolbox.offer(state, turn, bench)
        await supply(bench)
        return target, tools

    async def _cap(self, number: int, target: Endpoint, counted: int) -> int | None:
        """None if the history has to be summarised first."""
        if not target.context_tokens:
            return target.reply_tokens
        state = self.log.state
        # With no bill yet to go by, the margin that guards the budget would only waste context.
        size = (
            estimate(state, target.model, counted)
            if target.model in state.spend.ratios
            else counted
        )
        free = target.context_tokens - size
        wanted = min(target.reply_tokens, target.context_tokens // 4) + target.context_tokens // 10
        must = free < SMALLEST_REPLY
        if free < wanted and (await self.log.submit(c.MakeRoom(number, must)) or must):
            return None
        return min(target.reply_tokens, free)

    def _streaming(self, number: int) -> OnText | None:
        if not (on_text := self.on_text):
            return None
        secrets = self.project.secrets
        return lambda text: on_text(number, secrets.hide(text))

    def _answer(self, reserved: e.Reserved, completion: Completion, tools: list[Tool]) -> c.Answer:
        hide = self.project.secrets.hide
        wanted = list(completion.calls.values())[:MOST_CALLS]
        calls = [interpret(tools, call.name, hide(call.arguments), call.id) for call in wanted]
        written = completion.text + "".join(call.name + call.arguments for call in wanted)
        usage = completion.usage
        return c.Answer(
            reserved.call,
            prompt=usage.prompt_tokens if usage else reserved.counted,
            output=usage.output if usage else min(self.counter.text(written), reserved.cap),
            text=_unsigned(hide(completion.text), self.log.state.turns[reserved.turn].speaker),
            cut=completion.finish_reason == "length",
            tool_calls=tuple(self._timed(call) for call, _ in calls),
            faults={index: fault for index, (_, fault) in enumerate(calls) if fault},
            counted=not usage,
        )

    def _timed(self, call: ToolCall) -> ToolCall:
        timing = self.project.policy(self.log.state, call.tool).timing
        return replace(call, timing=timing) if call.write else call

    def _failure(self, call: int, failure: ModelFailure) -> c.CallFailed:
        quoted = shorten(self.project.secrets.hide_in_error(failure.quoted), 300)
        why = " ".join(filter(None, [failure.cause, quoted and f"({quoted})", failure.cure]))
        return c.CallFailed(
            call, why, failure.refused, failure.lasting, failure.retry_after, failure.overflow
        )


def _endpoint(project: Project, state: State, turn: Turn) -> Endpoint:
    """A clerk's work goes to no provider that the meeting does not use anyway."""
    stand_in = state.start.model if state.start.unattended else ""  # as any worker may take it
    role = state.space.role(turn.speaker)
    if not role or (turn.purpose != "summary" and turn.purpose in WITHOUT_A_ROLE):
        models = [role.model for role in state.space.roles]
        return endpoint(project, "default" if "default" in models else models[0], stand_in)
    target = endpoint(project, role.model, stand_in)
    return target if role.temperature is None else replace(target, temperature=role.temperature)


def _unsigned(text: str, speaker: str) -> str:
    """Models copy the "Name:" that they see before the others' turns."""
    name = re.escape(speaker)
    return re.sub(rf"^(\*\*{name}[:：]\*\*|(\*\*{name}\*\*|{name})[:：])", "", text.strip()).strip()
