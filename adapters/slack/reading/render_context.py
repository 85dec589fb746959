"""What is gathered while one message is rendered."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from adapters.slack.blocks import Json
from bot.text import shorten

# Stands where a mention was taken out, until the punctuation after it has gone too.
REMOVED = "\0"
MESSAGE_LINK = re.compile(r"https://[\w.-]+\.slack\.com/archives/(\w+)/p(\d+)")


@dataclass
class RenderContext:
    """The names to use, and what the message holds besides text."""

    names: Mapping[str, str] = field(default_factory=dict)
    without: str = ""  # the user whose mentions are taken out
    without_mentions: bool = False  # take out everyone's
    ids: dict[str, None] = field(default_factory=dict)  # that need a name, in order
    files: list[Json] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    links: dict[tuple[str, str], str] = field(default_factory=dict)  # to messages, by their id
    previews: set[tuple[str, str]] = field(default_factory=set)  # the messages that are shown

    def mention(self, key: str, label: str = "") -> str:
        """A person, a user group or everyone here."""
        if self.without_mentions or (key and key == self.without):
            return REMOVED
        return "@" + self._name(key, label.removeprefix("@"))

    def channel(self, key: str, label: str = "") -> str:
        """A link to a channel."""
        return "#" + self._name(key, label)

    def link(self, url: str, label: str = "") -> str:
        """A link. One that Slack made of a typed address is given back as it was typed."""
        if found := MESSAGE_LINK.match(url):
            self.links[found[1], found[2]] = url
        typed = re.sub(r"^(mailto:|tel:|\w+://)", "", url)
        return (label or url) if not url or label in ("", url, typed) else f"[{label}]({url})"

    def file(self, file: Json) -> str:
        """A file, which is then downloaded."""
        self.files.append(file)
        name, title = file.get("name"), file.get("title")
        return tag("File", name, title if title != name else "", file.get("alt_txt"))

    def image(self, image: Json) -> str:
        """An image. Only one that is a Slack file is downloaded."""
        label, url = image.get("alt_text", ""), image.get("image_url", "")
        stored = image.get("slack_file") or {}
        in_url = re.search(r"[/-](F[A-Z0-9]{6,})/", stored.get("url", ""))
        if key := stored.get("id") or (in_url and in_url[1]):
            self.files.append({"id": key, "title": label})
            return tag("Image", label)
        self.left_out.append(
            f"I did not fetch the image '{shorten(label or url, 80)}', which is on another site. "
            "Attach it as a file."
        )
        return tag("Image, not fetched", label, url)

    def unreadable(self, what: str, *details: object) -> str:
        """Names a part whose content Slack does not send, or that is unknown."""
        self.left_out.append(f"I can't read {what}. Paste its text, or attach a screenshot.")
        return tag(f"Not read, {what}", *details)

    def unknown(self, part: Json) -> str:
        """Names a part of a kind that is not known, with any plain text that it offers."""
        texts = (part.get(key) for key in ("title", "text", "fallback", "url"))
        kind = shorten(str(part.get("type") or "untyped"), 40)
        return self.unreadable(
            f"a Slack part of the type '{kind}'", *(t for t in texts if isinstance(t, str))
        )

    def _name(self, key: str, label: str) -> str:
        if not label:
            self.ids[key] = None
        return label or self.names.get(key, key)


def tag(kind: str, *details: object) -> str:
    """Something that is not text, as in '[Button: Retry]'."""
    said = joined((str(each) for each in details if each), ", ")
    return f"[{kind}: {said}]" if said else f"[{kind}]"


def joined(parts: Iterable[str], gap: str = "\n") -> str:
    """Joins the parts that are not empty."""
    return gap.join(filter(None, parts))


def quoted(text: str) -> str:
    """A block quote."""
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())


def styled(text: str, mark: str) -> str:
    """Wraps text in an emphasis mark, which must not touch a space."""
    core = text.strip()
    return text.replace(core, f"{mark}{core}{mark}", 1) if core else text
