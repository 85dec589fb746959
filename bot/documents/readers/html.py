"""HTML, through Beautiful Soup and markdownify."""

import re
import sys
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from bot.documents.outline import Outline

CLUTTER = (
    "aside, footer, iframe, nav, noscript, script, select, style, svg, template, title, "
    "[hidden], [role=navigation], .headerlink"
)
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
MARKED_HEADING = re.compile(r"\0(\d)(.*)")  # no text has this character, and many have a '#'


class _Converter(MarkdownConverter):
    def convert_hN(self, n: int, el: Tag, text: str, parent_tags: Any) -> str:  # noqa: N802
        return text if "_inline" in parent_tags else f"\n\n\0{n}{' '.join(text.split())}\n\n"

    def convert_td(self, el: Tag, text: str, parent_tags: Any) -> str:
        cell: str = super().convert_td(el, text.replace("|", r"\|"), parent_tags)  # type: ignore[misc]
        return cell

    convert_th = convert_td

    def process_text(self, el: Any, parent_tags: Any = None) -> str:
        text: str = super().process_text(el, parent_tags)  # type: ignore[misc]
        return text if "pre" in (parent_tags or ()) else text.replace("\n", " ")


def read(content: bytes, name: str) -> Outline:
    """Reads a page's prose, lists, code and tables, without its menus, links and scripts."""
    sys.setrecursionlimit(20_000)  # tags that are never closed nest deeply
    soup, outline = BeautifulSoup(content, "lxml"), Outline()
    title = " ".join(soup.title.get_text().split()) if soup.title else ""
    for tag in soup.select(CLUTTER):
        tag.decompose()
    _remove_layout_tables(soup)
    converter = _Converter(
        strip=["a", "img", "b", "strong", "i", "em", "hr"],
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    before, *parts = MARKED_HEADING.split(converter.convert_soup(soup))
    if parts[:1] != ["1"]:
        outline.heading(1, title)
    elif title and parts[1] not in title:
        if before.strip():
            outline.heading(1, title)
        else:  # by itself, the title would be a passage with no text
            parts[1] = f"{title}: {parts[1]}"
    outline.add(before.strip())
    for level, heading, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        outline.heading(int(level), heading)
        outline.add(text.strip())
    return outline


def _remove_layout_tables(soup: BeautifulSoup) -> None:
    """A table that holds headings or other tables only arranges the page."""
    layouts = {id(each) for each in soup("table") if each.find(["table", *HEADINGS])}
    parts = soup(["table", "thead", "tbody", "tr", "td", "th"])
    owners = [each if each.name == "table" else each.find_parent("table") for each in parts]
    for part, owner in zip(parts, owners, strict=True):
        if id(owner) in layouts:
            part.name = "div"
