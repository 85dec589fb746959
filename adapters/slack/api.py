"""Slack's Web API, as a `Platform`."""

import asyncio
import itertools
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import aiohttp
from slack_sdk.web.async_client import AsyncWebClient

from adapters.chat.markdown import MessageLimits
from adapters.chat.platform import (
    Attachment,
    CannotPostError,
    File,
    OwnMessage,
    PlatformError,
    Post,
    RejectedError,
    ThreadMessage,
    order,
)
from adapters.slack import blocks, post_fingerprint
from adapters.slack.activity_indicator import ActivityIndicator
from adapters.slack.blocks import Json
from adapters.slack.call_guard import CallGuard
from adapters.slack.directory import Directory
from adapters.slack.errors import DELETED, translated
from adapters.slack.files import Files
from adapters.slack.manifest import METADATA
from adapters.slack.reading import read
from bot.app.access import Origin
from bot.meeting.values import Person, Place
from bot.proxies import proxy_for

TIMEOUT_SECONDS = 15
PREVIEW_SECONDS, PREVIEW_LOOKS = 1.5, 2  # Slack adds a link's preview a moment after the message


class SlackApi:
    """The `Platform` for Slack."""

    name = "slack"
    # A `markdown` block holds 12,000 characters, and expands into blocks of which 50 fit.
    limits = MessageLimits(chars=10_000, blocks=40, tables=True)
    writing_seconds = 90.0  # Slack clears a status line after two minutes

    def __init__(self, token: str, base_url: str, session: aiohttp.ClientSession) -> None:
        # The SDK's own retries would post again after a dropped connection, without looking.
        self.client = AsyncWebClient(
            token, base_url.rstrip("/") + "/", TIMEOUT_SECONDS, session=session, retry_handlers=[]
        )
        self.client.proxy = proxy_for(base_url)  # the SDK's own choice ignores NO_PROXY
        self.session = session
        self.workspace_url = "https://slack.com/"
        self.own_teams: list[str] = []  # the workspace and, in Enterprise Grid, its organisation
        self.guard = CallGuard()
        self.directory = Directory(self.client, self.guard)
        self._files = Files(self.client, session, self.guard)
        self._activity = ActivityIndicator(self.client, self.guard)

    def workspaces(self) -> list[str]:
        return [f"slack:{team}" for team in self.own_teams]

    async def origin(self, place: Place, person: Person, served: Sequence[str]) -> Origin:
        teams, is_guest = await self.directory.affiliation(person.id.removeprefix("slack:"))
        return Origin(
            is_ours=any(f"slack:{team}" in served for team in teams),
            is_guest_account=is_guest,
            in_shared_channel=not place.direct and any(own in served for own in self.workspaces()),
        )

    async def show_heard(self, place: Place, message: str) -> None:
        await self._activity.show_heard(place, message)

    async def show_writing(self, place: Place, status: str) -> None:
        await self._activity.show_status(place, status)

    async def open(self, place: Place, post: Post, key: str) -> tuple[Place, str]:
        message = await self.post(place, post, key)
        return replace(place, thread=place.thread or message), message

    def link(self, place: Place, message: str) -> str:
        thread = f"?thread_ts={place.thread}&cid={place.channel}" if place.thread else ""
        return f"{self.workspace_url}archives/{place.channel}/p{message.replace('.', '')}{thread}"

    def id_at(self, time: float) -> str:
        return f"{time:.6f}"

    async def groups(self, place: Place, person: Person, among: Sequence[str]) -> tuple[str, ...]:
        async def holds(group: str) -> bool:
            with translated():
                bare = group.removeprefix("slack:")
                answer = await self.client.usergroups_users_list(usergroup=bare)
            return person.id.removeprefix("slack:") in answer["users"]

        groups = [entry for entry in among if entry.startswith("slack:S")]
        return tuple(itertools.compress(groups, await asyncio.gather(*map(holds, groups))))

    async def can_read(self, here: Place, person: Person, channel: Place) -> bool:
        user = person.id.removeprefix("slack:")
        return channel.channel == here.channel or await self.directory.can_read(
            user, channel.channel
        )

    async def prepare(self, place: Place, title: str) -> None:
        """Slack opens a thread with its first reply."""

    async def post(self, place: Place, post: Post, key: str) -> str:
        if post.file:
            return await self._upload(place, post, post.file, key)
        with translated():
            answer = await self.client.chat_postMessage(
                channel=place.channel,
                thread_ts=place.thread or None,
                metadata={"event_type": METADATA, "event_payload": {"key": key}},
                unfurl_links=False,
                unfurl_media=False,
                **blocks.content(post),
                **blocks.persona(post.persona),
            )
        if place.thread and not answer["message"].get("thread_ts"):
            # Slack takes a reply to a deleted thread, and puts it in the channel.
            with suppress(PlatformError):
                await self.delete(place, answer["ts"])
            raise CannotPostError(DELETED)
        return str(answer["ts"])

    def marks(self, place: Place, post: Post, key: str) -> frozenset[str]:
        return post_fingerprint.of_post(post, key)

    async def sent(self, place: Place, after: str) -> list[OwnMessage]:
        cursor, found = None, list[OwnMessage]()
        while True:
            messages, cursor = await self._history(place, cursor, oldest=after or None)
            # A thread's first message comes whatever was asked for.
            found += (
                post_fingerprint.as_sent(each)
                for each in messages
                if order(each["ts"]) > order(after)
            )
            if not cursor:
                return [each for each in found if each.marks]

    async def edit(self, place: Place, message: str, post: Post) -> None:
        with translated():
            await self.client.chat_update(channel=place.channel, ts=message, **blocks.content(post))

    async def delete(self, place: Place, message: str) -> None:
        with translated():
            await self.client.chat_delete(channel=place.channel, ts=message)

    async def page(
        self, place: Place, cursor: str | None
    ) -> tuple[list[ThreadMessage], str | None]:
        messages, cursor = await self._history(place, cursor)
        return [await self._thread_message(place, message) for message in messages], cursor

    async def message(self, place: Place, message: str) -> ThreadMessage:
        if not (found := await self._fetch(place, message)):
            raise RejectedError("the message was deleted")
        return await self._thread_message(place, found)

    async def download(self, attachment: Attachment) -> bytes:
        return await self._files.download(attachment)

    async def _upload(self, place: Place, post: Post, file: File, key: str) -> str:
        """Uploads a file, and waits until Slack shares it, so that later posts come after it."""

        marks = self.marks(place, post, key)

        async def in_thread() -> str | None:
            found = [each.id for each in await self.sent(place, "") if marks & each.marks]
            return max(found, key=order, default=None)

        uploaded = await self._files.upload(place, file, post.text)
        return await self._files.wait_until_shared(place, uploaded, in_thread)

    async def _fetch(self, place: Place, message: str) -> Json | None:
        found, _ = await self._history(place, None, oldest=message, latest=message, inclusive=True)
        return next((each for each in found if each["ts"] == message), None)

    async def _history(
        self, place: Place, cursor: str | None, **bounds: Any
    ) -> tuple[list[Json], str | None]:
        query = {"channel": place.channel, "cursor": cursor, "limit": 200, **bounds}
        query["include_all_metadata"] = True
        with translated():
            if place.thread:
                answer = await self.client.conversations_replies(ts=place.thread, **query)
            else:
                answer = await self.client.conversations_history(**query)
        more = (answer.get("response_metadata") or {}).get("next_cursor")
        return list(answer["messages"]), more or None

    async def _thread_message(self, place: Place, message: Json) -> ThreadMessage:
        author = await self.directory.author(message)
        shown = await read(self.directory, message, by_app=bool(author.bot_ids))
        written = float(message.get("edited", message)["ts"])
        for _ in range(PREVIEW_LOOKS):
            if not shown.lacks_preview or time.time() > written + PREVIEW_SECONDS * PREVIEW_LOOKS:
                break
            await asyncio.sleep(PREVIEW_SECONDS)
            message = await self._fetch(place, message["ts"]) or message
            shown = await read(self.directory, message, by_app=bool(author.bot_ids))
        files, unreadable = await self._files.attachments(shown.files)
        left_out = (*shown.left_out, *unreadable)
        return ThreadMessage(
            message["ts"], author.person.name, shown.text, files, shown.more, left_out
        )
