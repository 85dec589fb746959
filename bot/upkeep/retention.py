"""Removes what is older than the config keeps.

Only an append to a meeting that has ended puts it among `keys.ENDED`, so one that waits for a
person is never looked at. Any number of processes may do this at once: each removal is one step,
and succeeds only if the log is as it was seen.
"""

from dataclasses import asdict, dataclass
from typing import Any

import structlog

from bot.archive import filing
from bot.archive import records as minutes
from bot.experiments import records
from bot.meeting.steps import is_settled
from bot.meeting.timers import deadline
from bot.project import Project
from bot.storage import audit, format_version, keys
from bot.storage.entries import FormatTooNewError
from bot.storage.log import queues_for
from bot.storage.store import Store
from bot.upkeep import experiments
from bot.upkeep.atomic_delete import remove

logger = structlog.get_logger()

DAY = 24 * 3600

# KEYS: the log, the ended. ARGV: conversation, length.
SET_ASIDE = """
if redis.call('XLEN', KEYS[1]) == tonumber(ARGV[2]) then redis.call('ZREM', KEYS[2], ARGV[1]) end
"""


@dataclass(frozen=True)
class Expired:
    """How much one clean-up removed."""

    conversations: int = 0
    audits: int = 0
    experiments: int = 0


async def expire(project: Project, store: Store, now: float) -> Expired:
    """Removes the conversations, minutes, audits and experiments that are too old."""
    await format_version.check(store.redis)
    retention, conversations = project.config.retention, 0
    cutoff = now - retention.days * DAY if retention.days else 0
    audit_cutoff = now - retention.audit_days * DAY if retention.audit_days else 0
    for conversation in await _older(store, keys.ENDED, cutoff):
        try:
            conversations += await _expire(project, store, conversation, cutoff)
        except (FormatTooNewError, ValueError):
            logger.exception("This log can't be read, and is kept", conversation=conversation)
    days = retention.minutes_days if retention.keeps_minutes_longer else retention.days
    for conversation in await minutes.filed_before(store, now - days * DAY if days else 0):
        await minutes.forget(store, conversation)
    audits = await _older(store, keys.AUDITS, audit_cutoff)
    for conversation in audits:
        await audit.drop(store, conversation)
    over = [
        await experiments.expire(project, each, cutoff) for each in await records.load_all(store)
    ]
    if (expired := Expired(conversations, len(audits), sum(over))) != Expired():
        logger.info("Removed what had expired", **asdict(expired))
    return expired


async def _older(store: Store, key: str, cutoff: float) -> list[str]:
    conversations: Any = await store.redis.zrangebyscore(key, 0, cutoff)
    return list(conversations)


async def _expire(project: Project, store: Store, conversation: str, cutoff: float) -> bool:
    log = await store.log(conversation)
    length = log.length
    if not (length and is_settled(log.state)) or deadline(log.state):
        # The append that settles it puts it back.
        set_aside = store.redis.register_script(SET_ASIDE)
        await set_aside([keys.log(conversation), keys.ENDED], [conversation, length])
        return False
    # Only an append makes it due again, and that also makes the removal fail.
    for queue in queues_for(log.state.start):
        if await store.redis.sismember(keys.due(queue), conversation):
            return False
    if keep_minutes := project.config.retention.keeps_minutes_longer:
        await filing.file(store, log)
    is_old = log.length == length and log.entries[-1].time <= cutoff
    return is_old and await remove(
        project, store, log, keep_audit=True, keep_notes=True, keep_minutes=keep_minutes
    )
