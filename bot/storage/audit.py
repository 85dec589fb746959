"""Who asked for each write, who decided, and what came of it. It outlives the log."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json

from bot.meeting import events as e
from bot.meeting.values import Person, Place
from bot.storage import keys
from bot.storage.entries import FORMAT, readable
from bot.storage.log import Log
from bot.storage.store import Store
from bot.text import utc

COLUMNS = (
    *("conversation", "channel", "space", "asked_by", "agent", "tool", "write", "arguments"),
    *("reason", "asked_at", "approved_by", "decided_by", "decided_at", "began_at", "finished_at"),
    *("outcome", "result", "afterwards"),
)


def rows(log: Log, reads: bool) -> Iterator[dict[str, Any]]:
    """One row for each write, and with `reads` each read. A fork's copied calls are left out."""
    state, times = log.state, dict[int, dict[str, float]]()
    for event, time in log.events():
        match event:
            case e.ToolsWanted(calls=calls, first=first):
                times |= {first + index: {"asked_at": time} for index in range(len(calls))}
            case e.WriteReissued(number, new):
                times[new] = {"asked_at": time}
                times.get(number, {}).setdefault("decided_at", time)
            case e.Approved(n, enough=True) | e.ToolFinished(n, "denied") if n in times:
                times[n]["decided_at"] = time
            case e.WriteBegan(number):
                times[number]["began_at"] = time
            case e.ToolFinished(number) if number in times:
                times[number]["finished_at"] = time
    for execution in (state.executions[number].public for number in times):
        if not (execution.call.write or reads):
            continue
        approvers = list(dict.fromkeys(_who(vote.by) for vote in execution.votes))
        deciders = approvers if execution.cleared else []
        if execution.end and execution.end.by:
            deciders = [_who(execution.end.by)]
        unfinished = "unknown" if execution.began else "waiting"
        yield dict.fromkeys(COLUMNS) | {
            "conversation": log.id,
            "channel": state.place.channel_id,
            "space": state.space.name,
            "asked_by": _who(execution.askers[-1]),
            "agent": state.caller(execution),
            "tool": execution.call.tool,
            "write": execution.call.write,
            "arguments": json.loads(execution.call.arguments),
            "reason": execution.reason,
            "approved_by": approvers,
            "decided_by": deciders,
            "outcome": execution.end.outcome if execution.end else unfinished,
            "result": execution.end.result if execution.end else None,
            "afterwards": _afterwards(execution.follow_up),
            **{name: utc(time) for name, time in times[execution.id].items()},
        }


def to_keep(log: Log) -> bytes:
    """The audit to store when the log is removed, with waiting writes marked as cancelled."""
    final = [
        row | {"outcome": "cancelled"} if row["outcome"] == "waiting" else row
        for row in rows(log, reads=False)
    ]
    place = log.state.place
    private = {"audience": place.audience} if place.private else {}
    return to_json({"v": FORMAT, "rows": final, **private}) if final else b""


async def kept(store: Store) -> list[str]:
    """The conversations of which only the audit is left, oldest first."""
    conversations: Any = await store.redis.zrange(keys.AUDITS, 0, -1)
    return list(conversations)


async def kept_rows(
    store: Store, conversation: str, seen_from: Place | None = None
) -> list[dict[str, Any]]:
    """The stored audit of a conversation whose log was removed, if it can be seen from there."""
    stored: Any = await store.redis.get(keys.audit(conversation))
    kept = readable(stored) if stored else {"rows": []}
    audiences = (seen_from.channel_id, seen_from.audience) if seen_from else ()
    return [
        dict.fromkeys(COLUMNS) | row
        for row in kept["rows"]
        if not seen_from or kept.get("audience", row["channel"]) in audiences
    ]


async def drop(store: Store, conversation: str) -> None:
    """Deletes a conversation's stored audit."""
    await store.redis.unlink(keys.audit(conversation))  # a full Redis refuses a transaction
    await store.redis.zrem(keys.AUDITS, conversation)


def _afterwards(follow_up: e.OutcomeChecked | e.WriteReissued | None) -> str | None:
    match follow_up:
        case e.OutcomeChecked(by=by):
            return f"{_who(by)} found that {follow_up.finding}"
        case e.WriteReissued(by=by):
            return f"{_who(by)} asked to run it again"
    return None


def _who(person: Person) -> str:
    return f"{person.name} ({person.id})"
