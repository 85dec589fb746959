"""A meeting's `--json` lines as server-sent events.

An event's id is the number of its line, so any process can go on from it. The ending's id is that
of the line before it and "-ended", as a question may add more lines later.
"""

import asyncio
import re
from contextlib import suppress

from aiohttp import web

from adapters.json_lines import ending_of, json_line, line_for
from bot.app import Log
from bot.errors import UserError

KEEP_ALIVE_SECONDS = 15
HEADERS = {
    "Content-Type": "text/event-stream",
    "Cache-Control": "no-cache",
    "X-Accel-Buffering": "no",
}


async def stream(request: web.Request, log: Log) -> web.StreamResponse:
    """Sends the lines after the request's `Last-Event-ID`, and closes after the ending."""
    last = request.headers.get("Last-Event-ID") or "0"
    if not (parsed := re.fullmatch(r"([0-9]{1,9})(-ended)?", last)):
        raise UserError("Last-Event-ID must be the id of an event of this stream.")
    lines, seen, sent = _lines(log, 0), log.length, int(parsed[1])
    if _is_over(log) and last == f"{len(lines)}-ended":
        return web.Response(status=204)  # which tells a client not to connect again
    response = web.StreamResponse(headers=HEADERS)
    await response.prepare(request)
    with suppress(ConnectionError, UserError):  # the client has left, or the meeting was erased
        while True:
            lines, seen, is_over = lines + _lines(log, seen), log.length, _is_over(log)
            events = [(str(n), line) for n, line in enumerate(lines[sent:], sent + 1)]
            if is_over:
                events.append((f"{len(lines)}-ended", json_line(ending_of(log))))
            await response.write("".join(f"id: {n}\ndata: {x}\n\n" for n, x in events).encode())
            if is_over:
                break
            sent = max(sent, len(lines))
            try:
                await asyncio.wait_for(log.grown(seen), KEEP_ALIVE_SECONDS)
            except TimeoutError:
                await response.write(b": waiting\n\n")
    return response


def _lines(log: Log, since: int) -> list[str]:
    lines = (line_for(log.state, event, time) for event, time in log.events(since))
    return [json_line(line) for line in lines if line]


def _is_over(log: Log) -> bool:
    return bool(log.state.ending) and not log.state.unfinished
