"""Slack's Web API, as a `Platform`."""

import asyncio
import html
import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web.async_client import AsyncWebClient

from adapters.chat.markdown import MessageLimits
from adapters.chat.platform import (
    Attachment,
    CannotPostError,
    File,
    MessageDeletedError,
    OutcomeUnknownError,
    OwnMessage,
    PlatformError,
    Post,
    RateLimitError,
    RejectedError,
    ThreadMessage,
    TokenRefusedError,
    digest,
    order,
)
from adapters.slack import blocks
from adapters.slack.blocks import Json
from bot.meeting.values import Person, Place

TIMEOUT_SECONDS = 15
NAME_SECONDS = 1  # an event must be acknowledged in 3 s, with or without its author's name
SHARE_SECONDS = 20
METADATA = "greenroom_post"

DELETED = "Its thread was deleted."
ARCHIVED = "The channel is archived."
REMOVED = "Greenroom is not in this channel. Invite it with /invite @Greenroom."
UNINSTALLED = "Slack no longer accepts SLACK_BOT_TOKEN. Install the app again."
GONE = {
    **dict.fromkeys(["thread_not_found", "cannot_reply_to_message"], DELETED),
    **dict.fromkeys(["is_archived", "is_inactive"], ARCHIVED),
    **dict.fromkeys(["not_in_channel", "channel_not_found"], REMOVED),
}
BAD_TOKEN = {"invalid_auth", "token_revoked", "token_expired", "account_inactive"}
TRANSIENT = {"internal_error", "fatal_error", "service_unavailable", "request_timeout"}


@contextmanager
def translated() -> Iterator[None]:
    """Turns the errors of Slack's SDK and of the network into `PlatformError`s."""
    try:
        yield
    except SlackApiError as error:
        raise _platform_error(error.response) from None
    except (aiohttp.ClientError, SlackRequestError, OSError) as error:
        raise OutcomeUnknownError(f"Slack can't be reached ({type(error).__name__})") from None


def _platform_error(response: Any) -> PlatformError:
    status = getattr(response, "status_code", 500)
    data = response.data if isinstance(getattr(response, "data", None), dict) else {}
    code = data.get("error", "")
    if status == 429 or code in ("ratelimited", "rate_limited"):
        return RateLimitError(float(response.headers.get("Retry-After", 1)))
    if status >= 500 or code in TRANSIENT or not code:
        return OutcomeUnknownError(f"Slack answered {code or status}")
    if code in BAD_TOKEN:
        return TokenRefusedError(UNINSTALLED)
    if code == "message_not_found":
        return MessageDeletedError(code)
    if code in GONE or code.startswith("restricted_action"):
        return CannotPostError(GONE.get(code, f"Slack does not let Greenroom post here ({code})."))
    if code == "missing_scope":
        return RejectedError(f"the Slack app lacks the scope {data.get('needed')}")
    return RejectedError(code)


