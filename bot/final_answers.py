"""Finds the final answer in a reply, and compares those of several replies."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from bot.answer_markup import without_markup
from bot.text import normalize

# "Answer:" is preferred to "the answer is". "Her answer is right" matches neither.
MARKS = [
    re.compile(rf"(?:{mark})[*_]*\s*", re.IGNORECASE)
    for mark in (
        r"(?:\banswer|答案)[*_]*:",
        r"\banswer is\b(?! (?:not|(?:in)?correct|right|wrong)\b):?|答案[是为](?!正确|对的|错):?",
    )
]
NUMBER = re.compile(
    r"(?:(?<![A-Za-z\d)])-[$€£¥]?)?(?<![A-Za-z\d])"
    r"(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)"
)
CHOICE = re.compile(r"(?<![A-Za-z'])(?:[B-HJ]|[AI](?! [a-z])|A(?= is\b))(?![A-Za-z'])")
# A number and then its reasons, as in "80 cups (84 less 4)". Not a sum, as in "2 x (3 + 4)".
EXPLAINED = re.compile(
    rf"[$€£¥]?((?>{NUMBER.pattern}))(?! ?[x*] ?\()(?:[^\W\d]|[ *%])*?(?:[(,;.。]|because|since)"
)
ASCII_PUNCTUATION = str.maketrans("‘’“”\u2010\u2013\u2212", "''\"\"---")

_HOW_MANY = re.compile(r"(?i)\bhow (?:many|much|long|far|old)\b|多少|几[个天年次]")
_SECOND_QUESTION = re.compile(
    r"(?is)[?？].*[?？]|\band,? (?:should|why|what|which|how|where|who)\b"
)
_EQUALS = re.compile(r"=|\bequals\b|\bis equal to\b|等于")
_CALCULATION = (
    r"(?:[\d\s.,+*/x×÷()%$€£¥加减乘除以-]|plus|minus|times|(?:multiplied|divided) by|of)+"
)
_BARE_NUMBER = re.compile(
    rf"(?:{_CALCULATION}(?:{_EQUALS.pattern}|is) ?)?"
    rf"[$€£¥]?(?P<number>{NUMBER.pattern}) ?(?P<unit>%|[^\W\d]*)"
)
_BARE_CHOICE = re.compile(r"(?i:option |选项?)?\(?(?P<letter>[A-J])(?:[).:] .*|\)?)")
# It may have a reason, but no condition.
_YES_OR_NO = re.compile(
    r"(yes|no|true|false|是|否)(?: ?[,.;:(。](?!.*(?:\b(?:but|if|unless|only)\b|但|如果|除非)).*)?"
)
_UNIT = re.compile(
    r"(?i)\d ?(%|(?:second|minute|hour|day|week|month|year|cent|dollar|meter|mile|inch|pound"
    r"|thousand|million|billion|ms|[kmgt]i?b|[kcm]?m|k?g|k)(?=s?\b)|[秒天周月年万亿]|分钟|小时)"
)
_POWERS_OF_TEN = {"thousand": 3, "million": 6, "billion": 9, "万": 4, "亿": 8}
_MULTIPLIERS = {*_POWERS_OF_TEN, "k", "m"}
# One value that is written with more than a number: 1/2, 2 1/2, 2 million, or 2√3.
_COMPOUND_VALUE = re.compile(
    r"(?P<minus>-?)[$€£¥]?(?:"
    r"(?:(?P<whole>\d{1,9}) )?(?P<above>\d{1,9})/(?P<below>[1-9]\d{0,8})"
    rf"|(?P<number>{NUMBER.pattern}) ?(?P<scale>{'|'.join(_POWERS_OF_TEN)})"
    r"|[\d.]* ?(?:√|π|\^)[\d.()/-]*"
    r")(?:(?: of an?)? ?[^\W\d]+)?"
)


def final(reply: str, expected: str | None = None, question: str = "") -> str:
    """Extract the final answer from a reply.

    `expected` only tells which kind to look for: a number, the letter of a choice, or words.
    """
    text = _plain(reply)
    marked = _marked(text)
    if expected and is_number(expected):
        if (value := _value_of(_trimmed(marked or _last_line(text)), question)) is not None:
            return value
        given = _numbers(_plain(question))
        return _marked_number(marked, given) if marked else _unmarked_number(text, given)
    text = marked or text
    if expected and re.fullmatch("[A-Ja-j]", expected):
        letters = CHOICE.findall(text if len(text) > 3 else text.upper())
        return letters[0 if marked else -1] if letters else ""
    return _trimmed(text)


def stated(reply: str) -> str:
    """The text after a reply's last "Answer:" or, with no such mark, its last line."""
    text = _plain(reply)
    return _trimmed(_marked(text) or _last_line(text))


