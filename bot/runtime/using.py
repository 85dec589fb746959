"""One tool call. A write's intent is made durable before it runs, and it never runs again."""

import json

from bot.errors import Mistake
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.project import Project
from bot.runtime.log import Log
from bot.runtime.race import to_the_end, unless
from bot.runtime.store import Store
from bot.tools.tool import Result, Tool
from bot.tools.toolbox import Toolbox

STORED_CHARACTERS = 1_000_000


async def use_tool(project: Project, store: Store, toolbox: Toolbox, log: Log, number: int) -> None:
    use = log.state.uses[number]
    arguments = json.loads(use.call.arguments)

    async def finish(result: Result) -> None:
        secrets = project.secrets
        text = (secrets.hide if result.outcome == "ok" else secrets.hide_in_error)(result.text)
        await log.report(c.FinishTool(number, result.outcome, text[:STORED_CHARACTERS]))

    async def read(tool: Tool) -> None:
        settled = log.until(lambda state: state.uses[number].end)
        if result := await unless(settled, tool.run(arguments)):
            # A read that got no answer has changed nothing: it simply failed.
            await finish(Result("error", result.text) if result.outcome == "unknown" else result)

    async def write(tool: Tool) -> None:
        if e.WriteBegan(number) not in await log.submit(c.BeginWrite(number, project.policy)):
            return
        if await store.replicated():
            await finish(await tool.run(arguments))
        else:
            await finish(Result("error", "It was not run: Redis's replicas are not keeping up."))

    try:
        tool = await toolbox.find(log.state, use)
        if tool.write and not use.call.write:
            raise Mistake(f"'{tool.name}' now needs approval. Ask for it again.")
    except Mistake as mistake:
        await finish(Result("error", str(mistake)))
    else:
        await (to_the_end(write(tool)) if use.call.write else read(tool))
