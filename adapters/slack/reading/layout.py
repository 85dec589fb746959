"""Block Kit's blocks."""

import json
from collections.abc import Callable, Iterable

from adapters.slack.blocks import Json
from adapters.slack.reading.controls import control
from adapters.slack.reading.mrkdwn import text_object
from adapters.slack.reading.render_context import RenderContext, joined, styled, tag
from adapters.slack.reading.rich_text import PARTS, rich_text

MALFORMED = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)

# Blocks that are only their parts, one under the other: the keys, in the order shown.
_STACKS = {
    "section": ("text", "fields", "accessory"),
    "input": ("label", "element", "hint"),
    "card": ("hero_image", "title", "subtitle", "body", "subtext", "actions"),
    "container": ("title", "rich_text_title", "subtitle", "child_blocks"),
    "plan": ("title", "tasks"),
    "action_cell": ("element",),
    "auth_provider": ("name", "description", "connected_identity", "accessory"),
}


def blocks(context: RenderContext, parts: Iterable[Json]) -> str:
    """Blocks, with an empty line between them."""
    return joined((part(context, each) for each in parts), "\n\n")


def part(context: RenderContext, node: Json | list[Json] | str | None) -> str:
    """A block, an element or a text object, or a list of them. A malformed one is named."""
    if isinstance(node, list):
        return joined(part(context, each) for each in node)
    if not isinstance(node, dict):
        return str(node or "")
    try:
        if keys := _STACKS.get(node.get("type", "")):
            return joined(part(context, node.get(key)) for key in keys)
        return _RENDERERS.get(node.get("type", ""), control)(context, node)
    except MALFORMED:
        return context.unknown(node)


def _row(context: RenderContext, block: Json) -> str:
    return joined((part(context, each) for each in block.get("elements", [])), " ")


def _context(context: RenderContext, block: Json) -> str:
    """Its images are icons, so nobody is told that they were not fetched."""

    def element(each: Json) -> str:
        is_icon = each.get("type") == "image" and not each.get("slack_file")
        return tag("Icon", each.get("alt_text")) if is_icon else part(context, each)

    return joined(map(element, block.get("elements", [])), " ")


def _table(context: RenderContext, block: Json) -> str:
    def cell(content: Json | None) -> str:
        return part(context, content).strip().replace("|", "\\|").replace("\n", "<br>")

    rows = [[cell(each) for each in row] for row in block.get("rows", [])]
    width = max(map(len, rows), default=0)
    rows[1:1] = [["---"] * width] if rows else []
    lines = ("| " + " | ".join(row + [""] * (width - len(row))) + " |" for row in rows)
    return joined([part(context, block.get("caption")), "\n".join(lines)], "\n\n")


def _number(context: RenderContext, cell: Json) -> str:
    return str(cell.get("text") or cell["value"])


def _image(context: RenderContext, block: Json) -> str:
    return joined([part(context, block.get("title")), context.image(block)])


def _video(context: RenderContext, block: Json) -> str:
    title = context.link(
        block.get("title_url") or block["video_url"], part(context, block.get("title"))
    )
    about = (part(context, block.get(k)) for k in ("description", "author_name", "provider_name"))
    return context.unreadable("a video", title, block.get("alt_text"), *about)


def _task(context: RenderContext, block: Json) -> str:
    heading = tag("Task", part(context, block.get("title")), block.get("status"))
    return joined(
        [heading, *(part(context, block.get(k)) for k in ("details", "output", "sources"))]
    )


def _chart(context: RenderContext, block: Json) -> str:
    figures = json.dumps(block["chart"], ensure_ascii=False)
    return f"{tag('Chart', part(context, block.get('title')))}\n{figures}"


def _file(context: RenderContext, block: Json) -> str:
    file = block.get("file")
    return context.file(file) if file else context.unreadable("a file that is stored outside Slack")


def _call(context: RenderContext, block: Json) -> str:
    call = block.get("call", {}).get("v1", {})
    return tag("Call", call.get("name"), call.get("join_url"))


_RENDERERS: dict[str, Callable[[RenderContext, Json], str]] = {
    **dict.fromkeys(["mrkdwn", "plain_text", "raw_text"], text_object),
    **dict.fromkeys(["actions", "context_actions"], _row),
    **dict.fromkeys(["table", "data_table"], _table),
    **dict.fromkeys(PARTS, lambda context, b: rich_text(context, {"elements": [b]})),
    "alert": lambda context, b: tag("Alert", b.get("level")) + " " + part(context, b.get("text")),
    "call": _call,
    "carousel": lambda context, b: blocks(context, b["elements"]),
    "context": _context,
    "data_visualization": _chart,
    "divider": lambda context, b: "---",
    "file": _file,
    "header": lambda context, b: styled(part(context, b.get("text")), "**"),
    "icon": lambda context, b: tag("Icon", b.get("name")),
    "image": _image,
    "markdown": lambda context, b: str(b["text"]),
    "raw_number": _number,
    "rich_text": rich_text,
    "share_shortcut": lambda context, b: tag("Workflow", b.get("title"), b.get("description")),
    "task_card": _task,
    "url": lambda context, b: context.link(b["url"], b.get("text", "")),
    "video": _video,
}
