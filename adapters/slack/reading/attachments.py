"""A message's `attachments`: alerts, pasted tables, forwards, and previews of links."""

from contextlib import suppress

from adapters.slack.blocks import Json
from adapters.slack.reading import layout
from adapters.slack.reading.mrkdwn import as_typed, mrkdwn
from adapters.slack.reading.render_context import (
    MESSAGE_LINK,
    RenderContext,
    joined,
    quoted,
    styled,
    tag,
)
from bot.text import utc


def attachments(context: RenderContext, message: Json) -> str:
    """All of a message's attachments. A malformed one is named."""

    def one(attachment: Json) -> str:
        try:
            return (_message if is_message(attachment) else _attachment)(context, attachment)
        except layout.MALFORMED:
            return context.unknown({**attachment, "type": "attachment"})

    return joined(map(one, message.get("attachments") or []), "\n\n")


def is_message(attachment: Json) -> bool:
    """Whether it shows another message: a forward, or the preview of a link to one."""
    return any(attachment.get(key) for key in ("is_share", "is_msg_unfurl", "message_blocks"))


def _attachment(context: RenderContext, attachment: Json) -> str:
    author = context.link(
        attachment.get("author_link", ""), _text(context, attachment, "author_name")
    )
    shown = joined(
        [
            mrkdwn(context, attachment.get("pretext", "")),
            _text(context, attachment, "service_name"),
            joined([author, _text(context, attachment, "author_subname")], " "),
            _body(context, attachment, mrkdwn(context, attachment.get("text", ""))),
            _footer(context, attachment),
        ]
    )
    link = attachment.get("from_url") or attachment.get("app_unfurl_url")
    shown = shown or _text(context, attachment, "fallback")
    if not shown and attachment.keys() - {"id", "color", "fallback", "text", "mrkdwn_in"}:
        return context.unreadable("an attachment that has no text", link)
    return joined([tag("Link preview", link) if link else "", shown])


def _message(context: RenderContext, attachment: Json) -> str:
    inner = [each.get("message", {}) for each in attachment.get("message_blocks", [])]
    # `text` only repeats the blocks, if there are any.
    text = joined((layout.blocks(context, each.get("blocks", [])) for each in inner), "\n\n")
    if attachment.get("blocks") in [each.get("blocks") for each in inner]:
        attachment = {**attachment, "blocks": []}  # Slack may send the one message in both places
    if not (text or attachment.get("blocks")):
        text = mrkdwn(context, joined(each.get("text", "") for each in inner or [attachment]))
        text = text or mrkdwn(context, attachment.get("text", ""))
    parts = [mrkdwn(context, attachment.get("pretext", "")), _body(context, attachment, text)]
    parts += (attachments(context, each) for each in [attachment, *inner])
    files = attachment.get("files") or [file for each in inner for file in each.get("files", [])]
    shown = joined([*parts, *map(context.file, files)]) or _text(context, attachment, "fallback")
    url = attachment.get("from_url") or attachment.get("original_url") or ""
    if not shown:
        return context.unreadable("a shared message that Slack does not show here", url)
    context.previews.add(
        (attachment.get("channel_id", ""), str(attachment.get("ts")).replace(".", ""))
    )
    context.previews.update(MESSAGE_LINK.findall(f"{url} {attachment.get('original_url')}"))
    author = attachment.get("author_name") or attachment.get("author_subname")
    channel, name = attachment.get("channel_id", ""), attachment.get("channel_name", "")
    heading = tag(
        "Forwarded message" if attachment.get("is_share") else "Linked message",
        author and f"from {author}",
        (channel or name) and f"in {context.channel(channel, name)}",
        url,
    )
    return f"{heading}\n{quoted(joined([shown, _footer(context, attachment)]))}"


def _body(context: RenderContext, attachment: Json, text: str) -> str:
    title = context.link(attachment.get("title_link", ""), _text(context, attachment, "title"))
    parts = [styled(title, "**"), text]
    for field in attachment.get("fields") or []:
        value = mrkdwn(context, "" if field.get("value") is None else str(field["value"]))
        parts.append(joined([_text(context, field, "title"), value], ": "))
    parts.append(layout.blocks(context, attachment.get("blocks") or []))
    if url := attachment.get("image_url"):
        # The picture in a link's preview is the page's decoration, which nobody meant to show.
        is_preview = attachment.get("from_url") and title
        parts.append(tag("Image, not fetched", url) if is_preview else context.image(attachment))
    if attachment.get("video_url") or attachment.get("video_html"):
        parts.append(context.unreadable("a video", attachment.get("video_url")))
    if attachment.get("list_record") or attachment.get("list_records") or attachment.get("list"):
        parts.append(context.unreadable("a Slack list"))
    if not is_message(attachment):
        parts += map(context.file, attachment.get("files", []))
    parts.append(joined((layout.part(context, a) for a in attachment.get("actions") or []), " "))
    return joined(parts)


def _footer(context: RenderContext, attachment: Json) -> str:
    time = ""
    with suppress(*layout.MALFORMED):
        time = utc(float(attachment["ts"]))
    return joined([_text(context, attachment, "footer"), time], ", ")


def _text(context: RenderContext, part: Json, key: str) -> str:
    return as_typed(context, str(part.get(key) or ""))
