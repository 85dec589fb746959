"""An embed as Markdown."""

from adapters.discord.reading.extras import Extras
from adapters.discord.reading.markup import Markup, time_in_words
from adapters.discord.reading.payloads import Json


def embed_text(embed: Json, markup: Markup, extras: Extras) -> str:
    """Each part on a line of its own, in the order in which Discord shows them."""
    provider, author = embed.get("provider") or {}, embed.get("author") or {}
    title = markup.plain(embed.get("title"))
    images = filter(None, [embed.get("thumbnail"), embed.get("image")])
    lines = [
        _link(provider.get("name"), provider.get("url")),
        _link(author.get("name"), author.get("url")),
        _link(title and f"**{title}**", embed.get("url")),
        markup.plain(embed.get("description")),
        *(_field(each, markup) for each in embed.get("fields") or []),
        *(extras.image(each, each.get("description")) for each in images),
        extras.video(embed["video"]) if embed.get("video") else "",
        (embed.get("footer") or {}).get("text"),
        time_in_words(embed.get("timestamp")),
    ]
    kind = embed.get("type", "rich")
    if text := "\n".join(filter(None, lines)):
        return text
    return "" if kind == "rich" else extras.unread(f"an embed of the type '{kind}'")


def _link(label: str | None, url: str | None) -> str:
    return f"[{label}]({url})" if label and url else label or url or ""


def _field(field: Json, markup: Markup) -> str:
    """Bots lay fields out with blank ones, which hold only a zero-width space."""
    name, value = (markup.plain(field.get(key)).strip("\u200b") for key in ("name", "value"))
    gap = "\n" if "\n" in value else " "
    return f"{name.removesuffix(':')}:{gap}{value}".strip() if name else value
