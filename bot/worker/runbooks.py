"""Reads the runbooks that a meeting's alerts link to, where the config allows their addresses."""

import asyncio
from contextlib import suppress
from urllib.parse import urldefrag, urlsplit

from bot.meeting import commands as c
from bot.meeting import events as e
from bot.project import Project
from bot.storage.log import Log
from bot.text import clip
from bot.tools.built_in.web import web_fetch
from bot.tools.tool import failure

MOST_RUNBOOKS = 3  # in one meeting
SECONDS = 10
CHARACTERS = 6000


async def read_runbooks(project: Project, log: Log) -> None:
    """Reads each runbook once, those of the most severe alerts first."""
    incident = log.state.incident
    links = (link for alert in incident.firing for link in alert.links if link.kind == "runbook")
    known = {each.url for each in incident.runbooks}
    urls = [url for url in dict.fromkeys(urldefrag(x.url).url for x in links) if url not in known]
    wanted = urls[: max(MOST_RUNBOOKS - len(known), 0)]
    for read in await asyncio.gather(*(_read(project, log, url) for url in wanted)):
        await log.submit(c.NoteRunbook(read))


async def _read(project: Project, log: Log, url: str) -> e.RunbookRead:
    """Whoever sends an alert chooses its links, so public pages too need the config's consent."""
    allow = project.config.web_fetch.allow
    public = any("web_fetch" in role.all_tools for role in log.state.space.roles)
    result = failure("not_allowed", "")
    if allow or public:
        result = failure("timeout", f"It took over {SECONDS} seconds.")
        with suppress(TimeoutError):
            async with asyncio.timeout(SECONDS):
                result = await web_fetch(allow, public=public).run({"url": url})
    text = project.secrets.hide(result.text)
    if result.outcome == "ok":
        return e.RunbookRead(url, clip(text, CHARACTERS))
    if result.code == "not_allowed":
        text = f"List {urlsplit(url).hostname} under 'web_fetch: allow'."
    return e.RunbookRead(url, failure=f"The runbook was not read. {text}")
