"""The shapes of the messages that people and other apps post."""

import re
import uuid

from tests.doubles.slack import content

ALERTS = "Monitor"


def typed(text):
    """The `text` and the `rich_text` block that Slack's clients make of what someone types."""
    elements, end = [], 0
    for token in content.TYPED.finditer(text):
        if inner := token[1] or token[2]:
            elements += [{"type": "text", "text": text[end : token.start()]}, _element(inner)]
            end = token.end()
    elements.append({"type": "text", "text": text[end:]})
    section = {
        "type": "rich_text_section",
        "elements": [e for e in elements if e.get("text") != ""],
    }
    blocks = [{"type": "rich_text", "elements": [section]}] if text else None
    return {"text": content.encode(text), "blocks": blocks}


def message(user, text):
    return {"user": user, "client_msg_id": str(uuid.uuid4()), **typed(text)}


def table(rows):
    """A pasted table. Its cells are raw text, or rich text if they have a style."""

    def bold(text):
        run = {"type": "text", "text": text, "style": {"bold": True}}
        return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [run]}]}

    head, *body = [[str(cell) for cell in row] for row in rows]
    cells = [[{"type": "raw_text", "text": cell} for cell in row] for row in body]
    block = {"type": "table", "rows": [list(map(bold, head)), *cells]}
    return {"fallback": "[no preview available]", "blocks": [block]}


def forwarded_alert(alert, channel, ts):
    fields = [
        {"type": "mrkdwn", "text": content.encode(f"*{label}*: {value}")}
        for label, value in alert["fields"].items()
    ]
    blocks = [{"type": "header", "text": {"type": "plain_text", "text": alert["title"]}}]
    blocks += [{"type": "section", "fields": fields}] if fields else []
    return preview(channel, ts, ALERTS, {"blocks": blocks}) | {"is_share": True}


def preview(channel, ts, author, shown):
    """How Slack shows one message in another."""
    inner = {"channel": channel, "ts": ts, "message": {"blocks": shown.get("blocks") or []}}
    return {
        "is_msg_unfurl": True,
        "from_url": link(channel, ts),
        "channel_id": channel,
        "ts": ts,
        "author_name": author,
        "text": shown.get("text", ""),
        "fallback": f"[Today] {author}: {shown.get('text', '')}",
        "message_blocks": [inner],
    }


def link(channel, ts):
    return f"https://acme.slack.com/archives/{channel}/p{ts.replace('.', '')}"


def _element(token):
    target, _, label = token.partition("|")
    match re.match(r"@|#|!subteam\^|!|", target)[0]:
        case "@":
            return {"type": "user", "user_id": target[1:]}
        case "#":
            return {"type": "channel", "channel_id": target[1:]}
        case "!subteam^":
            return {"type": "usergroup", "usergroup_id": target.partition("^")[2]}
        case "!":
            return {"type": "broadcast", "range": target[1:]}
    return {"type": "link", "url": target, **({"text": label} if label else {})}
