"""Source code, through Pygments. Each top-level definition is a section."""

from collections.abc import Iterator
from itertools import pairwise

from pygments.lexers import TextLexer, find_lexer_class_for_filename
from pygments.token import Comment, Name, String

from bot.documents.outline import Outline
from bot.documents.plain_text import decoded
from bot.text import shorten

LONGEST_HEADING = 100
NOT_STATEMENTS = (Comment, String, Name.Decorator)


def read(content: bytes, name: str) -> Outline:
    """A definition's first line is its heading. The comments above it go with it."""
    lines, outline = decoded(content).splitlines(), Outline()
    definitions = dict(_definitions(lines, name))
    for start, end in pairwise(sorted({0, *definitions, len(lines)})):
        outline.move_to(f"Line {start + 1}")
        outline.heading(1, shorten(definitions.get(start, ""), LONGEST_HEADING))
        outline.add("\n".join(lines[start:end]))
    return outline


def _definitions(lines: list[str], name: str) -> Iterator[tuple[int, str]]:
    """For each top-level paragraph: where it starts, and its first line if it has a body."""
    statements, last, in_definition = _statements(lines, name), -1, False
    for number in statements:
        start = number
        while start > last + 1 and lines[start - 1].strip() and not lines[start - 1][0].isspace():
            start -= 1
        has_body = any(line[:1].isspace() or line == "{" for line in lines[number + 1 : number + 2])
        if (start == 0 or not lines[start - 1].strip()) and (has_body or in_definition):
            yield start, lines[number] if has_body else ""
            in_definition = has_body
        last = number


def _statements(lines: list[str], name: str) -> Iterator[int]:
    """The numbers of the lines that begin with code in their first column."""
    lexer = (find_lexer_class_for_filename(name) or TextLexer)(stripnl=False)
    number, at_start = 0, True
    for kind, text in lexer.get_tokens("\n".join(lines)):
        if at_start and text[:1].strip() and not any(kind in other for other in NOT_STATEMENTS):
            yield number
        number += text.count("\n")
        at_start = text.endswith("\n") if text else at_start
