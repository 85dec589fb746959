"""The named parts of a meeting's state."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from bot.base_models import replace
from bot.meeting import events as e
from bot.meeting.state_items import (
    ActionItem,
    Breach,
    Item,
    Progress,
    Review,
    TaskCard,
    characters,
)
from bot.meeting.values import (
    FREE,
    Alert,
    ChecklistStep,
    Drift,
    IncidentReport,
    Person,
    Price,
    Purpose,
    Reading,
    Turn,
)
from bot.spaces.variables import Values


class PromptSize(NamedTuple):
    """A prompt's tokens, by our tokenizer and by the server's."""

    counted: int
    billed: int


@dataclass(frozen=True)
class Spend:
    """The tokens and money that a meeting has spent or reserved."""

    prompt: int = 0
    output: int = 0
    counted: int = 0  # of those two, by us
    billed: int = 0  # in millionths
    calls: int = 0
    in_flight: Mapping[int, e.Reserved] = field(default_factory=dict)
    lost: Mapping[int, e.Reserved] = field(default_factory=dict)
    last_prompts: Mapping[str, PromptSize] = field(default_factory=dict)  # by model
    reasoning: Mapping[str, int] = field(default_factory=dict)  # the most in a reply, by model
    last_price: Price = FREE  # of the last turn's model

    @property
    def tokens(self) -> int:
        return self.prompt + self.output + self._lost

    @property
    def cost(self) -> int:
        return self.billed + sum(call.cost for call in self.lost.values())

    @property
    def unconfirmed(self) -> int:
        """The tokens that no server's bill confirms."""
        return self.counted + self._lost

    @property
    def _lost(self) -> int:
        return sum(call.tokens for call in self.lost.values())


@dataclass(frozen=True)
class Turns:
    """Every turn by its number, and how far each has got."""

    all: tuple[Turn, ...] = ()
    open: Mapping[int, Progress] = field(default_factory=dict)
    spoken: Mapping[int, e.Spoke] = field(default_factory=dict)
    drafts: tuple[int, ...] = ()  # written, and not shared yet
    said: tuple[int, ...] = ()  # the turns that people saw, in order
    taken: tuple[int, ...] = ()  # those of this round that were not rejected
    called: str | None = None  # whom the chair asked to speak
    concluded: bool = False
    extra: int = 0  # beyond the planned rounds
    unreadable: int = 0  # structured replies in a row that could not be parsed

    def __getitem__(self, number: int) -> Turn:
        return self.all[number]

    def with_progress(self, turn: int, progress: Progress) -> "Turns":
        """A copy with this as the progress of an open turn."""
        return replace(self, open={**self.open, turn: progress})


@dataclass(frozen=True)
class History:
    """What prompts are made from."""

    items: tuple[Item, ...] = ()
    summary: e.Summarised | None = None
    brought: int = 0  # characters in the prompts that no agent wrote
    time_told: float = 0

    @property
    def summarised(self) -> int:
        """How many of the first items the summary replaces."""
        return self.summary.upto if self.summary else 0

    def plus(self, item: Item) -> "History":
        """A copy with one more item."""
        brought = self.brought + (0 if isinstance(item, e.Spoke) else characters(item))
        return replace(self, items=(*self.items, item), brought=brought)


@dataclass(frozen=True)
class Variables:
    """The meeting's variables and its checklist."""

    shared: Values
    private: Mapping[str, Values]  # by the role's original name
    seen: int  # the version of the last change that it has heard of from its task
    checklist: tuple[ChecklistStep, ...] = ()


@dataclass(frozen=True)
class Rules:
    """What the rules have held back, and which of them were broken."""

    held: tuple[int, ...] = ()  # turns that are written, and not passed by the rules yet
    supervised: frozenset[int] = frozenset()
    withheld: frozenset[int] = frozenset()  # turns that only their speaker ever sees
    retries: Mapping[str, int] = field(default_factory=dict)  # of each speaker's present turn
    breaches: tuple[Breach, ...] = ()
    broken: frozenset[int] = frozenset()  # the rules that the state is known to break
    faults: frozenset[e.EvaluationFailed] = frozenset()
    fatal: e.RuleBroken | None = None  # a breach that is about to end the meeting

    @property
    def awaiting_ruling(self) -> list[Breach]:
        return [each for each in self.breaches if each.event.action == "ask" and not each.ruling]


@dataclass(frozen=True)
class Preparation:
    """The task cards that come before a role-play's first round."""

    plan: str = ""
    done: frozenset[Purpose] = frozenset()
    cards: tuple[TaskCard, ...] = ()
    card_waits: bool = False


