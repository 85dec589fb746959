"""`Request`: what every wait for a person has in common, and all that a front end needs of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal, Protocol

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.values import Policy
from bot.translation import ENGLISH, Translator

Emphasis = Literal["plain", "primary", "danger"]


@dataclass(frozen=True)
class Field:
    """One input of a form."""

    key: str
    label: str
    hint: str = ""
    required: bool = True
    text: str = ""
    long: bool = True
    is_list: bool = False  # its lines are numbered steps
    options: tuple[str, ...] | None = None  # None: free text
    chosen: tuple[str, ...] = ()
    several: bool = False
    reloads: bool = False  # whether the other fields depend on this one


@dataclass(frozen=True)
class Form:
    """What a person fills in."""

    title: str
    submit: str
    fields: tuple[Field, ...]


@dataclass(frozen=True)
class Choice:
    """One answer that a person may give: a button in chat, and a word in the terminal."""

    code: str  # buttons that were posted carry it, so it never changes
    label: str  # empty if only the terminal offers it
    word: str  # its first letter is enough
    emphasis: Emphasis = "plain"
    form: Form | None = None
    word_for_form: str = ""  # if given, `word` skips the form in the terminal
    needs_reading: bool = False  # it is not offered if the request could not be shown
    reveals: str = ""  # it answers nothing, and shows this text to that person alone


@dataclass(frozen=True)
class Material:
    """Something to read before answering: a speaker's Markdown, or the content of a file."""

    text: str
    title: str = ""  # none, if the meeting's transcript has the same text
    speaker: str = ""
    file_name: str = ""


class TextStyle(Protocol):
    """How a front end writes the parts of a request's text."""

    @property
    def tr(self) -> Translator:
        """What puts our own words into the reader's language."""

    def quote(self, text: str, most: int) -> str:
        """Text from a person or a model. It may be cut to `most` characters."""

    def bold(self, text: str) -> str:
        """Our own words, or what `quote` gave, emphasised."""

    def json(self, text: str) -> str:
        """JSON as a block, character for character."""

    def fits_json(self, text: str) -> bool:
        """Whether the request can show all of this JSON."""

    def markdown(self, text: str) -> str | None:
        """A model's Markdown, or None if it is shown above the request."""


@dataclass(frozen=True)
class Request(ABC):
    """Something that a meeting asks of people. It also describes one that has been answered."""

    kind: ClassVar[str]
    codes: ClassVar[tuple[str, ...]]  # of its choices, without any number at the end
    form_codes: ClassVar[tuple[str, ...]] = ()  # of those that have a form
    status: ClassVar[str] = ""  # of a meeting that waits for it; empty if the meeting goes on
    order: ClassVar[int] = 9  # where several wait at once, the lowest is asked first
    is_in_transcript: ClassVar[bool] = False  # whether a message there has its text already
    takes_questions: ClassVar[bool] = True  # whether agents answer a mention while it waits
    is_in_inbox: ClassVar[bool] = True  # of those who may answer it
    question: ClassVar[str]  # for the terminal
    default: ClassVar[str] = ""  # the code of the choice that Enter makes
    unattended: ClassVar[str] = ""  # and of the one that is made if nobody is at the keyboard
    unattended_fields: ClassVar[Mapping[str, str]] = {}

    state: State
    number: int

    @classmethod
    @abstractmethod
    def pending(cls, state: State) -> Iterable[int]:
        """The numbers of the requests of this kind that wait for an answer."""

    @classmethod
    @abstractmethod
    def opened_by(cls, state: State, event: e.Event) -> Iterable[int]:
        """The numbers of the requests that an event makes. `state` may be any later one."""

    @abstractmethod
    def text(self, style: TextStyle, policy: Policy) -> str:
        """What is asked, or what the answer was."""

    @abstractmethod
    def choices(self, tr: Translator = ENGLISH) -> list[Choice]:
        """The answers that may be given while it is pending."""

    @abstractmethod
    def answer(self, command: c.Respond, now: float) -> list[e.Event]:
        """The events of an answer that has passed `check`."""

    @property
    def key(self) -> str:
        """What its card is stored under."""
        return f"{self.kind}:{self.number}"

    @property
    def is_pending(self) -> bool:
        return self.number in self.pending(self.state)

    @property
    def tool(self) -> str:
        """The tool whose approval policy applies, if any."""
        return ""

    @property
    def is_held(self) -> bool:
        """Whether a tool call is kept open for the answer, so that the meeting's driver stays."""
        return False

    def material(self, style: TextStyle) -> list[Material]:
        """What is shown above the request."""
        return []

    def for_agents(self) -> str:
        """What an agent who is asked about it needs, and does not have in its history."""
        return ""

    @property
    def agent(self) -> str:
        """The agent who answers questions about it, if that is a certain one."""
        return ""

    def listed(self, policy: Policy) -> tuple[str, ...]:
        """The people and groups that `check` looks for."""
        return ()

    def deadline(self) -> float | None:
        """When its next timer runs out."""
        return None

    def on_deadline(self, now: float) -> list[e.Event]:
        """The events of a timer that has run out. No timer ever approves anything."""
        return []

    def check(self, choice: str, responder: c.Responder) -> None:
        """Raises `RefusedError` unless this person may make this choice now."""
        if not self.is_pending:
            raise RefusedError(self.why_closed())
        if responder.by.platform != (platform := self.state.place.platform):
            raise RefusedError(f"This waits in {platform}, and can be answered only there.")

    def why_closed(self) -> str:
        """What someone is told who answers too late."""
        return "This is no longer waiting for an answer."

    def respond(self, command: c.Respond, now: float) -> list[e.Event]:
        """The events of a person's answer. Raises `RefusedError` if it can't be taken."""
        self.check(command.choice, command.responder)
        return self.answer(command, now)
