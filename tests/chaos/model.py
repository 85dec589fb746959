"""The model's double, with a turn that can be told from any other, a bill, and bad days."""

import asyncio
import re
import time

from tests.chaos.scenes import Scene
from tests.chaos.story import TURN
from tests.doubles.model import Model, Refuse, Say

FAILURES = 2  # for a meeting; a third in one turn would rightly end it as failed
SLOW, ERROR, LIMITED, BROKEN = (f"model: {f}" for f in ("slow", "500", "429", "broken answer"))


class FlakyModel(Model):
    """A process is known by its key."""

    def __init__(self, meetings, faults, traps, dice):
        super().__init__()
        self._meetings, self._faults, self._traps, self._dice = meetings, faults, traps, dice
        self._deck = faults.deck(dice, (SLOW, ERROR, LIMITED, BROKEN), 40)
        self._slow = set()

    def reply(self, request):
        meeting, fault = self._meeting(request), next(self._deck)
        if fault == SLOW:
            self._slow.add(id(request))
        elif fault and meeting.model_failures < FAILURES:
            meeting.model_failures += 1
        else:
            fault = None
        self._faults.update([fault] if fault else [])
        if fault == ERROR:
            return Refuse(500)
        if fault == LIMITED:
            return Refuse(429, headers={"Retry-After": "1"})
        return Say("Never read.", broken=True) if fault == BROKEN else self._say(request, meeting)

    def _say(self, request, meeting):
        name = f"{meeting.number}x{len(self.requests)}"
        if isinstance(meeting, Scene):
            return meeting.say(request, name)
        if request.speaker == "Editor":
            again = meeting.space == "edited" and not meeting.sent_back
            meeting.sent_back = True
            verdict = "revise" if again and meeting.dice.random() < 0.4 else "accept"
            return {"verdict": verdict, "reasons": f"Review {name}."}
        if request.speaker == "Minutes":
            return f"Minutes {name}."
        is_first = not TURN.search(request.text) and "tool" not in (
            message["role"] for message in request.messages
        )
        if request.tools and is_first and not any("asks to run" in p.text for p in meeting.posts):
            return Say("It is ready.", [("ops__deploy", {"ticket": f"T{name}"})])
        meeting.saw[turn := f"Turn {name}"] = list(dict.fromkeys(TURN.findall(request.text)))
        return f"{turn} of {request.speaker}."

    async def _answer(self, http, request, reply):
        """Bills first, as a provider does whether or not anyone stays for the answer."""
        before, meeting = self.billed, self._meeting(request)
        answer = await super()._answer(http, request, reply)
        meeting.billed[time.gmtime().tm_mon] += self.billed - before
        if TURN.match(reply.text or ""):
            self._traps.spring("model call", request.key, meeting)
        await asyncio.sleep(self._dice.uniform(0.05, 0.3) + 3 * (id(request) in self._slow))
        return answer

    def _meeting(self, request):
        return self._meetings[int(re.search(r"Launch (\d+)", request.text)[1])]
