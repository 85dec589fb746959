"""Files, to and from Slack."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from urllib.parse import urlsplit

import aiohttp
from slack_sdk.web.async_client import AsyncWebClient

from adapters.chat.platform import (
    Attachment,
    File,
    OutcomeUnknownError,
    RateLimitError,
    RejectedError,
)
from adapters.slack import blocks
from adapters.slack.blocks import Json
from adapters.slack.call_guard import CallGuard
from adapters.slack.errors import translated
from bot.meeting.values import Place
from bot.proxies import proxy_for

SHARE_SECONDS = 20
DOWNLOAD_SECONDS = 60
SLACK_HOSTS = (".slack.com", ".slack-gov.com")
GONE = ("tombstone", "hidden_by_limit")


class Files:
    """Uploads, looks up and downloads files."""

    def __init__(
        self, client: AsyncWebClient, session: aiohttp.ClientSession, guard: CallGuard
    ) -> None:
        self._client, self._session, self._guard = client, session, guard

    async def attachments(self, files: Iterable[Json]) -> tuple[tuple[Attachment, ...], list[str]]:
        """The files that can be downloaded, and a sentence for each of the others."""
        found, left_out = [], []
        for file in files:
            try:
                found.append(await self._attachment(file))
            except RejectedError as why:
                name = file.get("name") or file.get("title") or "a file"
                left_out.append(f"I left out {name}: {why}. Attach a copy of it.")
        return tuple(found), left_out

    async def download(self, attachment: Attachment) -> bytes:
        """Fetches a file that `attachments` returned."""
        url, headers = attachment.url, {"Authorization": f"Bearer {self._client.token}"}
        timeout = aiohttp.ClientTimeout(total=DOWNLOAD_SECONDS)
        with translated():
            request = self._session.get(url, headers=headers, proxy=proxy_for(url), timeout=timeout)
            async with request as response:
                # Without the scope, Slack answers with its sign-in page.
                sign_in = response.content_type == "text/html" != attachment.media_type
                if response.status >= 500:
                    raise OutcomeUnknownError(f"Slack answered {response.status}")
                if sign_in or not response.ok:
                    raise RejectedError("Slack refused it; the app needs the scope files:read")
                return await response.read()

    async def upload(self, place: Place, file: File, comment: str) -> str:
        """Sends a file, and returns its id. The SDK's helper would use the API's proxy for it."""
        with translated():
            slot = await self._client.files_getUploadURLExternal(
                filename=file.name, length=len(file.content)
            )
            url = slot["upload_url"]
            async with self._session.post(
                url, data=file.content, proxy=proxy_for(url), raise_for_status=True
            ):
                pass
            await self._client.files_completeUploadExternal(
                files=[{"id": slot["file_id"], "title": file.name}],
                channel_id=place.channel,
                thread_ts=place.thread or None,
                initial_comment=blocks.escaped(comment),
            )
        return str(slot["file_id"])

    async def wait_until_shared(
        self, place: Place, file: str, in_thread: Callable[[], Awaitable[str | None]]
    ) -> str:
        """The message that shows an upload. `in_thread` finds it if Slack won't describe files."""
        looks = 0
        while looks < SHARE_SECONDS:
            try:
                try:
                    message = _shared_as(await self._info(file), place)
                except RejectedError:
                    message = await in_thread()
            except RateLimitError as error:
                await asyncio.sleep(error.seconds)
                continue
            except OutcomeUnknownError:
                message = None
            if message:
                return message
            looks += 1
            await asyncio.sleep(1)
        raise RejectedError("Slack took the file, and did not share it")

    async def _attachment(self, file: Json) -> Attachment:
        if file.get("mode") in GONE:
            raise RejectedError("Slack no longer shows it")
        if file.get("id") and not (file.get("url_private") or file.get("is_external")):
            file = await self._info(file["id"])  # as in image blocks, and in Slack Connect
        url = file.get("url_private", "")
        if file.get("is_external") or not self._is_slack(url):
            raise RejectedError("it is not stored in Slack")
        name = file.get("name") or "a file"
        return Attachment(name, file.get("mimetype", ""), file.get("size", 0), url)

    async def _info(self, file: str) -> Json:
        with self._guard.calling("files.info", "files:read"):
            return dict((await self._client.files_info(file=file))["file"])

    def _is_slack(self, url: str) -> bool:
        """The token goes only to Slack."""
        try:
            parts = urlsplit(url)
        except ValueError:
            return False
        is_slack = parts.scheme == "https" and (parts.hostname or "").endswith(SLACK_HOSTS)
        return is_slack or parts[:2] == urlsplit(self._client.base_url)[:2]


def _shared_as(file: Json, place: Place) -> str | None:
    by_channel = (file.get("shares") or {}).values()  # public ones, and private ones
    shares = (share for each in by_channel for share in each.get(place.channel, []))
    return next((str(share["ts"]) for share in shares), None)
