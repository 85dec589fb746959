"""OpenTelemetry spans, by the GenAI conventions. Without the extra `otel`, all of this is idle.

A meeting's trace and its root span get their ids from the conversation's. So any process can add
a span to it, and nothing is stored or passed on for that.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal, Protocol

Attributes = Mapping[str, str | int | float | list[str] | None]
SpanKind = Literal["CLIENT", "INTERNAL"]


@dataclass(frozen=True)
class Meeting:
    """The meeting that a span belongs to."""

    conversation: str
    began: float
    agent: str = ""

    @property
    def ids(self) -> tuple[int, int]:
        """Those of its trace and of its root span."""
        digest = hashlib.sha256(f"{self.conversation} {self.began}".encode()).digest()
        return int.from_bytes(digest[:16]), int.from_bytes(digest[16:24])


class Backend(Protocol):
    """What sends spans on."""

    captures_text: bool

    def span(
        self, name: str, kind: SpanKind, meeting: Meeting | None
    ) -> AbstractContextManager[Callable[[Attributes], None]]:
        """A span that lasts for the block. It gives the function that sets its attributes."""

    def root_span(self, name: str, meeting: Meeting, attributes: Attributes) -> None:
        """Sends a meeting's root span, from its start until now."""


backend: Backend | None = None
_meeting: ContextVar[Meeting | None] = ContextVar("meeting", default=None)


def enter(meeting: Meeting) -> None:
    """Puts the spans of the current task, and of those that it starts, into a meeting's trace."""
    _meeting.set(meeting)


@contextmanager
def span(
    operation: str, subject: str, kind: SpanKind = "CLIENT"
) -> Iterator[Callable[[Attributes], None] | None]:
    """A span for one call. It gives the function that sets attributes, or None if tracing is off.

    Of an error only the type is recorded, as its message may quote what was said.
    """
    if not backend:
        yield None
        return
    meeting = _meeting.get()
    with backend.span(f"{operation} {subject}", kind, meeting) as record:
        record({"gen_ai.operation.name": operation})
        if meeting:
            record({"gen_ai.conversation.id": meeting.conversation})
            record({"gen_ai.agent.name": meeting.agent or None})
        try:
            yield record
        except BaseException as error:
            record({"error.type": str(getattr(error, "kind", type(error).__name__))})
            raise


def text(value: Callable[[], object]) -> str | None:
    """The value of an attribute that holds what was said, if the operator has asked for those."""
    if not (backend and backend.captures_text):
        return None
    found = value()
    return found if isinstance(found, str) else json.dumps(found, ensure_ascii=False)
