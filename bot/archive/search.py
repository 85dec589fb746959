"""Finds minutes by their words, and chooses those that bear on a new meeting."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bot.archive import filing, records
from bot.archive.keywords import is_distinctive, keywords
from bot.archive.records import EVERY, MinutesRecord
from bot.meeting.results import actions
from bot.meeting.values import EarlierMinutes, Place
from bot.project.config.recall import Recall
from bot.storage import keys
from bot.storage.store import Store
from bot.translation import translator_for

QUERY_CHARACTERS, QUERY_KEYWORDS, CANDIDATES = 2000, 30, 20
MOST_RECALLED, MOST_REVIEWED = 3, 15
_ABOUT_ACTIONS = re.compile(
    r"(?i)(?<!github )\b(?:actions|action items|follow-?ups|to-?dos)\b|行动项|后续行动|待办"
)
_ABOUT_DECISIONS = re.compile(r"(?i)\b(?:decided|did \w+ decide|decisions)\b|决定了")


@dataclass(frozen=True)
class Match:
    """Minutes that share keywords with a query."""

    record: MinutesRecord
    share: float  # of the query's keywords, where rare ones count for more
    in_topic: int  # how many of them are in the earlier topic
    names_same_thing: bool  # one of those is a name or a term that few minutes have

    @property
    def is_related(self) -> bool:
        """Whether so much is shared that the two are about the same matter."""
        is_most_of_topic = self.in_topic >= max(2, self.record.topic_keywords / 2)
        is_most_of_query = self.share >= (0.45 if self.in_topic else 0.6)
        return is_most_of_query or is_most_of_topic or self.names_same_thing


async def search(store: Store, audiences: Sequence[str], query: str) -> list[Match]:
    """The minutes that best match a query, the best first and among equals the newest."""
    if not (words := keywords(query[:QUERY_CHARACTERS], QUERY_KEYWORDS)):
        return []
    await filing.catch_up(store)
    holders: dict[str, list[str]] = {stem: [] for stem in (*words, EVERY)}
    for audience in audiences:
        lists: Any = await store.redis.hmget(keys.keywords(audience), list(holders))
        for found, ids in zip(holders.values(), lists, strict=True):
            found += reversed((ids or "").split())
    total, scores = len(holders.pop(EVERY)), Counter[str]()
    weights = {stem: math.log(1 + total / max(len(ids), 1)) for stem, ids in holders.items()}
    for stem, ids in holders.items():
        weight = round(1000 * weights[stem])
        for conversation in ids:
            scores[conversation] += weight
    matches = []
    for record in await records.load(store, [each for each, _ in scores.most_common(CANDIDATES)]):
        own = record.keywords.split()
        in_topic = words.keys() & own[: record.topic_keywords]
        rare = (words[stem] for stem in in_topic if len(holders[stem]) <= max(5, total / 20))
        share = sum(weights[stem] for stem in words if stem in own) / sum(weights.values())
        matches.append(Match(record, share, len(in_topic), any(map(is_distinctive, rare))))
    return sorted(matches, key=lambda x: (x.share, x.in_topic, x.record.time), reverse=True)


async def recall(
    store: Store, config: Recall, place: Place, subject: str, *, apart_from: str
) -> tuple[EarlierMinutes, ...]:
    """The few earlier meetings that bear on a subject, oldest first.

    A subject that asks about actions also gets the open actions of all others. One that asks what
    was decided, and names no matter, gets the latest minutes.
    """
    audiences = list(dict.fromkeys([place.audience, *config.channels_for(place)]))

    def may_be_recalled(record: MinutesRecord) -> bool:
        is_private = record.place.direct and record.audience != place.audience
        is_other = record.conversation != apart_from and record.audience in audiences
        return record.is_recalled and is_other and not is_private

    if _ABOUT_DECISIONS.search(subject) and not keywords(subject[:QUERY_CHARACTERS], 1):
        found = await _latest(store, audiences)
    else:
        found = [x.record for x in await search(store, audiences, subject) if x.is_related]
    related = [record for record in found if may_be_recalled(record)]
    texts = {record.conversation: (record, record.text) for record in related[:MOST_RECALLED]}
    if _ABOUT_ACTIONS.search(subject):
        channels = {place.channel_id, *audiences}
        listed = await records.with_open_actions(store)
        owing = await records.load(store, [each for each in listed if listed[each] in channels])
        newest = sorted(filter(may_be_recalled, owing), key=lambda record: -record.time)
        for record in newest[:MOST_REVIEWED]:
            text = actions.as_text(list(record.actions), translator_for(record.topic))
            texts.setdefault(record.conversation, (record, text))
    return tuple(
        EarlierMinutes(x.conversation, x.place, x.message, x.time, x.topic, text)
        for x, text in sorted(texts.values(), key=lambda each: each[0].time)
    )


async def _latest(store: Store, audiences: Sequence[str]) -> list[MinutesRecord]:
    await filing.catch_up(store)
    conversations: list[str] = []
    for audience in audiences:
        ids: Any = await store.redis.hget(keys.keywords(audience), EVERY)
        conversations += (ids or "").split()[-CANDIDATES:]
    return sorted(await records.load(store, conversations), key=lambda record: -record.time)
