"""The known ways in which a role-play drifts.

Echoes and repeats are found by overlap, in any language. Swapped roles show in the labels that the
prompts ask for. Promises and thanks are known by their words, in the languages listed here.
"""

import itertools
import re

from bot.meeting.values import Drift
from bot.text import terms

SAME = 0.8  # the share of word pairs that two texts have in common
SHORT = 40  # words, or pairs of Chinese characters
CODE_LINES = 8  # more than this from the instructor is the work itself


def _label(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?im)^[\s*_#]*(?:{words})[ \d*_]*[:：]")


INSTRUCTION = _label("instruction|instrucción|instrução|anweisung|инструкция|指令|指示|지시")
SOLUTION = _label("solution|solución|solução|lösung|решение|解决方案|方案|解答|해결")
_LABEL = _label(r"[^\W\d]{1,12}")
_SIGN_OFF = re.compile(r"(?i)next request\W*$|(请给出)?下一[条个](指令|请求)\W*$")
_PROMISE = re.compile(
    r"(?i)\b(i will|i['’]ll|i am going to|i['’]m going to|let me|je vais|voy a|vou|ich werde"
    r"|я сделаю|я буду)\b|我(将|会|这就|马上|稍后|来)|稍后|これから|하겠습니다"
)
_THANKS = re.compile(
    r"(?i)\b(thanks?|you['’]re welcome|my pleasure|goodbye|merci|gracias|obrigad[oa]|danke)\b"
    r"|спасибо|谢谢|感谢|多谢|不客气|再见|ありがとう|감사"
)
# A list, code, a quotation, a sum, or something after a colon: signs of real content.
_SUBSTANCE = re.compile(r"(?m)`|[:：]\s*\S|^\s*(?:[-*|]|\d+[.)、])|[=“\"「]")


def drift_in(text: str, instruction: str | None, earlier: list[str]) -> Drift | None:
    """`instruction` is what a solver answers; None for the instructor. `earlier` are its own."""
    solving = instruction is not None
    prose = re.sub(r"(?s)```.*?```", "", text)
    instructs, solves = INSTRUCTION.search(prose), SOLUTION.search(prose)
    code = text.count("\n") - prose.count("\n")
    body = _body(text)
    if solving and _alike(body, _body(instruction or "")):
        return "echoed"
    if (instructs and not solves) if solving else (not instructs and (solves or code > CODE_LINES)):
        return "swapped"
    if solving and _nothing_but(_PROMISE, body):
        return "promised"
    # Thanks can be the very thing that was asked for.
    if (
        not instructs
        and _nothing_but(_THANKS, body)
        and not (solves and _THANKS.search(instruction or ""))
    ):
        return "thanked"
    return "repeated" if any(_alike(body, _body(each)) for each in earlier[-3:]) else None


def _nothing_but(phrase: re.Pattern[str], body: str) -> bool:
    """A short turn, each of whose sentences holds the phrase or is a mere "Of course!"."""
    if len(terms(body)) >= SHORT or _SUBSTANCE.search(body) or not phrase.search(body):
        return False
    sentences = re.split(r"[.!?。！？\n]+", body)
    return all(phrase.search(each) or len(terms(each)) <= 3 for each in sentences)


def _body(text: str) -> str:
    """Without the label in front and the formula at the end, which every turn has."""
    label = _LABEL.match(text)
    return _SIGN_OFF.sub("", text[label.end() if label else 0 :].strip()).strip()


def _alike(one: str, other: str) -> bool:
    """Other figures, or one line of code mended, are progress however much else is the same."""
    if "```" in one or set(re.findall(r"\d+", one)) != set(re.findall(r"\d+", other)):
        return one == other
    ours, theirs = (set(itertools.pairwise(["", *terms(text)])) for text in (one, other))
    return len(ours & theirs) >= SAME * len(ours | theirs)


def delivered(solution: str) -> str:
    """A solver's turn as part of the deliverable."""
    label = SOLUTION.match(solution)
    return _SIGN_OFF.sub("", solution[label.end() if label else 0 :].lstrip("*_")).strip()
