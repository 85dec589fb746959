"""One tool call. A write's intent is made durable before it runs, and it never runs again."""

import json

from bot.cancellation import to_the_end, unless
from bot.errors import RefusedError, UserError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.storage.freeze import frozen_by, policy_now
from bot.storage.saved_spaces import project_in
from bot.storage.variables import catch_up
from bot.text import start_and_end
from bot.tools.tool import Result, Tool, failure
from bot.tools.toolbox import Toolbox
from bot.worker.tool_context import MeetingToolContext

STORED_CHARACTERS = 1_000_000


async def run_tool_call(toolbox: Toolbox, context: MeetingToolContext) -> None:
    """Runs the context's tool call, and adds its result to the log."""
    project, store, log, execution = context.project, context.store, context.log, context.execution
    assert execution
    number, arguments = execution.id, json.loads(execution.call.arguments)

    async def finish(result: Result) -> None:
        secrets = project.secrets
        text = (secrets.hide if result.outcome == "ok" else secrets.hide_in_error)(result.text)
        text = start_and_end(text, STORED_CHARACTERS)
        written = {name: each and secrets.hide(each) for name, each in result.written.items()}
        end = c.FinishTool(number, result.outcome, text, result.code, result.file, written)
        await log.report(end)

    async def read(tool: Tool) -> None:
        settled = log.until(lambda state: state.executions[number].end)
        if result := await unless(settled, tool.run(arguments)):
            # A read that got no answer has changed nothing: it simply failed.
            unanswered = result.outcome == "unknown"
            await finish(failure(result.code or "timeout", result.text) if unanswered else result)

    async def change(tool: Tool) -> None:
        await catch_up(store, log)
        await log.submit(c.Pass(number))
        if (now := log.state.executions[number]).passed and not now.end:
            await finish(await tool.run(arguments))

    async def write(tool: Tool) -> None:
        await catch_up(store, log)  # for the rules
        policy = await policy_now(project, store, log.state, log.state.executions[number].call.tool)
        if e.WriteBegan(number) not in await log.submit(c.BeginWrite(number, policy)):
            return
        if not await store.replicated():
            await finish(failure("unreachable", "It was not run: Redis's replicas lag behind."))
        elif by := await frozen_by(store):  # since the intent was logged
            await finish(failure("not_allowed", f"It was not run: {by} has frozen all writes."))
        else:
            await finish(await tool.run(arguments))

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
            await to_the_end(write(tool))
        else:
            await (change if execution.sets_a_variable else read)(tool)
