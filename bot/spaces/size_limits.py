"""How much a file may hold, checked before anything is built from it."""

from typing import Any

from ruamel.yaml.composer import Composer
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

MOST_BYTES = 1_000_000
MOST_VALUES = 20_000
MOST_LEVELS = 50
MOST_DIGITS = 100

TOO_LARGE = f"This file is larger than {MOST_BYTES // 10**6} MB. Shorten it, or split it."
TOO_MANY = f"This file holds over {MOST_VALUES:,} keys and values. Shorten it, or split it."
TOO_DEEP = f"This is nested over {MOST_LEVELS} levels deep. Flatten it."
TOO_LONG = f"This number has over {MOST_DIGITS} digits. If it is text, put it in quotes."
CIRCULAR_ALIAS = "This holds an alias (*name) to itself. Write the value out."
TOO_MANY_ALIASES = (
    f"With its aliases (*name) written out, this file holds over {MOST_VALUES:,} keys and values, "
    f"or {MOST_BYTES:,} characters. Use fewer aliases."
)

Lines = dict[tuple[str, ...], int]


class TooLargeError(Exception):
    """A file breaks one of the limits, at the given line."""

    def __init__(self, message: str, at: Any) -> None:
        super().__init__(message)
        self.line: int = at.start_mark.line + 1


class BoundedComposer(Composer):
    """Stops the parser as soon as a limit is passed, since parsing is the slow part."""

    def __init__(self, loader: Any) -> None:
        super().__init__(loader)
        self.warn_double_anchors = False  # YAML allows them
        self._values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self._values += 1
        event = self.parser.peek_event()
        if self._values > MOST_VALUES:
            raise TooLargeError(TOO_MANY, event)
        if self.depth > MOST_LEVELS:
            raise TooLargeError(TOO_DEEP, event)
        if str(getattr(event, "ctag", "")) == "!":  # YAML would drop it, and so invert a rule
            raise TooLargeError("Put text that starts with ! in quotes.", event)
        return super().compose_node(parent, index)


def line_numbers(root: Node) -> Lines:
    """Find the line of each value, and check the limits. An alias counts in full at each use."""
    lines: Lines = {(): root.start_mark.line + 1}
    values = characters = 0

    def visit(node: Node, location: tuple[str, ...], within: tuple[Node, ...]) -> None:
        nonlocal values, characters
        text = node.value if isinstance(node.value, str) else ""
        values, characters = values + 1, characters + len(text)
        if node in within:
            raise TooLargeError(CIRCULAR_ALIAS, node)
        if values > MOST_VALUES or characters > MOST_BYTES:
            raise TooLargeError(TOO_MANY_ALIASES, node)
        if len(within) > MOST_LEVELS:
            raise TooLargeError(TOO_DEEP, node)
        if str(node.tag).endswith(":int") and len(text.lstrip("+-")) > MOST_DIGITS:
            raise TooLargeError(TOO_LONG, node)
        if isinstance(node, SequenceNode):
            for index, item in enumerate(node.value):
                lines[*location, str(index)] = item.start_mark.line + 1
                visit(item, (*location, str(index)), (*within, node))
        elif isinstance(node, MappingNode):
            for key, value in node.value:
                visit(key, (*location, "?"), (*within, node))
                step = key.value if isinstance(key.value, str) else "?"
                lines[*location, step] = key.start_mark.line + 1
                visit(value, (*location, step), (*within, node))

    visit(root, (), ())
    return lines
