"""Keeps the archive in step with the logs.

The append that ends a meeting, and any after it, lists the conversation as unfiled. Whoever reads
the archive files those first, so a crash between the two steps loses nothing.
"""

import re
import time
from typing import Any

import structlog

from bot.archive.keywords import keywords
from bot.archive.records import EVERY, FORGET, MinutesRecord
from bot.archive.stats_cache import MeetingFigures
from bot.errors import UserError
from bot.meeting import events as e
from bot.meeting.results import corrections, recall
from bot.meeting.steps import is_settled
from bot.storage import keys
from bot.storage.log import Log
from bot.storage.store import Store
from bot.storage.tasks import ID_LENGTH
from bot.text import clip, name_parts, shorten

logger = structlog.get_logger()

TEXT_CHARACTERS, TOPIC_CHARACTERS, SUMMARY_CHARACTERS = 2000, 300, 200
MOST_KEYWORDS, MOST_FROM_TOPIC = 120, 30
MOST_PER_KEYWORD = 1000  # which bounds a search's time, however much is stored
PATIENCE_SECONDS, BATCH = 1.0, 50

# KEYS: the log, the unfiled, the live, the actions, all minutes, these minutes.
# ARGV: conversation, length, its channel if it is live, the same if it has open actions, a record,
# its figures.
FILE = f"""{FORGET}
local id = ARGV[1]
if redis.call('XLEN', KEYS[1]) ~= tonumber(ARGV[2]) then return end
redis.call('ZREM', KEYS[2], id)
for n = 3, 4 do
  redis.call('HDEL', KEYS[n], id)
  if ARGV[n] ~= '' then redis.call('HSET', KEYS[n], id, ARGV[n]) end
end
if ARGV[6] then redis.call('HSET', '{keys.FIGURES}', id, ARGV[6]) end
if ARGV[5] == '' then return end
local record, before = cjson.decode(ARGV[5]), redis.call('GET', KEYS[6])
if not before or cjson.decode(before).keywords ~= record.keywords then
  forget(id)
  local index = '{keys.keywords("")}' .. record.audience
  for word in string.gmatch(record.keywords, '%S+') do
    local ids = redis.call('HGET', index, word) or ''
    if not string.find(ids, id, 1, true) then ids = ids .. id .. ' ' end
    redis.call('HSET', index, word, string.sub(ids, -{MOST_PER_KEYWORD * (ID_LENGTH + 1)}))
  end
end
redis.call('SET', KEYS[6], ARGV[5])
redis.call('ZADD', KEYS[5], record.time, id)
"""


async def file(store: Store, log: Log) -> None:
    """Brings the archive up to date with a log. If that has grown meanwhile, it stays unfiled."""
    values: list[Any] = ["", "", ""]
    if log.length and not log.state.start.experiment:
        state, record = log.state, record_of(log)
        channel = state.place.channel_id if state.place.in_chat else ""
        values = [
            "" if is_settled(state) else channel,
            channel if state.results.open_actions else "",
            record.stored() if record else "",
            MeetingFigures.of(state, log.length).stored,
        ]
    names = [keys.log(log.id), keys.UNFILED, keys.LIVE, keys.ACTIONS]
    names += [keys.MINUTES, keys.minutes(log.id)]
    await store.redis.register_script(FILE)(names, [log.id, log.length, *values])


async def catch_up(store: Store, seconds: float = PATIENCE_SECONDS) -> None:
    """Files what is unfiled, oldest first, for at most about this long."""
    until, tried = time.monotonic() + seconds, set[str]()
    while True:
        oldest: Any = await store.redis.zrange(keys.UNFILED, 0, BATCH)
        if not (waiting := [each for each in oldest if each not in tried]):
            return
        for conversation in waiting:
            if time.monotonic() > until:
                return
            tried.add(conversation)
            try:
                await file(store, await store.log(conversation))
            except (UserError, ValueError):
                logger.exception("This log can't be read or filed", conversation=conversation)
                await store.redis.zrem(keys.UNFILED, conversation)


def record_of(log: Log) -> MinutesRecord | None:
    """The record of a log's minutes, if it has any."""
    state = log.state
    if not state.results.versions:
        return None
    text, body = corrections.with_actions(state, TEXT_CHARACTERS), corrections.body(state)
    of_topic = keywords(recall.about(state), MOST_FROM_TOPIC)
    of_text = keywords(f"{name_parts(state.start.topic[:TOPIC_CHARACTERS])} {text}", MOST_KEYWORDS)
    latest = state.results.versions[-1]
    report = latest.report if isinstance(latest, e.MinutesWritten) else None
    first_line = next((x for x in body.splitlines() if x.strip() and not x.startswith("_")), "")
    plain = re.sub(r"\*\*| ?[(（](?:turn|发言) \d+[)）]", "", first_line)
    is_fork = any(isinstance(event, e.Forked) for event in log.entries[0].events)
    return MinutesRecord(
        conversation=log.id,
        place=state.place,
        audience=state.place.audience,
        message=state.place.thread or log.entries[0].once or "",
        by=state.start.by,
        time=max(when for event, when in log.events() if isinstance(event, e.MinutesWritten)),
        topic=clip(state.start.topic, TOPIC_CHARACTERS),
        text=text,
        summary=shorten(report.cause if report else plain, SUMMARY_CHARACTERS),
        actions=tuple(state.results.open_actions),
        keywords=" ".join([*(of_topic | of_text), EVERY]),
        topic_keywords=len(of_topic),
        is_recalled=state.space.recall and not is_fork,
    )
