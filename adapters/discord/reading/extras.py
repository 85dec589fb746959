"""What a message holds besides text: files to fetch, and parts that can't be read."""

import mimetypes
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import unquote

from adapters.chat.platform import Attachment
from adapters.discord.cdn import is_discords
from adapters.discord.reading.payloads import Json


@dataclass
class Extras:
    """Collects them while a message is rendered. Each method returns the line to show in place."""

    attachments: list[Attachment] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def unread(self, what: str, cure: str = "Paste its text, or attach a screenshot.") -> str:
        """Names a part that can't be read."""
        self.left_out.append(f"I could not read {what}. {cure}")
        return f"[Not read: {what}]"

    def file(self, file: Json) -> str:
        """Adds a file that was attached."""
        name, media_type = file["filename"], file.get("content_type") or ""
        self.attachments.append(Attachment(name, media_type, file.get("size", 0), file["url"]))
        return _line("File", name, file.get("title"), file.get("description"))

    def image(self, media: Json, description: str | None = None) -> str:
        """Adds an embed's or a component's image. It is fetched only from Discord's copy."""
        name = _file_name(media)
        media_type = media.get("content_type") or mimetypes.guess_type(name)[0] or "image/png"
        if media_type.startswith("video/"):
            return self.video(media)
        copies = [media.get("proxy_url"), media.get("url")]
        return self._add("Image", Attachment(name, media_type, 0, _ours(copies)), description)

    def video(self, media: Json) -> str:
        """Names a video, which no model is shown."""
        return self.unread(f"the video {_file_name(media)}", "Attach a screenshot of what matters.")

    def file_component(self, component: Json) -> str:
        """Adds a component's file. The media proxy serves only pictures, so the CDN comes first."""
        media = component.get("file", {})
        name, url = component.get("name"), _ours([media.get("url"), media.get("proxy_url")])
        media_type, size = media.get("content_type") or "", component.get("size", 0)
        return self._add("File", Attachment(name or _file_name(media), media_type, size, url), None)

    def _add(self, kind: str, file: Attachment, description: str | None) -> str:
        if not file.url:
            what = f"the {kind.lower()} {file.name}, of which Discord has no copy"
            return " ".join(filter(None, [self.unread(what, "Attach it."), description]))
        self.attachments.append(file)
        return _line(kind, file.name, description)


def _ours(addresses: list[str | None]) -> str:
    return next((each for each in addresses if each and is_discords(each)), "")


def _file_name(media: Json) -> str:
    path = (media.get("url") or "").partition("?")[0].partition("#")[0]
    return unquote(PurePosixPath(path).name)[-100:] or "unnamed"


def _line(kind: str, *about: str | None) -> str:
    return f"[{kind}: {', '.join(filter(None, about))}]"
