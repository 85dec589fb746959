"""Messages for Rich. Whatever they hold stays text: no markup, and no escape sequences."""

import sys

from markdown_it import MarkdownIt
from rich.console import Console, Group, RenderableType
from rich.markdown import Markdown
from rich.padding import Padding
from rich.progress import MofNCompleteColumn, Progress
from rich.text import Text

from bot.markdown import with_literal_signs
from bot.meeting.messages import CUT, TranscriptMessage, evidence_line, without_done_token
from bot.meeting.state import State
from bot.text import glimpse, printable, start_and_end, without_colours

COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red")
GLIMPSE_CHARACTERS, DETAIL_CHARACTERS = 150, 2000  # of a tool's result

# Rich drops what looks like HTML, which would lose text such as List<String>.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])


def tell(text: str) -> None:
    """Prints a notice to standard error."""
    print(printable(text), file=sys.stderr)


def plain(text: str, style: str = "") -> Text:
    """Text that Rich shows as it is, with no markup."""
    return Text(printable(text), style)


def markdown(text: str) -> Markdown:
    """Renders Markdown as chat does, with no control characters or hidden links."""
    rendered = Markdown("", hyperlinks=False)
    rendered.parsed = _PARSER.parse(with_literal_signs(text))
    for token in (inner for outer in rendered.parsed for inner in outer.children or [outer]):
        token.content = printable(token.content)  # after parsing, which decodes &#27;
        if token.type == "softbreak":
            token.type = "hardbreak"  # as in chat
    return rendered


def turn(state: State, speaker: str, text: str, note: str = "") -> RenderableType:
    """Renders a turn under its speaker's name, in that speaker's colour."""
    cast = state.space.cast
    colour = COLOURS[cast.index(speaker) % len(COLOURS)] if speaker in cast else ""
    heading = Text.assemble(plain(speaker, f"bold {colour}"), plain(note, "dim"))
    return Group(heading, markdown(without_done_token(text)), Text())


def tool_call(said: TranscriptMessage, *, in_detail: bool) -> RenderableType:
    """Renders a call above its result's start and end: on one line, or in detail with its lines."""
    call, result = plain(f"⚙ {said.sender}: {said.content}", "dim"), said.result or ""
    shown = glimpse(result, GLIMPSE_CHARACTERS)
    if in_detail:
        shown = start_and_end(without_colours(result).rstrip(), DETAIL_CHARACTERS)
    if not shown or said.content.endswith(f": {shown}"):  # a short error is in the call's line
        return Group(call, Text())
    return Group(call, Padding(plain(shown, "dim"), (0, 0, 0, 2), expand=False), Text())


def message(state: State, said: TranscriptMessage, *, in_detail: bool = False) -> RenderableType:
    """Renders any message of a transcript. `in_detail` shows more of a tool's result."""
    if said.type == "tool_call":
        return tool_call(said, in_detail=in_detail)
    if said.type == "system":
        return plain(said.content, "italic")
    if said.origin == "person":
        return Text.assemble(plain(f"{said.sender}: ", "bold"), plain(f"{said.content}\n"))
    note = (f" · turn {said.turn}" if said.turn else "") + (" · sent back" if said.rejected else "")
    shown = turn(state, said.sender, said.content, note)
    marks = [CUT] if said.cut else []
    marks += [] if said.calls is None else [evidence_line(said.calls)]
    return Group(shown, *(plain(f"{mark}\n", "dim italic") for mark in marks))


def progress_bar() -> Progress:
    """A bar on standard error, with lines printed above it."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=Console(stderr=True), redirect_stdout=sys.stdout.isatty())
