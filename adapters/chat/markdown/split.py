"""Blocks, packed into as few messages as hold them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from adapters.chat.markdown import tables
from adapters.chat.markdown.blocks import Block, Code, Divider, Group, Paragraph, Table, parse
from adapters.chat.markdown.card_size import size
from adapters.chat.markdown.cut import cut
from adapters.chat.markdown.escape import fence
from adapters.chat.markdown.links import inert
from adapters.chat.markdown.mentions import BREAK
from bot.markdown import with_literal_signs

_LEAST_TEXT = "x" * 24  # with room for less in a fence, splitting would get nowhere
_LONGEST_INFO = 100
_BACKTICKS = re.compile(r"(`++)(.+?(?<!`)\1(?!`))?", re.DOTALL)
_FENCE_START = re.compile(r"^[ \t]*(?=```|~~~)", re.MULTILINE)
_BLOCK_START = re.compile(r"(?:#+|[-+*]|\d+[.)])(?:\s|$)|>|[-*_ ]{3,}(?:\n|$)")


@dataclass(frozen=True)
class MessageLimits:
    """What one message may hold on a platform."""

    chars: int  # in UTF-16 units, the strictest way that a platform counts
    blocks: int | None  # how many blocks the platform may expand it into
    tables: bool  # whether the platform renders them

    def __post_init__(self) -> None:
        if self.chars < (least := len(fence(_LEAST_TEXT, ""))):
            raise ValueError(
                f"chars is {self.chars}, too few for a code block: use {least} or more"
            )


@dataclass(frozen=True)
class _Part:
    text: str
    blocks: int


@dataclass(frozen=True)
class _Room:
    """What is left of a message inside the lists and quotes around a block."""

    limits: MessageLimits
    indent: int = 0
    nested: bool = False

    def fits(self, text: str) -> bool:
        return size(text) + self.indent * (text.count("\n") + 1) <= self.limits.chars

    def holds(self, part: _Part) -> bool:
        most = self.limits.blocks
        # The list or quote around a nested part is a block too.
        return self.fits(part.text) and (most is None or part.blocks + self.nested <= most)


def pieces(text: str, limits: MessageLimits) -> list[str]:
    """Splits text into messages, each harmless by itself and within the platform's limits."""
    room = _Room(limits)
    result = []
    for part in _pack(parse(inert(with_literal_signs(text))), room):
        # A cut can turn code into prose. Making that harmless adds characters, so the piece may
        # have to be split again.
        piece = inert(part.text)
        result += [piece] if room.fits(piece) else pieces(piece, limits)
    return result


def _pack(blocks: Iterable[Block], room: _Room) -> list[_Part]:
    packed: list[_Part] = []
    for block in blocks:
        parts = _parts(block, room)
        if packed and parts:
            last, first = packed[-1], parts[0]
            joined = _Part(last.text + block.gap + first.text, last.blocks + first.blocks)
            if room.holds(joined):
                packed.pop()
                parts[0] = joined
        packed += parts
    return packed


def _parts(block: Block, room: _Room) -> list[_Part]:
    # In a list or quote, a paragraph is no block of its own. Anything else is, and so is the rest
    # of the list after it.
    plain, special = (0, 2) if room.nested else (1, 1)
    match block:
        case Paragraph(text):
            return [_Part(part, plain) for part in _prose(text, room)]
        case Divider(text):
            return [_Part(part, special) for part in _prose(text, room)]
        case Code():
            return [_Part(part, special) for part in _fences(block, room)]
        case Table():
            show = tables.native if room.limits.tables else tables.monospace
            parts = [_Part(part, special) for part in show(block, room.fits)]
            return parts or _parts(tables.listed(block), room)
        case Group():
            return [_Part(part.text, part.blocks + plain) for part in _nested(block, room)]


def _nested(group: Group, room: _Room) -> list[_Part]:
    inner = _Room(room.limits, room.indent + len(group.marker), nested=True)
    if not inner.fits(fence(_LEAST_TEXT, "")):
        # With no room to indent, the marker becomes text and the children are not nested.
        flat = (Paragraph(BREAK + group.marker), *group.children)
        return _pack(flat, _Room(room.limits, room.indent))
    parts = _pack(group.children, inner) or [_Part("", 0)]
    return [_Part(_marked(part.text, group.marker), part.blocks) for part in parts]


def _marked(text: str, marker: str) -> str:
    """An item that goes on in the next message repeats its marker, and so keeps its shape."""
    first, *rest = text.split("\n")
    margin = marker if marker == "> " else " " * len(marker)
    lines = (margin + line if line else margin.rstrip() for line in rest)
    return "\n".join([marker + first, *lines])


def _fences(code: Code, room: _Room) -> Iterator[str]:
    text, info = code.text, code.info
    if len(info) > _LONGEST_INFO or not room.fits(fence(_LEAST_TEXT, info)):
        text, info = f"{info}\n{text}", ""
    return (fence(body, info) for body in cut(text, lambda body: room.fits(fence(body, info))))


def _prose(text: str, room: _Room) -> Iterator[str]:
    for index, raw in enumerate(cut(_fenceless(text), room.fits)):
        part = _fenceless(raw.strip(" \t\n"))
        if part.strip():
            # What was in the middle of a line must not start a list or a heading.
            yield BREAK + part if index and _BLOCK_START.match(part) else part


def _fenceless(text: str) -> str:
    """Prose that opens no code block, as three stray backticks anywhere would on Discord."""
    text = _BACKTICKS.sub(
        lambda run: run[0] if run[2] or len(run[1]) < 3 else f"{BREAK}\\`" * len(run[1]), text
    )
    return _FENCE_START.sub(rf"\g<0>{BREAK}", text)
