"""What a test can do in a chat platform's double, and what it can see there.

Each double is a loopback server that the real SDK connects to. It runs in the test's event loop,
and is used as `async with Double() as chat`. Scenarios use only what is named here, so that each
one runs on every platform.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field


@dataclass
class Message:
    """A message as people see it. Edits change this same object."""

    id: str
    channel: str
    thread: str | None  # None: in the channel itself
    author: str  # the name shown
    text: str  # all the text shown, as the source that was sent
    from_app: bool = False
    picture: str | None = None
    buttons: list[str] = field(default_factory=list)  # labels
    files: dict[str, bytes] = field(default_factory=dict)
    edits: int = 0
    broadcast: bool = False  # a thread reply that also shows in the channel


@dataclass
class Form:
    """A form that is open in front of one person."""

    user: str
    title: str
    fields: dict[str, list[str] | None]  # label -> the labels of its options; None for text
    values: dict[str, str | list[str]]  # label -> what is filled in at the start
    raw: dict


class Chat(ABC):
    name: str  # "slack" or "discord"
    channel: str  # a public channel that the app is in
    env: dict[str, str]  # the variables that connect Greenroom to this double
    mention: str  # how a mention of the app is written in a message

    messages: list[Message]  # everything not deleted, oldest first
    private: list[tuple[str, str]]  # (user id, text) of each answer that only one person sees
    pings: list[str]  # each person, group or @everyone that the app's posts and edits notified
    previews: list[str]  # each URL in the app's posts and edits that would have been previewed
    violations: list[str]  # each broken limit, missed deadline, unknown method or missing scope
    calls: list[str]  # each API call that arrived; "post", "edit", "history", "upload" or its name
    heard: list[str]  # the id of each message that the app reacted to
    writing: list[tuple[str, str]]  # (thread, text) of each status line, or sign of typing
    workspace: str  # the team's id
    outside_workspace: str  # and that of an outsider's
    outside_channel: str  # where an outsider can write to the app
    other_bot: str  # the id that the config would list it by
    history_page: int  # the most messages that one page of history holds

    @property
    @abstractmethod
    def connections(self):
        """How many of the app's sockets are open and ready for events."""

    # The workspace

    @abstractmethod
    def add_user(self, name):
        """Returns the new person's id."""

    @abstractmethod
    def add_outsider(self, name):
        """Returns the id of a new person who is not on the team."""

    @abstractmethod
    def add_group(self, name, members):
        """A Slack user group or a Discord role. Returns its id."""

    @abstractmethod
    def set_members(self, group, members): ...

    @abstractmethod
    def add_channel(self, name):
        """Returns the id of a new public channel that the app is in."""

    @abstractmethod
    def direct_channel(self, user):
        """Returns the id of the direct messages between this person and the app."""

    # People. Each returns once the app has acknowledged, or the platform has stopped waiting.

    @abstractmethod
    async def say(self, user, text, *, channel=None, thread=None, files=None):
        """Posts and returns a Message. `files` maps names to bytes."""

    @abstractmethod
    async def say_rich(self, user, text, *, table=None, forward=None, files=None, thread=None):
        """The same with a pasted table's rows, or a forwarded alert's `title` and `fields`."""

    @abstractmethod
    async def redeliver(self, message):
        """Sends a message's events again, to the next connection where the platform picks one."""

    @abstractmethod
    async def start_thread(self, message):
        """Opens a thread under a person's message, as a person would. Returns the thread's id."""

    @abstractmethod
    async def edit(self, message, text): ...

    @abstractmethod
    async def click(self, user, message, label, *, stale=False):
        """Returns the Form that the click opened, if any. `stale`: a button since removed."""

    @abstractmethod
    async def command(self, user, text="", *, channel=None):
        """`/greenroom TEXT`, written as in Slack. Returns the Form that it opened, if any."""

    @abstractmethod
    async def message_action(self, user, message, name):
        """An entry in a message's menu. Returns the Form that it opened, if any."""

    @abstractmethod
    async def submit(self, form, values):
        """`values` maps field labels to text or option labels. Returns errors shown in the form."""

    # Others

    @abstractmethod
    async def other_bot_says(self, text, *, channel=None, thread=None): ...

    @abstractmethod
    async def preview_link(self, message):
        """The platform edits a message to add a link preview, and sends the event for it."""

    # Faults

    @abstractmethod
    def fail(self, call, fault, *, times=1, after=0, channel=None, seconds=1):
        """Spoils the next `times` calls of a kind ("post", "edit", "history", "upload").

        `after` lets that many pass first; `channel` spoils only that channel and its threads.
        "limited": 429 for `seconds`; a call that comes back sooner is a violation.
        "down": 503, with no effect.  "lost": takes effect, then the connection drops.
        "bad_gateway": takes effect, then 502.  "hang": takes effect, then no answer for `seconds`.
        """

    @abstractmethod
    def hold(self, call, *, after=0, times_out=False):
        """Returns a `Held`: one call, which takes effect only when the test lets it land.

        It has no answer until then or, with `times_out`, a 504 at once.
        """

    @abstractmethod
    async def delete_thread(self, thread, *, event=True):
        """`event=False`: the app misses the event, and can learn of it only from its calls."""

    @abstractmethod
    async def close_channel(self, channel):
        """Slack archives the channel; Discord locks its threads."""

    @abstractmethod
    async def remove_app(self, channel): ...

    @abstractmethod
    async def drop_connections(self): ...

    @abstractmethod
    def refuse_sockets(self, refuse=True):
        """No new socket opens, while the API goes on answering."""

    @abstractmethod
    def replace_token(self):
        """The bot's token stops working. `env` then holds the one that does."""

    def thread(self, thread):
        """The app's messages in a thread. One under a message has that message's id."""
        return [m for m in self.messages if m.thread == thread and m.from_app]
