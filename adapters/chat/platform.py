"""All that a chat platform has to provide. Everything else is written once, against this."""

import hashlib
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Protocol

from adapters.chat.markdown import MessageLimits
from bot.app.access import Origin
from bot.errors import ServiceError
from bot.meeting.values import Person, Place
from bot.meeting.waits.request import Emphasis, Form

# What goes out


@dataclass(frozen=True)
class Button:
    """A button under a post."""

    label: str
    action: str  # ids only, so that any process can serve the click after any restart
    style: Emphasis = "plain"
    needs_reading: bool = field(default=False, repr=False)  # a card's digest is of its repr


@dataclass(frozen=True)
class Persona:
    """The name and picture that an agent speaks under. With no picture, its position picks one."""

    name: str
    picture: str
    position: int  # among the space's roles


@dataclass(frozen=True)
class File:
    """A file to attach to a post."""

    name: str
    content: bytes


@dataclass(frozen=True)
class Post:
    """One message to send. Its text is Markdown that is already harmless and short enough."""

    text: str
    persona: Persona | None = None
    buttons: tuple[Button, ...] = ()
    file: File | None = None
    ping: tuple[str, ...] = ()  # ids from the config, and never from anyone's text
    raw: bool = False  # show the text as it is, as the platform could not render it


# What comes in


@dataclass(frozen=True)
class IncomingMessage:
    """A new message, or one that an edit has made a mention.

    Outside a thread, its place is the thread that would open there.
    """

    id: str
    place: Place
    by: Person
    _: KW_ONLY
    text: str  # what was typed, as Markdown with names for ids, and without the mention of us
    words: str  # the same without any mention of anyone
    mentioned: bool
    in_thread: bool
    has_more: bool  # whether `Platform.message` may find files or other parts in it
    bot_ids: tuple[str, ...] = ()  # if no person wrote it: the ids that its author may be listed by
    people: tuple[Person, ...] = ()  # whom it mentions, apart from us


@dataclass(frozen=True)
class Attachment:
    """A file that someone attached, not downloaded yet."""

    name: str
    media_type: str
    size: int
    url: str


@dataclass(frozen=True)
class ThreadMessage:
    """A message read back from the platform."""

    id: str
    author: str
    text: str  # what its author typed, as Markdown
    attachments: tuple[Attachment, ...] = ()
    more: str = ""  # all else that it shows, such as a table, a forward or the message it answers
    left_out: tuple[str, ...] = ()  # sentences that name what can't be read, with the cure


@dataclass(frozen=True)
class OwnMessage:
    """A message of ours. It is a copy of any post that it shares a mark with."""

    id: str
    marks: frozenset[str]


def digest(text: str) -> str:
    """A short hash of a text."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def order(message: str) -> tuple[int, str]:
    """A sort key that puts message ids in order of time, on both platforms."""
    return len(message), message


Answers = dict[str, list[str]]  # a form's field -> its text, or the options chosen

# What can go wrong


class PlatformError(ServiceError):
    """A call to the platform failed."""


class RateLimitError(PlatformError):
    """Rate-limited. Nothing happened."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"rate-limited for {seconds:g} s")
        self.seconds = seconds


class OutcomeUnknownError(PlatformError):
    """No answer came, or a server error. The call may have taken effect."""


class RejectedError(PlatformError):
    """The platform refuses this call, and a retry won't help. Other calls may work."""


class MessageDeletedError(RejectedError):
    """The message was deleted."""


class CannotPostError(PlatformError):
    """Nothing can be posted in this place. The message says why, and what would help."""


class TokenRefusedError(CannotPostError):
    """The token is refused, which a process with a new one can fix."""


class Platform(Protocol):
    """A chat platform's API. A method never retries, and raises `PlatformError` if it fails."""

    name: str
    limits: MessageLimits
    writing_seconds: float  # how long after `show_writing` it has to be called again

    def workspaces(self) -> list[str]:
        """The ids of the workspaces that the bot is in, as the config writes them, oldest first."""

    async def origin(self, place: Place, person: Person, served: Sequence[str]) -> Origin:
        """Whether a person who acts in this place belongs to one of the served workspaces."""

    async def show_heard(self, place: Place, message: str) -> None:
        """Shows in the best way that is allowed that a mention was heard."""

    async def show_writing(self, place: Place, status: str) -> None:
        """Shows that an agent is at work, as in "Ada is writing". An empty status ends that."""

    async def open(self, place: Place, post: Post, key: str) -> tuple[Place, str]:
        """Posts a message for a meeting to be held under. Returns that place, and its id."""

    def link(self, place: Place, message: str) -> str:
        """The URL of a message."""

    def id_at(self, time: float) -> str:
        """A message id for this time, to search for later messages from."""

    async def groups(self, place: Place, person: Person, among: Sequence[str]) -> tuple[str, ...]:
        """Those of these ids that are groups or roles which the person is in right now."""

    async def can_read(self, here: Place, person: Person, channel: Place) -> bool:
        """Whether a person who acts in `here` can read a channel's history. In doubt: False."""

    async def prepare(self, place: Place, title: str) -> None:
        """Makes sure that the place's thread exists, before the first post."""

    async def post(self, place: Place, post: Post, key: str) -> str:
        """Sends a post, and returns its id. `key` is the same for every try of one post."""

    def marks(self, place: Place, post: Post, key: str) -> frozenset[str]:
        """Short strings by which the post can be recognised once it has arrived."""

    async def sent(self, place: Place, after: str) -> list[OwnMessage]:
        """Our messages after the message `after`."""

    async def edit(self, place: Place, message: str, post: Post) -> None:
        """Replaces the content of one of our messages."""

    async def delete(self, place: Place, message: str) -> None:
        """Deletes one of our messages, with no permission beyond that to post it."""

    async def page(
        self, place: Place, cursor: str | None
    ) -> tuple[list[ThreadMessage], str | None]:
        """Part of a thread, oldest first, and where to go on from if there is more."""

    async def message(self, place: Place, message: str) -> ThreadMessage:
        """Reads one message."""

    async def download(self, attachment: Attachment) -> bytes:
        """Fetches an attached file."""


class Interaction(Protocol):
    """A click, slash command or submitted form. The platform wants an answer within 3 s."""

    id: str
    place: Place
    by: Person

    async def acknowledge(self) -> None:
        """Confirms receipt, which lifts the time limit. Only `tell` can answer afterwards."""

    async def tell(self, text: str) -> None:
        """Answers in Markdown that only this person sees."""

    async def show(self, action: str, form: Form) -> None:
        """Opens a form, which is submitted with that action."""

    async def reject_form(self, field: str, text: str) -> None:
        """Refuses a submitted form, and keeps what was typed if the platform can."""
