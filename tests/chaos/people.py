"""People call each meeting and answer its cards, clicking again when nothing seems to happen."""

import asyncio
import time
from contextlib import suppress

from simcord.backend.errors import BackendError

from tests.chaos.scenes import EditedSpace, Incident, Scene
from tests.chaos.story import TICKET

CLICK_AGAIN_SECONDS = 2
MENTION_AGAIN_SECONDS = 15


class People:
    def __init__(self, cluster, faults):
        self._cluster, self._faults = cluster, faults
        faults.expect("event redelivered", "racing clicks", "outsider's Approve")

    async def attend(self, meeting):
        """Until it has ended, or waits on a card that nobody is going to answer."""
        chat, tried, mention = meeting.chat, {}, None
        if isinstance(meeting, Scene):
            await self._cluster.is_upgraded.wait()
        if isinstance(meeting, EditedSpace):
            await meeting.save_twice()
        # Discord sends nothing again, so a mention that only one process heard can die with it.
        may_be_lost = chat.name == "discord" and not self._cluster.is_whole
        if isinstance(meeting, Incident):
            may_be_lost = False
            await meeting.fire(self._cluster)
        else:
            mention = await self._mention(meeting)
        since = time.monotonic()
        while not (meeting.ending and not self._cards(meeting)) and not meeting.left_waiting:
            now = time.monotonic()
            if may_be_lost and not meeting.posts and now > since + MENTION_AGAIN_SECONDS:
                self._faults["mention repeated on Discord"] += 1
                await chat.redeliver(mention)
                since = now
            for card in self._cards(meeting):
                if now > tried.get(card.id, 0):
                    with suppress(BackendError):  # it was a copy, and has been deleted
                        await self._answer(meeting, card, first=card.id not in tried)
                    tried[card.id] = time.monotonic() + CLICK_AGAIN_SECONDS
            if isinstance(meeting, Incident):
                await meeting.resolve_if_fixed(self._cluster)
            await asyncio.sleep(0.2)
        if mention and meeting.number % 8 < 2:
            await self._redeliver(meeting, mention)

    async def _mention(self, meeting):
        chat, files = meeting.chat, getattr(meeting, "FILES", None)
        text = f"{chat.mention} {meeting.space}: Launch {meeting.number}"
        mention = await chat.say(chat.lee, text, channel=meeting.channel, files=files)
        meeting.thread = mention.id
        if meeting.number % 4 < 2:
            await self._redeliver(meeting, mention)
        return mention

    async def _redeliver(self, meeting, mention):
        self._faults["event redelivered"] += 1
        await meeting.chat.redeliver(mention)

    def _cards(self, meeting):
        asking = {"Accept", "It worked", "Red", *["Approve"] * (meeting.fate != "ignored")}
        return [post for post in meeting.posts if asking & set(post.buttons)]

    async def _answer(self, meeting, card, first):
        chat, dice = meeting.chat, meeting.dice
        if "Red" in card.buttons:
            await meeting.answer(card)
        elif "Approve" in card.buttons:
            await self._settle_write(meeting, card, first)
        elif "It worked" in card.buttons:
            ticket = TICKET.search(card.text)[0]
            again = meeting.number % 3 == 0 and ticket not in meeting.rerun
            meeting.rerun |= {ticket} if again else set()
            await chat.click(chat.kim, card, "Run again" if again else "It worked")
        elif "Accept" not in card.buttons:
            return
        elif not meeting.sent_back and dice.random() < 0.2:
            meeting.sent_back = True
            if form := await chat.click(chat.lee, card, "Revise"):
                await chat.submit(form, {"What should change?": "Be brief."})
        else:
            await self._race(meeting, card, "Accept", chat.lee, chat.kim)

    async def _settle_write(self, meeting, card, first):
        chat = meeting.chat
        if meeting.fate == "approved":
            await self._race(meeting, card, "Approve", chat.kim, chat.sam, chat.kim, chat.sam)
        elif first:  # three clicks, which make one vote of the two that it takes
            self._faults["outsider's Approve"] += 1
            await self._race(meeting, card, "Approve", chat.kim, chat.lee, chat.kim)
        elif form := await chat.click(chat.sam, card, "Deny"):
            await chat.submit(form, {})

    async def _race(self, meeting, card, label, *people):
        self._faults["racing clicks"] += 1
        if label == "Approve":
            clicks = meeting.approvals[TICKET.search(card.text)[0], "**again**" in card.text]
            for person in people:
                clicks.setdefault(person, time.time())
        await asyncio.gather(*(meeting.chat.click(one, card, label, stale=True) for one in people))
