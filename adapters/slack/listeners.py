"""Hands what Slack sends to the shared handlers, and acknowledges it in time."""

import asyncio
import json
import re
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import structlog
from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncAck, AsyncApp

from adapters.chat.background_tasks import BackgroundTasks
from adapters.chat.context import ChatContext
from adapters.chat.delivery.duplicates import DuplicateRemover
from adapters.chat.interactions import clicks, mentions, submissions
from adapters.chat.interactions.action_ids import PREFIX
from adapters.chat.platform import IncomingMessage
from adapters.chat.render.forms import START, start_form
from adapters.slack import blocks
from adapters.slack.api import SlackApi, as_sent, forwarded
from adapters.slack.blocks import Json
from adapters.slack.interaction import SlackInteraction, whisper
from adapters.slack.manifest import FORK
from bot.app import threads
from bot.meeting.values import Place

logger = structlog.get_logger()

# Slack waits for 3 s. Before an interaction, up to 1 s may have gone on finding the person's name.
EVENT_SECONDS, INTERACTION_SECONDS = 2, 1.5
FROM_PEOPLE = (None, "file_share", "thread_broadcast", "me_message")
OURS = re.compile(f"^{PREFIX}:")


class Listeners:
    """Bolt must be set to answer Slack only when a listener returns."""

    def __init__(self, api: SlackApi, context: ChatContext, user_id: str) -> None:
        self._api = api
        self._context = context
        self._user_id = user_id
        self._mention = re.compile(rf"<@{user_id}(\|[^>]*)?>[,:，：]?")
        self._handling = BackgroundTasks()  # not the context's, which are cut short

    def register(self, app: AsyncApp) -> None:
        app.event("message")(self.event)
        app.event("app_mention")(self.event)
        app.action(OURS)(self.click)
        app.action(blocks.RELOAD)(self.reload)
        app.message_shortcut(FORK)(self.fork)
        app.view(OURS)(self.submit)
        app.command(re.compile(".*"))(self.command)  # a team may have renamed it

    async def event(self, event: Json) -> BoltResponse:
        """An event that isn't safely in Redis goes unacknowledged, and Slack sends it again."""
        task = self._begin(self._hear(event))
        await asyncio.wait([task], timeout=EVENT_SECONDS)
        return BoltResponse(status=200 if task.done() and not task.exception() else 503)

    async def click(self, ack: AsyncAck, body: Json, action: Json) -> None:
        place = _place(body["channel"]["id"], body.get("message", {}).get("thread_ts", ""))
        interaction = await self._interaction(body, place)
        await self._answer(
            ack, interaction, clicks.click(self._context, interaction, action["action_id"])
        )

    async def fork(self, ack: AsyncAck, body: Json) -> None:
        message = body["message"]
        interaction = await self._interaction(
            body, _place(body["channel"]["id"], message.get("thread_ts", ""))
        )
        await self._answer(
            ack, interaction, clicks.fork_from(self._context, interaction, message["ts"])
        )

    async def command(self, ack: AsyncAck, body: Json) -> None:
        by = await self._api.person(body["user_id"])
        place = _place(body["channel_id"])
        interaction = SlackInteraction(
            self._api, body["trigger_id"], place, by, body["response_url"]
        )
        text = await self._api.plain(body.get("text", ""))
        await self._answer(ack, interaction, clicks.slash(self._context, interaction, text))

    async def submit(self, ack: AsyncAck, body: Json, view: Json) -> None:
        channel, thread, response_url = json.loads(view["private_metadata"])
        interaction = await self._interaction(body, _place(channel, thread))
        interaction.response_url = response_url
        work = submissions.submit(
            self._context, interaction, view["callback_id"], blocks.answers(view)
        )
        await self._answer(ack, interaction, work)

    async def reload(self, ack: AsyncAck, body: Json, action: Json) -> None:
        """Another space was chosen in the form, which has other roles and variables."""
        await ack()
        channel, thread, response_url = json.loads(body["view"]["private_metadata"])
        place = _place(channel, thread)
        form = start_form(self._context.project, place, action["selected_option"]["value"])
        await self._api.client.views_update(
            view_id=body["view"]["id"], view=blocks.view(START, form, place, response_url)
        )

    async def _hear(self, event: Json) -> None:
        channel, subtype = event["channel"], event.get("subtype")
        if subtype == "message_deleted":
            return await mentions.thread_deleted(
                self._context, _place(channel, event["deleted_ts"])
            )
        if subtype == "message_changed" and event["message"].get("subtype") == "tombstone":
            return await mentions.thread_deleted(
                self._context, _place(channel, event["message"]["ts"])
            )
        if "bot_id" in event or event.get("user") == self._user_id:
            place = _place(channel, event.get("thread_ts", ""))
            return await DuplicateRemover(self._context.app, self._api, place).hear(as_sent(event))
        if subtype not in FROM_PEOPLE or "edited" in event:
            return None
        in_thread = event.get("thread_ts", event["ts"]) != event["ts"]
        place = _place(channel, event.get("thread_ts") or event["ts"])
        text, times = self._mention.subn("", event.get("text", ""))
        mentioned = bool(times) or place.direct
        if not (
            mentioned or (in_thread and await threads.conversation_in(self._context.app, place))
        ):
            return None
        text = "\n".join([text, *(each["text"] for each in forwarded(event))])
        by, text = await asyncio.gather(self._api.person(event["user"]), self._api.plain(text))
        incoming = IncomingMessage(
            event["ts"], place, by, text, mentioned, in_thread, bool(event.get("files"))
        )
        # A private answer in a thread that nobody has opened would never be seen.
        visible = place if in_thread else replace(place, thread="")
        return await mentions.hear(
            self._context, incoming, partial(whisper, self._api, visible, by)
        )

    async def _interaction(self, body: Json, place: Place) -> SlackInteraction:
        by = await self._api.person(body["user"]["id"])
        return SlackInteraction(self._api, body["trigger_id"], place, by)

    async def _answer(
        self, ack: AsyncAck, interaction: SlackInteraction, work: Coroutine[Any, Any, None]
    ) -> None:
        """Acknowledges as soon as the handler allows. Its work goes on afterwards."""
        self._begin(work).add_done_callback(lambda _: interaction.acknowledged.set())
        with suppress(TimeoutError):
            await asyncio.wait_for(interaction.acknowledged.wait(), INTERACTION_SECONDS)
        await ack(**interaction.reply)

    def _begin(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = self._handling.begin(work)
        task.add_done_callback(_log_failure)
        return task


def _log_failure(task: asyncio.Task[None]) -> None:
    if not task.cancelled() and (error := task.exception()):
        logger.error("What Slack sent could not be handled", exc_info=error)


def _place(channel: str, thread: str = "") -> Place:
    return Place("slack", channel, thread, direct=channel.startswith("D"))
