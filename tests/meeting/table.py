"""A meeting played by hand, with no Redis and no model."""

import json

from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.decide import decide, start
from bot.meeting.fold import begin, fold
from bot.meeting.messages import message
from bot.meeting.prompts.history import Prompter, prompt
from bot.meeting.steps import Speak, steps
from bot.meeting.values import Person, Place, Policy, ToolCall
from bot.spaces.templates import Space
from tests.support import respond, role

KIM, LEE, SAM = (Person(f"slack:U{name.upper()}", name) for name in ("Kim", "Lee", "Sam"))
THREAD = Place("slack", "C1", "1.1")
POLICY = Policy((KIM.id, LEE.id))
WRITE = ToolCall("ops.roll_back", '{"service": "api"}', write=True)
READ = ToolCall("ops.status", "{}")


def vote(use, by, approve=True, policy=POLICY):
    return respond("approve" if approve else "deny", use, by, policy)


class Table:
    def __init__(self, place=THREAD, topic="Shard?", variables=None, time=0, zone="UTC", **keys):
        space = {"name": "duo", "roles": [role("Ada"), role("Bob")], "minutes": False, **keys}
        started = e.Started(
            place,
            KIM,
            topic,
            Space.model_validate(space),
            1000,
            variables or {},
            time=time,
            zone=zone,
        )
        self.prompter = Prompter()
        self.events = start(started)
        self.state = fold(begin(started), self.events)

    def do(self, command, now=0.0):
        events = decide(self.state, command, now)
        self.events += events
        self.state = fold(self.state, events)
        return events

    @property
    def ready(self):
        return [step.turn for step in steps(self.state) if isinstance(step, Speak)]

    @property
    def speaker(self):
        return self.state.turns[self.ready[0]].speaker

    @property
    def reason(self):
        return self.state.ending and self.state.ending.reason

    def prompt(self, turn=None):
        turn = self.state.turns[self.ready[0] if turn is None else turn]
        afresh = prompt(self.state, turn)
        assert self.prompter.prompt(self.state, turn) == afresh
        return afresh

    def reserve(self, counted=100, turn=None):
        turn = self.ready[0] if turn is None else turn
        events = self.do(c.Reserve(turn, "m", counted, 1000, len(self.state.history.items)))
        return events[0] if events and isinstance(events[0], e.Reserved) else None

    def say(self, text="Fine.", *calls, counted=100, turn=None):
        text = json.dumps(text, ensure_ascii=False) if isinstance(text, dict) else text
        if reserved := self.reserve(counted, turn):
            self.do(c.CallAnswered(reserved.call, counted, 50, text, calls=calls))

    def says(self, *texts):
        for text in texts:
            self.say(text)
        return self

    def shown(self, *origins):
        """What people read, from these origins."""
        messages = (message(self.state, event, 0) for event in self.events)
        return [each.content for each in messages if each and each.origin in origins]

    def play(self):
        speakers = []
        while self.ready:
            speakers.append(self.speaker)
            self.say(f"Point {len(speakers)}.")
        return speakers