class SlackApi:
    """The `Platform` for Slack."""

    name = "slack"
    # A `markdown` block holds 12,000 characters, and expands into blocks of which 50 fit.
    limits = MessageLimits(chars=10_000, blocks=40, tables=True)

    def __init__(self, token: str, base_url: str, session: aiohttp.ClientSession) -> None:
        # The SDK's own retries would post again after a dropped connection, without looking.
        self.client = AsyncWebClient(
            token, base_url.rstrip("/") + "/", TIMEOUT_SECONDS, session=session, retry_handlers=[]
        )
        self.session = session
        self.workspace_url = "https://slack.com/"
        self._names: dict[str, str] = {}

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
        """The key in its metadata or file's name or, should Slack drop that, its text."""
        return frozenset([key] if post.file else [key, digest(blocks.content(post)["text"])])

    async def sent(self, place: Place, after: str) -> list[OwnMessage]:
        cursor, found = None, list[OwnMessage]()
        while True:
            messages, cursor = await self._history(place, cursor, oldest=after or None)
            # A thread's first message comes whatever was asked for.
            found += (as_sent(each) for each in messages if order(each["ts"]) > order(after))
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
        return [await self._thread_message(message) for message in messages], cursor

    async def message(self, place: Place, message: str) -> ThreadMessage:
        found, _ = await self._history(place, None, oldest=message, latest=message, inclusive=True)
        for each in found:
            if each["ts"] == message:
                return await self._thread_message(each)
        raise RejectedError("the message was deleted")

    async def download(self, attachment: Attachment) -> bytes:
        if not attachment.url:
            raise RejectedError("it is not stored in Slack")
        headers = {"Authorization": f"Bearer {self.client.token}"}
        with translated():
            async with self.session.get(attachment.url, headers=headers) as response:
                # Without the scope, Slack answers with its sign-in page.
                sign_in = response.content_type == "text/html" != attachment.media_type
                if response.status >= 500:
                    raise OutcomeUnknownError(f"Slack answered {response.status}")
                if sign_in or not response.ok:
                    raise RejectedError("Slack refused it; the app needs the scope files:read")
                return await response.read()

    async def person(self, user: str) -> Person:
        """The person with this Slack id. If their name can't be fetched in time, the id is used."""
        if user not in self._names:
            with suppress(PlatformError), translated():
                async with asyncio.timeout(NAME_SECONDS):
                    found = (await self.client.users_info(user=user))["user"]
                shown = found.get("profile", {}).get("display_name")
                self._names[user] = shown or found.get("real_name") or found["name"]
        return Person(f"slack:{user}", self._names.get(user, user))

    async def plain(self, text: str) -> str:
        """A message as its author saw it, with names for ids."""
        users = list(set(re.findall(r"<@(\w+)", text)))
        people = dict(zip(users, await asyncio.gather(*map(self.person, users)), strict=True))

        def readable(token: re.Match[str]) -> str:
            target, _, label = token[1].partition("|")
            match target[:1]:
                case "@" if target[1:] in people:
                    return f"@{people[target[1:]].name}"
                case "#":
                    return f"#{label or target[1:]}"
                case "!":
                    return label or f"@{target[1:]}"
            typed = target.removeprefix("mailto:").split("://")[-1]  # Slack adds the scheme itself
            return (label or target) if label in ("", target, typed) else f"{label} ({target})"

        return html.unescape(re.sub(r"<([^<>]+)>", readable, text)).strip()

    async def _upload(self, place: Place, post: Post, file: File, key: str) -> str:
        """Uploads a file, and waits until Slack shares it, so that later posts come after it."""
        with translated():
            await self.client.files_upload_v2(
                channel=place.channel,
                thread_ts=place.thread or None,
                initial_comment=blocks.escaped(post.text),
                filename=f"{key}-{file.name}",  # an upload takes no metadata
                title=file.name,
                content=file.content,
            )
        for _ in range(SHARE_SECONDS):
            with suppress(RateLimitError, OutcomeUnknownError):
                if shared := [each for each in await self.sent(place, "") if key in each.marks]:
                    return shared[0].id
            await asyncio.sleep(1)
        raise RejectedError("Slack took the file, and did not share it")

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

    async def _thread_message(self, message: Json) -> ThreadMessage:
        from_app = "bot_id" in message
        author = message.get("username") or message.get("bot_profile", {}).get("name")
        if not author and "user" in message:
            author = (await self.person(message["user"])).name
        attached = message.get("attachments")
        # An app's `text` is often only a summary of its blocks, as with alerts.
        parts: object = [message.get("blocks"), attached] if from_app else forwarded(message)
        text = "\n".join(dict.fromkeys([message.get("text", ""), *_texts_in(parts)]))
        files = tuple(map(_attachment, message.get("files", [])))
        return ThreadMessage(message["ts"], author or "An app", await self.plain(text), files)


def as_sent(message: Json) -> OwnMessage:
    """A message with its marks. One that can't be ours has none."""
    marks = [file.get("name", "").partition("-")[0] for file in message.get("files", [])]
    if key := message.get("metadata", {}).get("event_payload", {}).get("key"):
        marks.append(str(key))
    elif "bot_id" in message:
        marks.append(digest(message.get("text", "")))
    return OwnMessage(message["ts"], frozenset(marks))


def forwarded(message: Json) -> list[Json]:
    """The messages that a person shared in theirs."""
    shared = (each for each in message.get("attachments", []) if each.get("is_share"))
    return [{"text": f"(forwarded) {each.get('text', '')}"} for each in shared]


def _attachment(file: Json) -> Attachment:
    """The token goes only to Slack: a file that lives elsewhere gets no address."""
    url = "" if file.get("is_external") else file.get("url_private", "")
    name = file.get("name", "a file")
    return Attachment(name, file.get("mimetype", ""), file.get("size", 0), url)


def _texts_in(part: Any) -> Iterator[str]:
    if isinstance(part, list):
        for each in part:
            yield from _texts_in(each)
    elif isinstance(part, dict) and part.get("type") != "actions":
        for key, value in part.items():
            is_text = key in ("text", "pretext", "title", "value") and isinstance(value, str)
            yield from [value] if is_text else _texts_in(value)
