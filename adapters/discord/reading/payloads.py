"""Facts about a message, from its JSON."""

from typing import Any

Json = dict[str, Any]

REPLY, THREAD_STARTER = 19, 21
SPOKEN = (0, REPLY, 20, 23)  # the last two are an app's answers to commands


def is_from_bot(message: Json) -> bool:
    """Whether a bot, a webhook or Discord itself wrote it."""
    author = message.get("author", {})
    return bool(author.get("bot") or author.get("system") or message.get("webhook_id"))


def is_reply(message: Json) -> bool:
    """Whether it was sent with Discord's Reply."""
    return message.get("type") == REPLY


def user_name(user: Json, member: Json | None = None) -> str:
    """The name that people see."""
    return str((member or {}).get("nick") or user.get("global_name") or user.get("username", ""))


def author_name(message: Json) -> str:
    """The name over a message."""
    return user_name(message.get("author", {}), message.get("member"))


def button_ids(message: Json) -> list[str]:
    """The ids of the buttons in a message's rows."""
    buttons = (each for row in message.get("components", []) for each in row.get("components", []))
    return [each["custom_id"] for each in buttons if each.get("custom_id")]
