"""What is planned for each meeting, and what the doubles saw of it."""

import asyncio
import itertools
import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

ROUNDS = 2
SPEAKERS = ("Ada", "Bob")
TURN = re.compile(r"Turn \d+x\d+")
TICKET = re.compile(r"T\d+x\d+")

# Their lengths share no factor with each other or with the two platforms.
SPACES = ("reviewed", "edited", "panel")
FATES = ("approved", "denied", "approved", "approved", "approved", "ignored", "approved")
CAPPED_ONE_IN = 5
SCENES_AT, CYCLE = (2, 5, 8, 11, 14), 17


@dataclass
class Meeting:
    number: int
    chat: object
    channel: str
    space: str
    fate: str  # of its write
    dice: random.Random
    thread: str = ""
    billed: Counter = field(default_factory=Counter)  # tokens, by month
    saw: dict = field(default_factory=dict)  # each turn that the model gave -> those in its prompt
    model_failures: int = 0
    sent_back: bool = False  # whether its critic has tried to
    approvals: dict = field(default_factory=lambda: defaultdict(dict))  # (ticket, rerun?) -> clicks
    rerun: set = field(default_factory=set)  # the tickets that someone asked to run again
    notes: list = field(default_factory=list)  # what a scene keeps for its check

    @property
    def posts(self):
        return self.chat.thread(self.thread) if self.thread else []

    @property
    def ending(self):
        said = (post.text for post in self.posts if post.author == "Greenroom")
        return next((text for text in said if text.startswith("The meeting ")), None)

    @property
    def left_waiting(self):
        return self.fate == "ignored" and any("Approve" in post.buttons for post in self.posts)

    def __str__(self):
        return f"meeting {self.number} ({self.chat.name}, {self.space}, {self.fate})"


def plan(count, chats, seed, scenes, first_scene):
    turns = zip(range(count), *map(itertools.cycle, (chats, SPACES, FATES)), strict=False)
    for number, chat, space, fate in turns:
        dice = random.Random(f"{seed} meeting {number}")
        capped = number % CAPPED_ONE_IN == CAPPED_ONE_IN - 1
        channel = chat.capped if capped else dice.choice(chat.free)
        if number >= first_scene and number % CYCLE in SCENES_AT:
            scene = scenes[SCENES_AT.index(number % CYCLE)]
            own = chat.add_channel(f"launch-{number}")
            yield scene(number, chat, own, scene.__name__.lower(), "approved", dice)
        else:
            yield Meeting(number, chat, channel, space, fate, dice)


class CutShort(Exception):
    """The run can't go on."""


class Faults(Counter):
    """How often each happened. One that is expected shows even if it never did."""

    def expect(self, *names):
        self.update(dict.fromkeys(names, 0))

    def deck(self, dice, names, size):
        """Deals each fault once in every `size` draws, so that even a short run meets it."""
        self.expect(*names)
        return itertools.chain.from_iterable(
            dice.sample([*names, *[None] * (size - len(names))], size) for _ in itertools.count()
        )


class Traps:
    """Lets a fault strike at a chosen moment, in the very process that is there."""

    def __init__(self):
        self._set = {}

    def set(self, moment):
        self._set[moment] = asyncio.get_running_loop().create_future()
        return self._set[moment]

    def spring(self, moment, *what):
        """Whether a fault was waiting for this."""
        trap = self._set.pop(moment, None)
        if sprung := bool(trap and not trap.done()):
            trap.set_result(what)
        return sprung


async def until(look, seconds=None):
    """What `look()` gives once that is something, or nothing after so many seconds."""
    clock = asyncio.get_running_loop().time
    deadline = seconds and clock() + seconds
    while not (found := look()) and not (deadline and clock() > deadline):  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    return found
