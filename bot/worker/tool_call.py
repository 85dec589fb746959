"""One tool call. A write's intent is made durable before it runs, and it never runs again."""

import asyncio
import json
from dataclasses import replace

from redis.exceptions import RedisError

from bot import tracing
from bot.cancellation import to_the_end, unless
from bot.errors import RefusedError, UserError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.values import Elicitation, ToolCall
from bot.storage import files, replication
from bot.storage.freeze import frozen_by, policy_now
from bot.storage.log import Log
from bot.storage.redis_errors import diagnosis
from bot.storage.saved_spaces import project_in
from bot.storage.store import Store
from bot.storage.variables import catch_up
from bot.text import clip, start_and_end
from bot.tools.tool import Dialog, File, Result, Tool, failure
from bot.tools.toolbox import Toolbox
from bot.worker.tool_context import MeetingToolContext

STORED_CHARACTERS = 1_000_000


async def run_tool_call(toolbox: Toolbox, context: MeetingToolContext) -> None:
    """Runs the context's tool call, and adds its result to the log."""
    project, store, log, execution = context.project, context.store, context.log, context.execution
    assert execution
    number, arguments = execution.id, json.loads(execution.call.arguments)
    answers, leaving = execution.answers_to_send, asyncio.Event()

    async def finish(result: Result) -> None:
        secrets = project.secrets
        if result.questions:
            return await log.report(c.AskForServer(number, tuple(map(masked, result.questions))))
        text = (secrets.hide if result.outcome == "ok" else secrets.hide_in_error)(result.text)
        text = start_and_end(text, STORED_CHARACTERS)
        written = {name: each and secrets.hide(each) for name, each in result.written.items()}
        end = c.FinishTool(number, result.outcome, text, result.code, result.file, written)
        await log.report(await _with_files(context, end, result.files))

    def masked(question: Elicitation) -> Elicitation:
        return replace(question, message=clip(project.secrets.hide(question.message), 4000))

    async def ask(question: Elicitation) -> e.InputGiven | None:
        await log.report(c.AskForServer(number, (masked(question),), is_held=True))
        answered = log.until(lambda state: not state.executions[number].awaits_input)
        await unless(leaving.wait(), answered)
        inputs = log.state.executions[number].inputs
        return inputs[-1].given if inputs else None

    async def run(tool: Tool) -> Result:
        with tracing.span("execute_tool", tool.name, "INTERNAL") as record:
            if tool.run_asking:
                result = await tool.run_asking(arguments, Dialog(ask, answers))
            else:
                result = await tool.run(arguments)
            if record:
                record(_attributes(log.state.executions[number].public.call, result))
        return result

    async def read(tool: Tool) -> None:
        settled = log.until(lambda state: state.executions[number].end)
        if result := await unless(settled, run(tool)):
            # A read that got no answer has changed nothing: it simply failed.
            unanswered = result.outcome == "unknown"
            await finish(failure(result.code or "timeout", result.text) if unanswered else result)

    async def change(tool: Tool) -> None:
        await catch_up(store, log)
        await log.submit(c.AllowVariableChange(number))
        if (now := log.state.executions[number]).passed and not now.end:
            await finish(await run(tool))

    async def write(tool: Tool) -> None:
        await catch_up(store, log)  # for the rules
        policy = await policy_now(project, store, log.state, log.state.executions[number].call.tool)
        if e.WriteBegan(number) not in await log.submit(c.BeginWrite(number, policy)):
            return
        await finish(await _why_not_run(store, log) or await run(tool))

    try:
        spaces = (await project_in(project, store, log.state.place)).spaces
        tool = await toolbox.find(log.state, execution, context, spaces)
        if not execution.call.write and tool.writes(arguments):
            raise RefusedError(f"'{tool.name}' now needs approval. Ask for it again.")
    except UserError as why:
        refused = isinstance(why, RefusedError)
        await finish(failure("not_allowed" if refused else "unreachable", str(why)))
    else:
        if execution.call.write:
            await to_the_end(write(tool), on_cancel=leaving.set)
        else:
            await (change if execution.sets_a_variable else read)(tool)


def _attributes(call: ToolCall, result: Result) -> tracing.Attributes:
    return {
        "gen_ai.tool.name": call.tool,
        "gen_ai.tool.type": "function",
        "gen_ai.tool.call.id": call.reference or None,
        "gen_ai.tool.call.arguments": tracing.text(lambda: call.arguments),
        "gen_ai.tool.call.result": tracing.text(lambda: start_and_end(result.text, 8000)),
        "greenroom.tool.write": call.write,
        "error.type": result.code,
    }


async def _why_not_run(store: Store, log: Log) -> Result | None:
    """The last checks of a write whose intent is logged. If one fails, it is known not to run."""
    if why := await replication.confirm(store, log):
        return failure("unreachable", f"It was not run: {why}")
    try:
        by = await frozen_by(store)
    except RedisError as error:
        return failure("unreachable", f"It was not run: {diagnosis(error).cause}")
    return failure("not_allowed", f"It was not run: {by} has frozen all writes.") if by else None


async def _with_files(
    context: MeetingToolContext, end: c.FinishTool, returned: tuple[File, ...]
) -> c.FinishTool:
    """Stores a call's files, and names them in its result."""
    log = context.log
    stored = {files.made_name(end.use, n, file.name): file for n, file in enumerate(returned)}
    for name, file in stored.items():
        await files.keep(context.store, log.id, name, file.content)
    images = (f"{log.id}/{name}" for name, file in stored.items() if file.is_for_models)
    return replace(end, files=tuple(stored), images=tuple(images))
