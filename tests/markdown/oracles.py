"""How a platform might read a message, worked out without the code under test."""

import html
import re

from markdown_it import MarkdownIt

from adapters.chat.markdown import MessageLimits

SLACK = MessageLimits(chars=11_500, blocks=40, tables=True)
DISCORD = MessageLimits(chars=1_900, blocks=None, tables=False)
ZWSP = "\u200b"

PARSER = MarkdownIt("js-default")
PARSER.validateLink = lambda url: True  # a platform may refuse nothing


def units(text):
    return sum(2 if ord(char) > 0xFFFF else 1 for char in text)


def spans(text):
    return [span for token in PARSER.parse(text) for span in token.children or []]


def links(text):
    return [span.attrs["href"] for span in spans(text) if span.type == "link_open"]


def fences(text):
    return [token for token in PARSER.parse(text) if token.type == "fence"]


def top_level_blocks(text):
    return sum(token.level == 0 and token.nesting >= 0 for token in PARSER.parse(text))


def shown(text):
    return "".join(span.content for span in spans(text)).replace(ZWSP, "")


def dangers(text):
    """What would ping, fetch or link oddly, even where a platform decodes too eagerly."""
    decoded = html.unescape(html.unescape(re.sub(r"\\([<!@#])", r"\1", text)))
    return [
        *re.findall(r"<!(?:channel|here|everyone|subteam\^\w+)[|>]", decoded),
        *re.findall(r"<(?:@[!&]?|#)[A-Z0-9]+[|>]", decoded),
        *re.findall(r"@(?:everyone|here|channel)(?=[\s>]|$)", decoded),
        *(span.attrs["src"] for span in spans(text) if span.type == "image"),
        *(url for url in links(text) if not url.lower().startswith(("http:", "https:", "mailto:"))),
    ]


def fences_are_closed(text):
    """A closed fence takes two lines more than its content."""
    return all(
        token.map[1] - token.map[0] == token.content.count("\n") + 2
        and text.split("\n")[token.map[1] - 1].strip(" >") == "```"
        for token in fences(text)
    )


def is_subsequence(needles, haystack):
    rest = iter(haystack)
    return all(needle in rest for needle in needles)