@dataclass(frozen=True)
class Critique:
    """Reviews, and the turns that were sent back."""

    reviews: tuple[Review, ...] = ()
    in_review: bool = False
    accepted: bool = False  # whether the critic is done with this round
    critic_left: bool = False
    rejected: frozenset[int] = frozenset()
    revising: tuple[int, ...] = ()  # the rejected turns that are being written again
    revisions: int = 0  # of the work now under review
    nudges: tuple[Drift, ...] = ()


@dataclass(frozen=True)
class Inbox:
    """What has come in from people."""

    thread_wanted: e.ThreadWanted | None = None
    unread: tuple[Reading, ...] = ()
    images: Mapping[str, str] = field(default_factory=dict)  # each one -> its description, if any
    questions: tuple[e.Asked, ...] = ()
    explaining: e.Asked | None = None  # the last question that was taken up while a card waited
    askers: tuple[Person, ...] = ()  # who has asked for something since the start


@dataclass(frozen=True)
class BlockedWrites:
    """What keeps agents from proposing writes, until a person asks."""

    denied: tuple[int, ...] = ()  # these calls may not be repeated
    denials: int = 0
    alerts_resolved: bool = False


@dataclass(frozen=True)
class Incident:
    """A meeting's alerts, who has taken them, and how far the check of a remedy has got."""

    opened: e.IncidentOpened | None = None
    is_list: bool = False  # of a storm's alerts, which are not one incident
    alerts: Mapping[str, Alert] = field(default_factory=dict)  # by id, the most severe first
    heard_at: float = 0
    resolved_at: float | None = None
    acknowledgements: tuple[e.Acknowledged, ...] = ()
    escalated: e.IncidentEscalated | None = None
    runbooks: tuple[e.RunbookRead, ...] = ()
    wait: e.WaitBegan | None = None
    waited_for: int = -1  # the last write that was given time to work
    verify_from: int | None = None  # while a write is verified: the first turn after it
    assessed: e.RecoveryAssessed | None = None  # in this round
    checks: tuple[tuple[float, bool], ...] = ()  # each one's time, and whether it showed a recovery
    report: IncidentReport | None = None

    @property
    def firing(self) -> list[Alert]:
        return [alert for alert in self.alerts.values() if alert.is_firing]

    @property
    def is_resolved(self) -> bool:
        return self.resolved_at is not None

    @property
    def has_recovered(self) -> bool:
        return self.is_resolved or bool(self.assessed and self.assessed.recovered)

    @property
    def holder(self) -> Person | None:
        """Whoever acknowledged it last."""
        return self.acknowledgements[-1].by if self.acknowledgements else None


@dataclass(frozen=True)
class Comparisons:
    """What came of comparing the speakers' turns after a round."""

    tally: e.VotesCounted | None = None  # the latest
    disputes: e.DisputesFound | None = None  # the latest


@dataclass(frozen=True)
class Offers:
    """The meetings that an assistant has proposed, and whether a person has convened one."""

    proposals: Mapping[int, e.MeetingProposed] = field(default_factory=dict)  # by turn
    convened: e.Convened | None = None


@dataclass(frozen=True)
class Files:
    """The files that agents have written for the meeting."""

    changes: tuple[e.FileWritten, ...] = ()

    def texts(self, upto: int | None = None) -> dict[str, str]:
        """Each file's text by its name: now, or after this many changes."""
        latest = {change.name: change.text for change in self.changes[:upto]}
        return {name: text for name, text in latest.items() if text is not None}


@dataclass(frozen=True)
class Results:
    """The minutes with their corrections, and the actions."""

    versions: tuple[e.MinutesWritten | e.MinutesCorrected, ...] = ()
    actions: tuple[ActionItem, ...] = ()
    listed_in: int = -1  # the last version that brought actions

    @property
    def open_actions(self) -> list[ActionItem]:
        return [action for action in self.actions if action.status == "open"]

    def version_of(self, event: e.MinutesWritten | e.MinutesCorrected) -> int:
        """An event's place among the versions, or -1 if a fork only copied it."""
        return next((n for n, each in enumerate(self.versions) if each is event), -1)


@dataclass(frozen=True)
class Running:
    """How long the meeting has run, and what delays its model calls."""

    began: float = 0  # when its first call was made
    since: float = 0  # the same, since it was last reopened
    continued_by: Person | None = None
    queued: e.Queued | None = None
    was_queued: bool = False
    models_down: frozenset[str] = frozenset()  # by their names under `models`


Part = (
    Turns
    | History
    | Variables
    | Rules
    | Preparation
    | Critique
    | Inbox
    | BlockedWrites
    | Incident
    | Comparisons
    | Offers
    | Files
    | Results
    | Running
    | Spend
)
