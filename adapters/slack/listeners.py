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
from adapters.chat.context import ChatContext, storage_trouble
from adapters.chat.delivery.duplicates import DuplicateRemover
from adapters.chat.interactions import clicks, mentions, slash_commands, submissions, watched_posts
from adapters.chat.interactions.action_ids import PREFIX
from adapters.chat.platform import IncomingMessage, Post, digest
from adapters.chat.render.forms import START, start_form
from adapters.slack import blocks, home
from adapters.slack.api import SlackApi
from adapters.slack.blocks import Json
from adapters.slack.interaction import SlackInteraction, post_ephemeral
from adapters.slack.manifest import FORK
from adapters.slack.post_fingerprint import as_sent
from adapters.slack.reading import has_mention, read
from bot.app import StorageError, diagnosis, threads
from bot.meeting.values import Place
from bot.translation import translator_for

logger = structlog.get_logger()

# Slack waits for 3 s. Before an interaction, up to 1 s may have gone on finding the person's name.
EVENT_SECONDS, INTERACTION_SECONDS = 2, 1.5
WRITTEN = (None, "file_share", "thread_broadcast", "me_message", "bot_message")
USER = re.compile(r"<@([UW]\w+)")
OURS = re.compile(f"^{PREFIX}:")


class Listeners:
    """Our Bolt listeners. Bolt must be set to answer Slack only when a listener returns."""

    def __init__(self, api: SlackApi, context: ChatContext, user_id: str, bot_id: str) -> None:
        self._api = api
        self._context = context
        self._user_id = user_id
        self._bot_id = bot_id
        self._handling = BackgroundTasks()  # not the context's, which are cancelled on exit

    def register(self, app: AsyncApp) -> None:
        """Adds every listener to the Bolt app."""
        app.event("message")(self.event)
        app.event("app_mention")(self.event)
        app.event("app_home_opened")(self.home_opened)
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

    async def home_opened(self, event: Json) -> None:
        """Draws the Home tab whenever someone opens it."""

        async def publish() -> None:
            person = await self._api.directory.person(event["user"])
            await home.publish(self._api, self._context, person, _place(event["channel"]))

        if event.get("tab") == "home":
            self._begin(publish())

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
        work = slash_commands.fork_from(self._context, interaction, message["ts"])
        await self._answer(ack, interaction, work)

    async def command(self, ack: AsyncAck, body: Json) -> None:
        """Handles the slash command."""
        by = await self._api.directory.person(body["user_id"], body.get("team_id"))
        place, url = _place(body["channel_id"]), body["response_url"]
        interaction = SlackInteraction(self._api, body["trigger_id"], place, by, url)
        text = (await read(self._api.directory, {"text": body.get("text", "")})).text
        await self._answer(ack, interaction, slash_commands.slash(self._context, interaction, text))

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
        project = await self._context.project_for_form(place)
        form = start_form(project, place, action["selected_option"]["value"])
        view = blocks.view(START, form, place, response_url)
        await self._api.client.views_update(view_id=body["view"]["id"], view=view)

    async def _hear(self, event: Json) -> None:
        context, channel, subtype = self._context, event["channel"], event.get("subtype")
        if subtype == "message_deleted":
            await mentions.thread_deleted(context, _place(channel, event["deleted_ts"]))
        elif subtype == "message_changed":
            await self._hear_edit(channel, event["message"], event.get("previous_message"))
        elif self._is_ours(event):
            place = _place(channel, event.get("thread_ts", ""))
            await DuplicateRemover(context.app, self._api, place).hear(as_sent(event))
        elif "edited" not in event:  # an edit's `app_mention` doesn't say what was there before
            await self._hear_message(channel, event)

    async def _hear_edit(self, channel: str, message: Json, before: Json | None) -> None:
        if message.get("subtype") == "tombstone":
            await mentions.thread_deleted(self._context, _place(channel, message["ts"]))
        elif before and not (self._is_ours(message) or _place(channel).direct):
            was_mention = has_mention(before, self._user_id)
            if has_mention(message, self._user_id) and not was_mention:
                await self._hear_message(channel, message)

    async def _hear_message(self, channel: str, message: Json) -> None:
        context, directory = self._context, self._api.directory
        if message.get("subtype") not in WRITTEN:
            return
        in_thread = message.get("thread_ts", message["ts"]) != message["ts"]
        place = _place(channel, message.get("thread_ts") or message["ts"])
        named = has_mention(message, self._user_id)
        mentioned = named or place.direct
        is_watched = not in_thread and watched_posts.is_watched(context, place)
        if not (
            mentioned
            or is_watched
            or (in_thread and await threads.conversation_in(context.app, place))
        ):
            return
        author = await directory.author(message)
        is_for_us = (named or is_watched) if author.bot_ids else (mentioned or in_thread)
        if not is_for_us:
            return
        shown = await read(directory, message, by_app=bool(author.bot_ids), without=self._user_id)
        users = dict.fromkeys(USER.findall(message.get("text", "")))
        others = [each for each in users if each != self._user_id]
        incoming = IncomingMessage(
            message["ts"],
            place,
            author.person,
            text=shown.text,
            words=shown.words,
            mentioned=mentioned,
            in_thread=in_thread,
            has_more=bool(shown.more or shown.files or shown.left_out),
            bot_ids=author.bot_ids,
            people=tuple([await directory.person(each) for each in others[:2]]),
        )
        tell = partial(self._tell, incoming)
        try:
            await mentions.hear(context, incoming, tell)
        except StorageError as error:
            if not (mentioned and diagnosis(error).is_lasting):
                raise  # Slack sends it again
            await context.tell(tell, storage_trouble(error, translator_for(incoming.words)))

    async def _tell(self, incoming: IncomingMessage, text: str) -> None:
        """Answers a person privately, and a bot in the open, where its owners can see it."""
        place = incoming.place
        if incoming.bot_ids:
            await self._api.post(place, Post(text), digest(incoming.id))
        else:
            # A private answer in a thread that nobody has opened would never be seen.
            visible = place if incoming.in_thread else replace(place, thread="")
            await post_ephemeral(self._api, visible, incoming.by, text)

    def _is_ours(self, message: Json) -> bool:
        return message.get("user") == self._user_id or message.get("bot_id") == self._bot_id

    async def _interaction(self, body: Json, place: Place) -> SlackInteraction:
        by = await self._api.directory.person(body["user"]["id"], body["user"].get("team_id"))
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
