"""Whether each speaker's prompt starts with its previous one, so that providers' caches hit.

Run it from the repository's root: `uv run python -m benchmarks.prefix`.
"""

import asyncio
import itertools
import json
from collections import Counter, defaultdict

from benchmarks.rig import flags, project, speech, verdict
from tests.doubles.model import Model, Say
from tests.support import role

SUMMARISER = "the summariser"
TRIO = [role("Ada"), role("Bob"), role("Cy")]
JUDGE = role("Judge")
SPACES = {
    "sequential": {},
    "panel": {"mode": "panel", "roles": TRIO},
    "debate": {"mode": "debate", "roles": TRIO},
    "role-play": {"mode": "role_play"},
    "tools": {"tools": ["ops.echo"]},
    "summaries": {"roles": [role("Ada", model="small"), role("Bob", model="small")]},
    "moderated": {"mode": "moderated", "roles": [role("Chair"), *TRIO]},
    "critic accepts": {"critic": JUDGE},
    "critic revises": {"critic": JUDGE},
}


class Cast(Model):
    def __init__(self, revises):
        super().__init__()
        self._verdicts = itertools.cycle(["revise", "accept"] if revises else ["accept"])
        self._called = itertools.cycle(each["name"] for each in TRIO)

    def reply(self, request):
        number = len(self.requests)
        if request.speaker == "Chair":
            return {"next": next(self._called), "question": f"What of point {number}?"}
        if request.speaker == "Judge":
            return {"verdict": next(self._verdicts), "reasons": f"See point {number}."}
        if request.tools and request.messages[-1]["role"] != "tool":
            return Say("Let me look.", calls=[(request.tools[0], {"text": f"Fact {number}"})])
        return speech(number, seed=number)


def parts(request):
    """In the order in which providers cache them."""
    return [json.dumps(part) for part in (request.body.get("tools"), *request.messages)]


def tally(requests):
    """By speaker, how its prompts compare with its previous ones."""
    previous, summarised, tallies = {}, set(), defaultdict(Counter)
    for request in requests:
        if (speaker := request.speaker) == SUMMARISER:
            summarised = set(previous)
            continue
        now = parts(request)
        if before := previous.get(speaker):
            pairs = zip(before, now, strict=False)
            same = [part for part, _ in itertools.takewhile(lambda p: p[0] == p[1], pairs)]
            kind = "exact" if same == before else "summary" if speaker in summarised else "broken"
            tallies[speaker].update({kind: 1, "kept": len("".join(same))})
            tallies[speaker]["sent"] += len("".join(before))
        previous[speaker] = now
        summarised.discard(speaker)
    return tallies


async def main(options):
    print(f"{'':<24}{'exact':>6}{'after a summary':>17}{'broken':>8}{'bytes kept':>12}")
    for name, space in SPACES.items():
        async with Cast(name == "critic revises") as model, project(model) as (folder, _):
            folder.config(models={"small": {"context_tokens": 2000, "reply_tokens": 300}})
            if "tools" in space:
                folder.ops()
            folder.space(rounds=options.rounds, **space)
            run = await folder.cli("run", "duo", "Plan the launch.", "--json")
        assert run.ending["reason"] in ("completed", "round_limit"), run.ending
        tallies = tally(model.requests)
        clerks = {who.lower(): tallies.pop(who) for who in ("Chair", "Judge") if who in tallies}
        for who, count in {name: sum(tallies.values(), Counter()), **clerks}.items():
            print(
                f"{who if who == name else f'  its {who}':<24}{count['exact']:6}"
                f"{count['summary']:17}{count['broken']:8}{count['kept'] / count['sent']:12.0%}"
                f"  none broken: {verdict(not count['broken'])}"
            )


if __name__ == "__main__":
    parser = flags(__doc__)
    parser.add_argument("--rounds", type=int, default=10, help="in each meeting; at least 2")
    asyncio.run(main(parser.parse_args()))
