"""The `rich_text` block, which holds what people type."""

import re
from contextlib import suppress

from adapters.slack.blocks import Json
from adapters.slack.reading.render_context import REMOVED, RenderContext, quoted, styled
from bot.text import utc

_MARKS = {"code": "`", "italic": "_", "bold": "**", "strike": "~~"}
# Links to things whose content is not in the message.
_ELSEWHERE = {
    "canvas": "a linked canvas",
    "canvas_message_unfurl": "a message in a canvas",
    "file": "a linked file",
    "list_record": "an item of a Slack list",
    "salesforce_data_field": "a Salesforce field",
}
PARTS = ("rich_text_section", "rich_text_quote", "rich_text_preformatted", "rich_text_list")
_LINKS = ("link", "citation", "attachment_mention", "work_object_mention", "workflow_mention")


def rich_text(context: RenderContext, block: Json) -> str:
    """A block's paragraphs, lists, quotes and code."""
    parts = (_part(context, part) for part in block.get("elements", []))
    return "".join(part if part.endswith("\n") else f"{part}\n" for part in parts).rstrip("\n")


def _part(context: RenderContext, part: Json) -> str:
    match part.get("type"):
        case "rich_text_section":
            return _line(context, part)
        case "rich_text_quote":
            return quoted(_line(context, part)) + "\n\n"
        case "rich_text_preformatted":
            code = "".join(_code(context, each) for each in part.get("elements", []))
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
            return f"{fence}{part.get('language', '')}\n{code}\n{fence}"
        case "rich_text_list":
            return _list(context, part)
    return _inline(context, part)


def _list(context: RenderContext, part: Json) -> str:
    indent, lines = "    " * min(part.get("indent", 0), 8), []
    for number, item in enumerate(part.get("elements", []), part.get("offset", 0) + 1):
        marker = f"{number}." if part.get("style") == "ordered" else "-"
        lines.append(f"{indent}{marker} " + _part(context, item).replace("\n", f"\n{indent}  "))
    return quoted("\n".join(lines)) if part.get("border") else "\n".join(lines)


def _line(context: RenderContext, part: Json) -> str:
    return "".join(_inline(context, element) for element in part.get("elements", []))


def _code(context: RenderContext, element: Json) -> str:
    is_link = element.get("type") == "link"
    return str(element.get("text") or element["url"]) if is_link else _content(context, element)


def _inline(context: RenderContext, element: Json) -> str:
    text, style = _content(context, element), element.get("style")
    for name, mark in _MARKS.items():
        if isinstance(style, dict) and style.get(name) and text != REMOVED:
            text = styled(text, mark)
    return text


def _content(context: RenderContext, element: Json) -> str:
    text, url = element.get("text") or "", element.get("url") or ""
    match element.get("type"):
        case "text" | "tag":
            return text
        case "user" | "canvas_user_mention":
            return context.mention(element["user_id"])
        case "usergroup":
            return context.mention(element["usergroup_id"])
        case "team":
            return context.mention(element["team_id"])
        case "broadcast":
            return context.mention("", element.get("range") or "here")
        case "channel":
            return context.channel(element["channel_id"])
        case "emoji":
            return _emoji(element)
        case "color":
            return str(element["value"])
        case "date":
            return context.link(url, element.get("fallback") or utc(float(element["timestamp"])))
        case "message_mention":
            message = element["channel_id"], element["message_ts"].replace(".", "")
            context.links[message] = url or text or "a message"
            return context.link(url, text) or "[A link to a message]"
        case kind if kind in PARTS:
            return _part(context, element)
        case kind if kind in _LINKS:
            return context.link(url, text)
        case kind if kind in _ELSEWHERE:
            return context.unreadable(_ELSEWHERE[kind], context.link(url, text))
    return context.unknown(element)


def _emoji(element: Json) -> str:
    with suppress(KeyError, ValueError):
        return "".join(chr(int(code, 16)) for code in element["unicode"].split("-"))
    return f":{element['name']}:"
