"""How Slack reads a message: what it shows, whom it notifies and what it fetches."""

import html
import re
import unicodedata
from itertools import groupby

from markdown_it import MarkdownIt

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
OWN_BLOCK = {"table_open", "fence", "heading_open", "hr"}

URL = re.compile(r"https?://[^\s<>|)\]]+")
TYPED = re.compile(r"<((?:[@#!]|https?://|mailto:)[^<>]+)>|(https?://[^\s<>]*[^\s<>.,;:!?)])|[&<>]")
LINKED = re.compile(r"(https?://[^\s<>]*[\w/])|(\w+@\w+\.com)\b|\b(\w+\.com)\b")
EMOJI = re.compile("([\u2600-\u27bf\U0001f300-\U0001faff])\ufe0f?")
TARGET = r"(?:!(channel|here|everyone|group)\b|!subteam\^(\w+)|@([UW][A-Z0-9]+))"
MENTION = re.compile("<" + TARGET)
# Slack writes a link as <destination|label>, so a destination such as `!channel` is a mention.
MARKDOWN_MENTION = re.compile(r"(?:<|\]\(\s*|\]:\s*)" + TARGET)
BARE_MENTION = re.compile(r"(?<!\w)@(?:channel|here|everyone)\b")


def encode(typed):
    """What a person typed, as the app receives it."""

    def replace(match):
        inner = match[1] or match[2]
        escaped = html.escape(inner or match[0], quote=False)
        return f"<{escaped}>" if inner else escaped

    return TYPED.sub(replace, typed)


def rewritten(text):
    """An app's `text` as Slack stores it: links are wrapped, and emoji are spelt out."""

    def link(found):
        url, address, host = found.groups()
        if url:
            return f"<{url}>"
        return f"<mailto:{address}|{address}>" if address else f"<http://{host}|{host}>"

    def emoji(found):
        return f":{unicodedata.name(found[1]).lower().replace(' ', '_')}:"

    return EMOJI.sub(emoji, LINKED.sub(link, text))


def walk(node):
    """Every object in a tree of JSON, parents first."""
    if isinstance(node, dict):
        yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from walk(child)


def buttons(blocks):
    """Maps each button's label to the button and the id of its block."""
    return {
        node["text"]["text"]: {**node, "block_id": block["block_id"]}
        for block in blocks
        for node in walk(block)
        if node.get("type") == "button"
    }


def shown(message):
    if not message.get("blocks"):
        return message.get("text", "")
    prose = [{**b, "accessory": None} for b in message["blocks"] if b["type"] != "actions"]
    return "\n".join(n["text"] for n in walk(prose) if isinstance(n.get("text"), str))


def expanded_size(block):
    """How many blocks this one becomes when Slack stores it."""
    if block["type"] != "markdown":
        return 1
    tokens = MARKDOWN.parse(block["text"])
    starts = [t.type in OWN_BLOCK for t in tokens if t.type in OWN_BLOCK or _opens_part(t)]
    return sum(len(list(run)) if own else 1 for own, run in groupby(starts))


def _opens_part(token):
    return token.level == 0 and token.nesting >= 0


def pings(message, *, link_names=False):
    """Ids of people and groups, and "@here" and the like. What is in doubt counts, code too."""
    text = message.get("text", "")
    found = _mentions(MENTION, text) + (BARE_MENTION.findall(text) if link_names else [])
    for node in walk(message.get("blocks")):
        match node:
            case {"type": "mrkdwn", "text": text}:
                found += _mentions(MENTION, text)
                found += [] if node.get("verbatim") else BARE_MENTION.findall(text)
            case {"type": "markdown", "text": text}:
                decoded = html.unescape(re.sub(r"\\(\W)", r"\1", text))
                found += _mentions(MARKDOWN_MENTION, decoded)
            case {"type": "broadcast", "range": everyone}:
                found.append(f"@{everyone}")
            case {"type": "user", "user_id": who} | {"type": "usergroup", "usergroup_id": who}:
                found.append(who)
    return list(dict.fromkeys(found))


def _mentions(pattern, text):
    return [f"@{room}" if room else group or user for room, group, user in pattern.findall(text)]


def previews(message, *, unfurl):
    """The URLs that Slack would fetch. Markdown images count even with previews turned off."""
    sources, images = [message.get("text", "")], []
    for node in walk(message.get("blocks")):
        match node:
            case {"type": "mrkdwn", "text": text} | {"type": "link", "url": text}:
                sources.append(text)
            case {"type": "markdown", "text": text}:
                sources.append(text)
                inline = [child for t in MARKDOWN.parse(text) for child in t.children or []]
                images += [t.attrs["src"] for t in inline if t.type == "image"]
    links = URL.findall("\n".join(sources)) if unfurl else []
    return list(dict.fromkeys(images + links))
