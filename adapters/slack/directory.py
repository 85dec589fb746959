"""Who and what is behind Slack's ids: people, bots, channels and user groups."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from slack_sdk.web.async_client import AsyncWebClient

from adapters.chat.background_tasks import BackgroundTasks
from adapters.chat.platform import CannotPostError, PlatformError, RejectedError
from adapters.slack.blocks import Json
from adapters.slack.call_guard import CallGuard
from adapters.slack.errors import translated
from bot.meeting.values import Person

# An event must be acknowledged, and a form opened, in 3 s. Both count from the start of a look-up.
NAME_SECONDS, ACCOUNT_SECONDS = 1, 2
CACHE_SECONDS, RETRY_SECONDS = 300, 3
MOST_NAMES = 50  # in one message
SLACKBOT = ("USLACKBOT", "USLACK")  # which users.info does not call bots


class Author(NamedTuple):
    """Who wrote a message. Only a person has no `bot_ids`."""

    person: Person
    bot_ids: tuple[str, ...] = ()


@dataclass
class _Lookup:
    began: float
    expires: float
    done: asyncio.Event = field(default_factory=asyncio.Event)
    found: Json = field(default_factory=dict)


class Directory:
    """Looks ids up, and keeps the answers for some minutes. It never raises, or waits long."""

    def __init__(self, client: AsyncWebClient, guard: CallGuard) -> None:
        self._client, self._guard = client, guard
        self._lookups: dict[str, _Lookup] = {}
        self._running = BackgroundTasks()
        self._teams_in_events: dict[str, str] = {}  # by user

    async def close(self) -> None:
        """Ends the look-ups that are under way."""
        await self._running.cancel_all()

    async def person(self, user: str, team: str | None = None) -> Person:
        """The person with this id, whom an event says is from `team`. The id is the spare name."""
        if team:
            self._teams_in_events[user] = team
        return Person(f"slack:{user}", await self._name(user) or user)

    async def author(self, message: Json) -> Author:
        """Tells a person, who may post through an app, from a bot, a workflow and Slackbot."""
        user, bot, profile = message.get("user"), message.get("bot_id"), message.get("bot_profile")
        is_automatic = message.get("subtype") == "bot_message" or message.get("workflow_id")
        account: Json = {}
        if user and not is_automatic and user not in SLACKBOT:
            account = await self._account(user, ACCOUNT_SECONDS if bot else NAME_SECONDS)
            if not (_is_bot(account) if account else bot):
                team = message.get("user_team") or message.get("team")
                return Author(await self.person(user, team))
        # A `user` that is not known to be a bot may be a person, whom the config trusts as one.
        bot_user = user if user in SLACKBOT or _is_bot(account) else None
        app = message.get("app_id") or (profile or {}).get("app_id")
        ids = tuple(f"slack:{each}" for each in (bot, bot_user, app) if each) or ("slack:BOT",)
        name = message.get("username") or (profile or {}).get("name") or _name_of(account)
        return Author(Person(ids[0], name or ("Slackbot" if user in SLACKBOT else "An app")), ids)

    async def affiliation(self, user: str) -> tuple[set[str], bool]:
        """A person's workspaces and organisation, and whether theirs is a guest account.

        If Slack doesn't say in time, the person is a guest from the team that their event named.
        """
        if not (account := await self._account(user, ACCOUNT_SECONDS)):
            return set(filter(None, [self._teams_in_events.get(user)])), True
        grid = account.get("enterprise_user") or {}
        teams = [account.get("team_id"), account.get("enterprise_id"), grid.get("enterprise_id")]
        is_guest = bool(account.get("is_restricted") or account.get("is_ultra_restricted"))
        return set(filter(None, [*teams, *grid.get("teams", [])])), is_guest

    async def can_read(self, user: str, channel: str) -> bool:
        """Whether a person is in a channel, or it is a public one of their own workspace.

        Nothing of this is kept, as people leave channels. If Slack won't say, they can't.
        """
        teams, is_guest = await self.affiliation(user)
        with suppress(RejectedError, CannotPostError), translated():
            about = (await self._client.conversations_info(channel=channel))["channel"]
            is_public = not any(map(about.get, ("is_private", "is_im", "is_mpim")))
            if is_public and not is_guest and about.get("context_team_id") in teams:
                return True
            async for page in await self._client.conversations_members(channel=channel, limit=999):
                if user in page["members"]:
                    return True
        return False

    async def names(self, ids: Iterable[str]) -> dict[str, str]:
        """The names of those people, public channels and user groups that can be found."""
        wanted = list(ids)[:MOST_NAMES]
        found = await asyncio.gather(*map(self._name, wanted))
        return {key: name for key, name in zip(wanted, found, strict=True) if name}

    async def _name(self, key: str) -> str:
        async def channel() -> Json:
            with self._guard.calling("conversations.info", "channels:read"):
                return dict((await self._client.conversations_info(channel=key))["channel"])

        async def groups() -> Json:
            with self._guard.calling("usergroups.list", "usergroups:read"):
                listed = (await self._client.usergroups_list())["usergroups"]
            return {group["id"]: group.get("handle") or group["name"] for group in listed}

        match key[:1]:
            case "U" | "W":
                return _name_of(await self._account(key, NAME_SECONDS))
            case "C":
                found = await self._look_up(key, channel, NAME_SECONDS)
                # Slack hides a private channel's name from those who are not in it.
                return "" if found.get("is_private") else str(found.get("name", ""))
            case "S":
                return str((await self._look_up("groups", groups, NAME_SECONDS)).get(key, ""))
        return ""

    async def _account(self, user: str, seconds: float) -> Json:
        async def fetch() -> Json:
            with self._guard.calling("users.info", "users:read"):
                return dict((await self._client.users_info(user=user))["user"])

        return await self._look_up(user, fetch, seconds)

    async def _look_up(
        self, key: str, fetch: Callable[[], Awaitable[Json]], seconds: float
    ) -> Json:
        """Everyone who asks shares one call, which goes on when they stop waiting."""
        now = time.monotonic()
        if not (lookup := self._lookups.get(key)) or now > lookup.expires:
            self._lookups = {k: kept for k, kept in self._lookups.items() if now <= kept.expires}
            lookup = self._lookups[key] = _Lookup(now, now + CACHE_SECONDS)
            self._running.begin(_fill(lookup, fetch))
        try:
            async with asyncio.timeout(lookup.began + seconds - now):
                await lookup.done.wait()
        except TimeoutError:
            return {}
        return lookup.found


async def _fill(lookup: _Lookup, fetch: Callable[[], Awaitable[Json]]) -> None:
    try:
        lookup.found = await fetch()
    except PlatformError as error:
        if not isinstance(error, RejectedError):
            lookup.expires = time.monotonic() + RETRY_SECONDS
    finally:
        lookup.done.set()


def _is_bot(account: Json) -> bool:
    return any(account.get(flag) for flag in ("is_bot", "is_workflow_bot", "is_connector_bot"))


def _name_of(account: Json) -> str:
    profile = account.get("profile", {})
    names = profile.get("display_name"), account.get("real_name"), profile.get("real_name")
    return str(next(filter(None, names), account.get("name", "")))
