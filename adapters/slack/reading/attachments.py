"""A message's `attachments`: alerts, pasted tables, forwards, and previews of links."""

from contextlib import suppress

from adapters.slack.blocks import Json
from adapters.slack.reading import layout
from adapters.slack.reading.mrkdwn import as_typed, mrkdwn
from adapters.slack.reading.page import MESSAGE_LINK, Page, joined, quoted, styled, tag
from bot.text import utc


def attachments(page: Page, message: Json) -> str:
    """All of a message's attachments. A malformed one is named."""

    def one(attachment: Json) -> str:
        try:
            return (_message if is_message(attachment) else _attachment)(page, attachment)
        except layout.MALFORMED:
            return page.unknown({**attachment, "type": "attachment"})

    return joined(map(one, message.get("attachments") or []), "\n\n")


def is_message(attachment: Json) -> bool:
    """Whether it shows another message: a forward, or the preview of a link to one."""
    return any(attachment.get(key) for key in ("is_share", "is_msg_unfurl", "message_blocks"))


def _attachment(page: Page, attachment: Json) -> str:
    author = page.link(attachment.get("author_link", ""), _text(page, attachment, "author_name"))
    shown = joined(
        [
            mrkdwn(page, attachment.get("pretext", "")),
            _text(page, attachment, "service_name"),
            joined([author, _text(page, attachment, "author_subname")], " "),
            _body(page, attachment, mrkdwn(page, attachment.get("text", ""))),
            _footer(page, attachment),
        ]
    )
    link = attachment.get("from_url") or attachment.get("app_unfurl_url")
    shown = shown or _text(page, attachment, "fallback")
    if not shown and attachment.keys() - {"id", "color", "fallback", "text", "mrkdwn_in"}:
        return page.unreadable("an attachment that has no text", link)
    return joined([tag("Link preview", link) if link else "", shown])


def _message(page: Page, attachment: Json) -> str:
    inner = [each.get("message", {}) for each in attachment.get("message_blocks", [])]
    # `text` only repeats the blocks, if there are any.
    text = joined((layout.blocks(page, each.get("blocks", [])) for each in inner), "\n\n")
    if attachment.get("blocks") in [each.get("blocks") for each in inner]:
        attachment = {**attachment, "blocks": []}  # Slack may send the one message in both places
    if not (text or attachment.get("blocks")):
        text = mrkdwn(page, joined(each.get("text", "") for each in inner or [attachment]))
        text = text or mrkdwn(page, attachment.get("text", ""))
    parts = [mrkdwn(page, attachment.get("pretext", "")), _body(page, attachment, text)]
    parts += (attachments(page, each) for each in [attachment, *inner])
    files = attachment.get("files") or [file for each in inner for file in each.get("files", [])]
    shown = joined([*parts, *map(page.file, files)]) or _text(page, attachment, "fallback")
    url = attachment.get("from_url") or attachment.get("original_url") or ""
    if not shown:
        return page.unreadable("a shared message that Slack does not show here", url)
    page.previews.add(
        (attachment.get("channel_id", ""), str(attachment.get("ts")).replace(".", ""))
    )
    page.previews.update(MESSAGE_LINK.findall(f"{url} {attachment.get('original_url')}"))
    author = attachment.get("author_name") or attachment.get("author_subname")
    channel, name = attachment.get("channel_id", ""), attachment.get("channel_name", "")
    heading = tag(
        "Forwarded message" if attachment.get("is_share") else "Linked message",
        author and f"from {author}",
        (channel or name) and f"in {page.channel(channel, name)}",
        url,
    )
    return f"{heading}\n{quoted(joined([shown, _footer(page, attachment)]))}"


def _body(page: Page, attachment: Json, text: str) -> str:
    title = page.link(attachment.get("title_link", ""), _text(page, attachment, "title"))
    parts = [styled(title, "**"), text]
    for field in attachment.get("fields") or []:
        value = mrkdwn(page, "" if field.get("value") is None else str(field["value"]))
        parts.append(joined([_text(page, field, "title"), value], ": "))
    parts.append(layout.blocks(page, attachment.get("blocks") or []))
    if url := attachment.get("image_url"):
        # The picture in a link's preview is the page's decoration, which nobody meant to show.
        is_preview = attachment.get("from_url") and title
        parts.append(tag("Image, not fetched", url) if is_preview else page.image(attachment))
    if attachment.get("video_url") or attachment.get("video_html"):
        parts.append(page.unreadable("a video", attachment.get("video_url")))
    if attachment.get("list_record") or attachment.get("list_records") or attachment.get("list"):
        parts.append(page.unreadable("a Slack list"))
    if not is_message(attachment):
        parts += map(page.file, attachment.get("files", []))
    parts.append(joined((layout.part(page, a) for a in attachment.get("actions") or []), " "))
    return joined(parts)


def _footer(page: Page, attachment: Json) -> str:
    time = ""
    with suppress(*layout.MALFORMED):
        time = utc(float(attachment["ts"]))
    return joined([_text(page, attachment, "footer"), time], ", ")


def _text(page: Page, part: Json, key: str) -> str:
    return as_typed(page, str(part.get(key) or ""))
