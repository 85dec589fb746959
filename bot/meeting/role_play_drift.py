"""The known ways in which a role-play drifts.

Echoes and repeats are found by overlap, in any language. Swapped roles show in the labels that the
prompts ask for. Promises and thanks are known by their words, in the languages listed here. A
false alarm can end a good meeting, so in doubt nothing is reported: the round cap still applies.
"""

import itertools
import re

from bot.meeting.values import Drift
from bot.text import terms

SAME = 0.8  # the share of word pairs that two texts have in common
SHORT = 40  # words, or pairs of Chinese characters
CODE_LINES = 8  # more than this from the instructor is the work itself

_SENTENCE_START = r"(?:^|(?<=[.!?。！？]))[\s*_#]*"


def _label(words: str) -> re.Pattern[str]:
    label = rf"(?:next |下一[条个步])?(?:{words})[ \d*_]*[:：][*_]*"
    return re.compile(f"(?im){_SENTENCE_START}{label}")


INSTRUCTION = _label("instruction|instrucción|instrução|anweisung|инструкция|指令|指示|지시")
SOLUTION = _label("solution|solución|solução|lösung|решение|解决方案|方案|解答|해결")
_ANY_LABEL = _label(r"[^\W\d]{1,12}")
_SIGN_OFF = re.compile(rf"(?im){_SENTENCE_START}(next request|(请给出)?下一[条个](指令|请求))\W*\Z")
_PROMISE = re.compile(
    r"(?i)\b(i will|i['’]ll|i am going to|i['’]m going to|let me(?! know)|je vais|voy a|vou"
    r"|ich werde|я сделаю|я буду)\b|我(将|会|这就|马上|稍后|来)|これから|하겠습니다"
)
_THANKS = re.compile(
    r"(?i)\b(thanks?|you['’]re welcome|my pleasure|goodbye|merci|gracias|obrigad[oa]|danke)\b"
    r"|спасибо|谢谢|感谢|多谢|不客气|再见|ありがとう|감사"
)
_FILLER = re.compile(
    r"(?i)\W*(sure|ok(ay)?|of course|certainly|understood|got it|great|take care|you too"
    r"|好的?|收到|明白了?|没问题|当然)?\W*"
)
# A list, code, a quotation, a sum, or something after a colon: signs of real content.
_SUBSTANCE = re.compile(r"(?m)`|[:：]\s*\S|^\s*(?:[-*|]|\d+[.)、])|[=“\"「]")


def drift_in(text: str, instruction: str | None, earlier: list[str]) -> Drift | None:
    """Finds how a turn drifts, if it does.

    `instruction` is what a solver answers, or None for the instructor. `earlier` holds the same
    speaker's earlier turns.
    """
    prose = re.sub(r"(?s)```.*?```", "(code)", text)
    instructs, solves, body = INSTRUCTION.search(prose), SOLUTION.search(prose), _body(text)
    if instruction is None:
        if not instructs and (solves or text.count("\n") - prose.count("\n") > CODE_LINES):
            return "swapped"
    elif _adds_nothing(body, _body(instruction)):
        return "echoed"
    elif instructs and _FILLER.fullmatch(_body(prose[: instructs.start()])):
        return "swapped"
    elif _nothing_but(_PROMISE, body):
        return "promised"
    # A thank-you line can be the very thing that was asked for.
    if not instructs and _nothing_but(_THANKS, body) and not (solves and len(terms(body)) > 4):
        return "thanked"
    before = map(_body, earlier[-3:])
    repeats = any(_adds_nothing(body, old) and _adds_nothing(old, body) for old in before)
    return "repeated" if repeats else None


def delivered(solution: str) -> str:
    """A solver's turn as part of the deliverable."""
    return _body(solution, SOLUTION)


def _body(text: str, label: re.Pattern[str] = _ANY_LABEL) -> str:
    """Without the label in front and the formula at the end, which every turn has."""
    found = label.match(text)
    return _SIGN_OFF.sub("", text[found.end() if found else 0 :].strip()).strip()


def _nothing_but(phrase: re.Pattern[str], body: str) -> bool:
    """A short turn, each of whose sentences holds the phrase or is a mere "Of course!"."""
    if len(terms(body)) >= SHORT or _SUBSTANCE.search(body) or not phrase.search(body):
        return False
    sentences = re.split(r"[.!?。！？\n]+", body)
    return all(phrase.search(each) or _FILLER.fullmatch(each) for each in sentences)


def _adds_nothing(new: str, old: str) -> bool:
    """One new word or figure, or one fixed character of code, is progress."""
    if "```" in new or not terms(new):
        return new == old
    ours, theirs = (set(itertools.pairwise(["", *terms(text)])) for text in (new, old))
    return set(terms(new)) <= set(terms(old)) and len(ours & theirs) >= SAME * len(ours | theirs)
