"""The app that a team creates in its own workspace."""

from typing import Any

SCOPES = {
    "app_mentions:read": "hear a mention",
    "channels:history": "hear replies, and read a thread, in public channels",
    "chat:write": "post, edit, and delete a post that was doubled",
    "chat:write.customize": "post under each agent's name and picture",
    "commands": "offer /greenroom",
    "files:read": "read attached files",
    "files:write": "attach what is too long for a message",
    "groups:history": "hear replies, and read a thread, in private channels",
    "im:history": "hear direct messages",
    "usergroups:read": "look up approvers and admins who are listed as a user group",
    "users:read": "tell agents who is speaking",
}
OPTIONAL_SCOPES = {
    "channels:read": "name a public channel that someone links to, and show it in an inbox",
    "groups:read": "show a private channel in its members' inboxes",
    "mpim:history": "hear replies, and read files, in group direct messages",
    "reactions:write": "show with a reaction that a mention was heard",
}
EVENTS = [
    "app_home_opened",
    "app_mention",
    "message.channels",
    "message.groups",
    "message.im",
    "message.mpim",
]
METADATA = "greenroom_post"
FORK = "fork"
PATH = "/slack/events"


def manifest(public_url: str | None = None) -> dict[str, Any]:
    """The app's manifest: for Socket Mode or, given a public URL, for HTTP."""
    url = f"{public_url.rstrip('/')}{PATH}" if public_url else None
    request_url = {"request_url": url} if url else {}
    command = {
        "command": "/greenroom",
        "description": "Convene AI experts",
        "usage_hint": "[inbox | search WORDS | status | spaces | freeze | help]",
        "should_escape": False,
        **({"url": url} if url else {}),
    }
    fork = {
        "name": "Fork from here",
        "type": "message",
        "callback_id": FORK,
        "description": "Go on from this turn in a new thread",
    }
    metadata = {
        "title": "Greenroom post",
        "description": "Lets Greenroom find a post again, so that it is not sent twice",
        "type": "object",
        "properties": {"key": {"type": "string"}},
        "required": ["key"],
    }
    return {
        "_metadata": {"major_version": 2},  # the version that has `events`
        "display_information": {"name": "Greenroom", "description": "AI experts in a thread"},
        "features": {
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": "Greenroom", "always_online": True},
            "slash_commands": [command],
            "shortcuts": [fork],
        },
        "oauth_config": {"scopes": {"bot": sorted(SCOPES | OPTIONAL_SCOPES)}},
        "settings": {
            "event_subscriptions": {"bot_events": EVENTS, **request_url},
            "interactivity": {"is_enabled": True, **request_url},
            "socket_mode_enabled": not url,
        },
        "events": {METADATA: metadata},
    }
