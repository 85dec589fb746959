"""Passes what Slack sends to the shared handlers, and acknowledges it in time."""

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
from adapters.slack.interaction import SlackInteraction, post_ephemeral
from adapters.slack.manifest import FORK
from bot.app import threads
from bot.meeting.values import Place

logger = structlog.get_logger()

# Slack waits for 3 s. Before an interaction, up to 1 s may have gone on finding the person's name.
EVENT_SECONDS, INTERACTION_SECONDS = 2, 1.5
FROM_PEOPLE = (None, "file_share", "thread_broadcast", "me_message")
OURS = re.compile(f"^{PREFIX}:")


class Listeners:
    """Our Bolt listeners. Bolt must be set to answer Slack only when a listener returns."""

    def __init__(self, api: SlackApi, context: ChatContext, user_id: str) -> None:
        self._api = api
        self._context = context
        self._user_id = user_id
        self._mention = re.compile(rf"<@{user_id}(\|[^>]*)?>[,:，：]?")
        self._handling = BackgroundTasks()  # not the context's, which are cancelled on exit

    def register(self, app: AsyncApp) -> None:
        """Adds every listener to the Bolt app."""
        app.event("message")(self.event)
        app.event("app_mention")(self.event)
        app.action(OURS)(self.click)
        app.action(blocks.RELOAD)(self.reload)
        app.message_shortcut(FORK)(self.fork)
        app.view(OURS)(self.submit)
        app.command(re.compile(".*"))(self.command)  # a team may have renamed it

    async def event(self, event: Json) -> BoltResponse:
        """Handles a message. If it is not stored in time, the answer makes Slack send it again."""
        task = self._begin(self._hear(event))
        await asyncio.wait([task], timeout=EVENT_SECONDS)
        return BoltResponse(status=200 if task.done() and not task.exception() else 503)

    async def click(self, ack: AsyncAck, body: Json, action: Json) -> None:
        """Handles a click on a button."""
        place = _place(body["channel"]["id"], body.get("message", {}).get("thread_ts", ""))
        interaction = await self._interaction(body, place)
        work = clicks.click(self._context, interaction, action["action_id"])
        await self._answer(ack, interaction, work)

    async def fork(self, ack: AsyncAck, body: Json) -> None:
        """Handles the shortcut "Fork from here"."""
        message = body["message"]
        place = _place(body["channel"]["id"], message.get("thread_ts", ""))
        interaction = await self._interaction(body, place)
        work = clicks.fork_from(self._context, interaction, message["ts"])
        await self._answer(ack, interaction, work)

    async def command(self, ack: AsyncAck, body: Json) -> None:
        """Handles the slash command."""
        by = await self._api.person(body["user_id"])
        place, url = _place(body["channel_id"]), body["response_url"]
        interaction = SlackInteraction(self._api, body["trigger_id"], place, by, url)
        text = await self._api.plain(body.get("text", ""))
        await self._answer(ack, interaction, clicks.slash(self._context, interaction, text))

    async def submit(self, ack: AsyncAck, body: Json, view: Json) -> None:
        """Handles a submitted form."""
        channel, thread, response_url = json.loads(view["private_metadata"])
        interaction = await self._interaction(body, _place(channel, thread))
        interaction.response_url = response_url
        given = blocks.answers(view)
        work = submissions.submit(self._context, interaction, view["callback_id"], given)
        await self._answer(ack, interaction, work)

    async def reload(self, ack: AsyncAck, body: Json, action: Json) -> None:
        """Redraws the start form with the roles and variables of the space that was chosen."""
        await ack()
        channel, thread, response_url = json.loads(body["view"]["private_metadata"])
        place = _place(channel, thread)
        form = start_form(self._context.project, place, action["selected_option"]["value"])
        view = blocks.view(START, form, place, response_url)
        await self._api.client.views_update(view_id=body["view"]["id"], view=view)

    async def _hear(self, event: Json) -> None:
        context, channel, subtype = self._context, event["channel"], event.get("subtype")
        if subtype == "message_deleted":
            return await mentions.thread_deleted(context, _place(channel, event["deleted_ts"]))
        if subtype == "message_changed" and event["message"].get("subtype") == "tombstone":
            return await mentions.thread_deleted(context, _place(channel, event["message"]["ts"]))
        if "bot_id" in event or event.get("user") == self._user_id:
            place = _place(channel, event.get("thread_ts", ""))
            return await DuplicateRemover(context.app, self._api, place).hear(as_sent(event))
        if subtype not in FROM_PEOPLE or "edited" in event:
            return None
        in_thread = event.get("thread_ts", event["ts"]) != event["ts"]
        place = _place(channel, event.get("thread_ts") or event["ts"])
        text, times = self._mention.subn("", event.get("text", ""))
        mentioned = bool(times) or place.direct
        if not (mentioned or (in_thread and await threads.conversation_in(context.app, place))):
            return None
        text = "\n".join([text, *(each["text"] for each in forwarded(event))])
        by, text = await asyncio.gather(self._api.person(event["user"]), self._api.plain(text))
        has_files = bool(event.get("files"))
        incoming = IncomingMessage(event["ts"], place, by, text, mentioned, in_thread, has_files)
        # A private answer in a thread that nobody has opened would never be seen.
        visible = place if in_thread else replace(place, thread="")
        tell = partial(post_ephemeral, self._api, visible, by)
        return await mentions.hear(context, incoming, tell)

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
