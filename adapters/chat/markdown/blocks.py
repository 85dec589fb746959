"""A text as the few kinds of block that are split in different ways."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.tree import SyntaxTreeNode

_DEEPEST = 20


@dataclass(frozen=True, kw_only=True)
class _Block:
    gap: str = "\n"  # what separates it from the block before


@dataclass(frozen=True)
class Paragraph(_Block):
    """Prose, which may be cut between words."""

    text: str


@dataclass(frozen=True)
class Divider(_Block):
    """A heading or a rule."""

    text: str


@dataclass(frozen=True)
class Code(_Block):
    """A code block. `info` is what follows its opening fence."""

    text: str
    info: str


Row = tuple[str, ...]


@dataclass(frozen=True)
class Table(_Block):
    """A table, with each cell as Markdown."""

    header: Row
    rules: Row  # the row under the header, which says how each column is aligned
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Group(_Block):
    """A quote, a list item, or with no marker a list."""

    marker: str
    children: tuple["Block", ...]


Block = Paragraph | Divider | Code | Table | Group


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read what is nested absurdly deep as a paragraph. Left alone, the parser would drop it."""
    return state.level > _DEEPEST and paragraph(state, start, end, silent)


_PARSER = MarkdownIt("js-default").disable(["inline", "reference"])
_PARSER.block.ruler.before("table", "too_deep", _too_deep)


def parse(text: str) -> tuple[Block, ...]:
    """Parses Markdown into its top-level blocks."""
    return _children(SyntaxTreeNode(_PARSER.parse(text)), re.split(r"\r\n?|\n", text))


def _children(node: SyntaxTreeNode, lines: list[str]) -> tuple[Block, ...]:
    return tuple(_block(child, lines) for child in node.children)


def _block(node: SyntaxTreeNode, lines: list[str]) -> Block:
    start, end = node.map or (0, 0)
    gap = "\n" if lines[start - 1].strip(" \t>") else "\n\n"
    match node.type:
        case "paragraph":
            return Paragraph(_inline(node), gap=gap)
        case "heading":
            title = _inline(node).replace("\n", " ")
            return Divider(f"{'#' * int(node.tag[1])} {title}", gap=gap)
        case "hr":
            return Divider(node.markup[:3], gap=gap)
        case "fence" | "code_block":
            return Code(node.content, node.info, gap=gap)
        case "table":
            header = tuple(map(_inline, node.children[0].children[0].children))
            rules, *rows = (_row(line, len(header)) for line in lines[start + 1 : end])
            return Table(header, rules, tuple(rows), gap=gap)
        case "blockquote" | "list_item":
            return Group(f"{node.info}{node.markup} ", _children(node, lines), gap=gap)
        case _:
            return Group("", _children(node, lines), gap=gap)


def _inline(node: SyntaxTreeNode) -> str:
    return node.children[0].content


def _row(line: str, columns: int) -> Row:
    """Surplus cells, which the parser drops, stay in the last column."""
    inner = re.sub(r"^\||(?<!\\)\|$", "", line.lstrip(" \t>").rstrip())
    cells = re.split(r"(?<!\\)\|", inner, maxsplit=columns - 1) if columns > 1 else [inner]
    padding = ("",) * (columns - len(cells))
    return tuple(cell.strip().replace("\\|", "|") for cell in cells) + padding
