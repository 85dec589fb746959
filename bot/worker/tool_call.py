"""One tool call. A write's intent is made durable before it runs, and it never runs again."""

import json

from bot.errors import Mistake, Refused
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.runtime.bench import Bench
from bot.runtime.freezing import frozen_by, policy_now
from bot.runtime.race import to_the_end, unless
from bot.runtime.variables import catch_up
from bot.text import clip
from bot.tools.tool import Result, Tool, failure
from bot.tools.toolbox import Toolbox

STORED_CHARACTERS = 1_000_000


async def use_tool(toolbox: Toolbox, bench: Bench) -> None:
    project, store, log, use = bench.project, bench.store, bench.log, bench.use
    assert use
    number, arguments = use.id, json.loads(use.call.arguments)

    async def finish(result: Result) -> None:
        secrets = project.secrets
        text = (secrets.hide if result.outcome == "ok" else secrets.hide_in_error)(result.text)
        text = clip(text, STORED_CHARACTERS)
        await log.report(c.FinishTool(number, result.outcome, text, result.code, result.file))

    async def read(tool: Tool) -> None:
        settled = log.until(lambda state: state.uses[number].end)
        if result := await unless(settled, tool.run(arguments)):
            # A read that got no answer has changed nothing: it simply failed.
            unanswered = result.outcome == "unknown"
            await finish(failure(result.code or "timeout", result.text) if unanswered else result)

    async def change(tool: Tool) -> None:
        await catch_up(store, log)
        await log.submit(c.Pass(number))
        if (now := log.state.uses[number]).passed and not now.end:
            await finish(await tool.run(arguments))

    async def write(tool: Tool) -> None:
        await catch_up(store, log)  # for the rules
        policy = await policy_now(project, store, log.state, number)
        if e.WriteBegan(number) not in await log.submit(c.BeginWrite(number, policy)):
            return
        if not await store.replicated():
            await finish(failure("unreachable", "It was not run: Redis's replicas lag behind."))
        elif by := await frozen_by(store):  # since the intent was logged
            await finish(failure("not_allowed", f"It was not run: {by} has frozen all writes."))
        else:
            await finish(await tool.run(arguments))

    try:
        tool = await toolbox.find(log.state, use, bench)
        if tool.write and not use.call.write:
            raise Refused(f"'{tool.name}' now needs approval. Ask for it again.")
    except Mistake as why:
        await finish(
            failure("not_allowed" if isinstance(why, Refused) else "unreachable", str(why))
        )
    else:
        if use.call.write:
            await to_the_end(write(tool))
        else:
            await (change if use.sets_a_variable else read)(tool)
