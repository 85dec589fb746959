"""A model's opinion of a meeting, or of two answers."""

import re
import unicodedata
from statistics import fmean

from bot.experiments.prompts import prompts_for
from bot.experiments.trial import Trial
from bot.meeting.state import State
from bot.storage.log import Log
from bot.transcripts import transcript

TRANSCRIPT_CHARACTERS = 40_000
SCORE = re.compile(r"(?:score|评分|得分)[*_\s]*:[*_\s]*(\d+(?:\.\d+)?)(?:\s*/\s*(\d+))?")
WINNER = re.compile(r"winner[*_\s]*:[*_\s\"']*(?:answer )?(a|b|tie)(?![a-z]| or | and |,\s*b\b)")


async def score(trial: Trial, log: Log) -> float | None:
    """Ask the judge to score a meeting from 1 to 10. Return None if it gives no such score."""
    said = (each for each in transcript(log)[1:] if each.type == "text" and not each.rejected)
    text = "\n\n".join(f"{each.sender}: {each.content}" for each in said)
    if len(text) > TRANSCRIPT_CHARACTERS:  # the outcome is at the end
        text = "…" + text[-TRANSCRIPT_CHARACTERS:]
    found = SCORE.findall(await _ask(trial, "judge", "score", log.state, transcript=text))
    points, out_of = found[-1] if found else (0, "")
    return float(points) if 1 <= float(points) <= 10 and out_of in ("", "10") else None


async def wins(trial: Trial, meeting: State, name: str, rival: str, ours: str) -> float | None:
    """Ask the judge to compare two answers in both orders, and return the rival's share of wins.

    A judge that always picks the same position gives 0.5. An unreadable reply gives None.
    """
    shares = []
    for letter, first, second in (("a", rival, ours), ("b", ours, rival)):
        call = f"judge of {name} as {letter.upper()}"
        reply = await _ask(trial, call, "compare", meeting, first=first, second=second)
        if not (found := WINNER.findall(reply)):
            return None
        shares.append(0.5 if found[-1] == "tie" else float(found[-1] == letter))
    return fmean(shares)


async def _ask(trial: Trial, name: str, kind: str, meeting: State, **values: str) -> str:
    """Call the judge. It uses the experiment's model, even if this run tries another one."""
    it = trial.record.experiment
    assert it.judge
    system = prompts_for(it.space, meeting.start.topic)("judge_system", role=it.judge)
    role = it.judge.model_copy(update={"system_prompt": system})
    reply = await trial.ask(name, kind, role, it.model, meeting, **values)
    return unicodedata.normalize("NFKC", reply.text).lower()