def compared(replies: Sequence[str], question: str) -> list[str] | None:
    """Each reply's answer, in a form that is equal where the answers are. "" means it has none.

    None if code can't tell, as the answers are neither all numbers nor all choices.
    """
    lines = [stated(reply) for reply in replies]
    if _HOW_MANY.search(question) and not _SECOND_QUESTION.search(question):
        given = _numbers(_plain(question))
        units = {unit.lower() for line in lines for unit in _UNIT.findall(line)[-1:]}
        numbers = [final(reply, "0", question) for reply in replies]
        is_plain = len(units) <= 1 and not units & _MULTIPLIERS
        if is_plain and any(numbers) and all(_is_one_number(each, given) for each in replies):
            return numbers
    if all(bare := [_BARE_NUMBER.fullmatch(line) for line in lines]):
        units = {normalize(each["unit"]).removesuffix("s") for each in bare if each} - {""}
        if len(units) <= 1 and not units & _MULTIPLIERS:
            return [plain_number(each["number"]) for each in bare if each]
    if all(choices := [_BARE_CHOICE.fullmatch(line) for line in lines]):
        return [each["letter"] for each in choices if each]
    texts = [normalize(line) for line in lines]
    if all(verdicts := [_YES_OR_NO.fullmatch(text) for text in texts]):
        return [each[1] for each in verdicts if each]
    return texts if len(set(texts)) == 1 else None


def wording_key(answer: str) -> str:
    """A stated answer in a form that ignores case, and how a bare number is written."""
    return plain_number(answer) if is_number(answer) else normalize(answer)


def is_marked(reply: str) -> bool:
    """Check whether a reply marks its answer, as with "Answer:"."""
    return bool(_marked(_plain(reply)))


def is_number(text: str) -> bool:
    """Check whether the whole text is one number, with nothing around it."""
    return bool(NUMBER.fullmatch(text))


def plain_number(written: str) -> str:
    """Write a number without commas, currency signs or needless zeros."""
    return f"{Decimal(re.sub('[,$€£¥]', '', written)).normalize() + 0:f}"


def _numbers(text: str) -> list[str]:
    return [plain_number(each) for each in NUMBER.findall(text)]


def _value_of(answer: str, question: str) -> str | None:
    """The value of an answer such as "1/2" or "2 million", or None if it is of another kind.

    A root, a power or a multiple of π is kept as it is written, so it equals no plain number.
    """
    found = _COMPOUND_VALUE.fullmatch(_EQUALS.split(answer)[-1].strip())
    if not found:
        return None
    if found["above"]:
        part = Decimal(found["above"]) / Decimal(found["below"])
        value = Decimal(found["whole"] or 0) + round(part, 10)
    elif scale := found["scale"]:
        is_the_unit = re.search(rf"(?i)(?:\bin |how many |多少|几){scale}", question)
        value = Decimal(plain_number(found["number"]))
        value = value if is_the_unit else value.scaleb(_POWERS_OF_TEN[scale])
    else:
        return found[0]
    return plain_number(f"{-value if found['minus'] else value:f}")


def _marked_number(marked: str, given: Sequence[str]) -> str:
    """The result of a calculation, or else the first number that the question did not give."""
    if explained := EXPLAINED.match(marked):
        return plain_number(explained[1])
    result, numbers = _numbers(_EQUALS.split(marked)[-1]), _numbers(marked)
    if len(result) == 1:
        return result[0]
    new = [each for each in result + numbers if each not in given]
    return next(iter(new or result or numbers), "")


def _unmarked_number(text: str, given: Sequence[str]) -> str:
    """The last number, but not one of the question's: 57 in "She has 57 after buying 11"."""
    parts = re.split(rf"{_EQUALS.pattern}|[.!?]\s|[。\n]", text)
    numbers = next(filter(None, map(_numbers, reversed(parts))), [""])
    return ([each for each in numbers if each not in given] or numbers)[-1]


def _is_one_number(reply: str, given: Sequence[str]) -> bool:
    """False for a range, and for a marked answer in words. The question's numbers don't count."""
    marked = _marked(_plain(reply))
    numbers = set(_numbers(_EQUALS.split(marked)[-1]))
    new = numbers.difference(given)
    return not marked or bool(EXPLAINED.match(marked) or (numbers and len(new) <= 1))


def _plain(reply: str) -> str:
    return without_markup(unicodedata.normalize("NFKC", reply).translate(ASCII_PUNCTUATION))


def _last_line(text: str) -> str:
    lines = [line for line in text.splitlines() if any(map(str.isalnum, line))]
    return "".join(lines[-1:])


def _trimmed(answer: str) -> str:
    """The answer on one line, with no full stop, and with no marks around the whole of it."""
    text = " ".join(answer.split()).strip(" .。!")
    wrapped = re.fullmatch(r"`+([^`]+)`+|_([^_]+)_|([^*]+)\*\*", text)
    return next(filter(None, wrapped.groups())).rstrip(".。!") if wrapped else text


def _marked(text: str) -> str:
    """Return the first line of text after the last "Answer:" mark, or "" if there is none."""
    for mark in MARKS:
        for found in reversed(list(mark.finditer(text))):
            for line in text[found.end() :].splitlines():
                if any(map(str.isalnum, line)):
                    return line.strip()
    return ""
