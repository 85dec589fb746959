"""Reads a file of questions, as people and spreadsheets save it."""

import csv
import io
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from bot.base_models import Frozen
from bot.errors import UserError
from bot.final_answers import plain_number
from bot.text import normalize, well_formed, without_colours

MOST_BYTES = 10_000_000
ASKED = ("question", "questions", "prompt", "topic", "问题", "题目")
EXPECTED = (
    "expected",
    "expected answer",
    "answer",
    "answers",
    "correct answer",
    "答案",
    "正确答案",
)
SAVE_AGAIN = "Save it again as UTF-8, or as 'CSV UTF-8'."
DELIMITERS = ",;\t|"
SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|#+)")

EXAMPLE = '{"question": "…", "expected": "…"}'

Where = int | str  # a line, or an item of a JSON list
Row = tuple[Where, str, str, bool]  # and what `question` takes


class Question(Frozen):
    """A question, and its expected answer if one is known."""

    text: str
    expected: str | None = None


class _Number(str):
    """A JSON number, as it was written."""


class _RowError(Exception):
    def __init__(self, where: Where, message: str) -> None:
        super().__init__(f"{'' if isinstance(where, int) else ' '}{where}: {message}")


def read_questions(path: Path) -> tuple[Question, ...]:
    """Read the questions in a CSV, JSON or JSON Lines file. An error names the line or item."""
    text = _text_of(path)
    is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json")
    try:
        rows = _json(text) if is_json else _table(text)
        questions = tuple(_in_row(*row) for row in rows if row[1].strip() or row[2].strip())
    except _RowError as error:
        raise UserError(f"{path}:{error}") from None
    if not questions:
        raise UserError(f"{path} holds no questions.")
    return questions


def question(text: str, expected: str, may_be_european: bool = False) -> Question:
    """Build a question, with its expected answer in a standard spelling."""
    text, expected = (well_formed(each).replace("\u00a0", " ").strip() for each in (text, expected))
    if not text:
        raise UserError(f"The answer '{expected}' has no question. Add it, or delete the row.")
    if SPREADSHEET_ERROR.fullmatch(expected):
        raise UserError(f"The answer is a spreadsheet's error, {expected}. Fix that cell.")
    if normalize(expected) in ("true", "false"):
        return Question(text=text, expected=normalize(expected))
    return Question(text=text, expected=_number(expected, may_be_european) or None)


def _text_of(path: Path) -> str:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise UserError(f"{path} is a workbook. Save it as 'CSV UTF-8'.")
    try:
        if path.stat().st_size > MOST_BYTES:
            raise UserError(f"{path} is larger than {MOST_BYTES // 1_000_000} MB. Split it.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"{path} can't be read: {error.strerror}.") from None
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8 text. {SAVE_AGAIN}") from None
    if "\0" in text:
        raise UserError(f"{path} holds NUL characters, or is not UTF-8 text. {SAVE_AGAIN}")
    fenced = re.fullmatch(r"(\s*)```\w*(\n.*)```\s*", text, re.DOTALL)  # as copied from a chat
    return fenced[1] + fenced[2] if fenced else text


def _in_row(where: Where, text: str, expected: str, may_be_european: bool) -> Question:
    try:
        return question(text, expected, may_be_european)
    except UserError as error:
        raise _RowError(where, str(error)) from None


def _column(names: list[str], among: tuple[str, ...], where: Where) -> int | None:
    found = [n for n, name in enumerate(names) if normalize(name.replace("_", " ")) in among]
    if len(found) > 1:
        one, other = (names[n].strip() for n in found[:2])
        raise _RowError(where, f"Both '{one}' and '{other}' could be the {among[0]}. Rename one.")
    return found[0] if found else None


def _parsed(text: str) -> Any:
    """Parse JSON. Numbers stay as they were written, so that no digit is lost."""
    return json.loads(text, parse_float=_Number, parse_int=_Number, strict=False)


def _json(text: str) -> Iterator[Row]:
    """Yield the rows of one JSON list, or of JSON Lines. The first character tells them apart."""
    start = text.lstrip()
    if start.startswith(("//", "/*", "#")):
        line = text.removesuffix(start).count("\n") + 1
        raise _RowError(line, "JSON allows no comments. Delete this one.")
    return _json_list(text) if start.startswith("[") else _json_lines(text)


def _json_list(text: str) -> Iterator[Row]:
    try:
        entries = _parsed(text)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        fix = f"Write one list, as in [{EXAMPLE}], with no comments and no comma before ] or }}."
        raise _RowError(error.lineno, f"This is not valid JSON ({cause}). {fix}") from None
    except RecursionError:
        raise _RowError(1, f"This is nested too deeply. Write [{EXAMPLE}].") from None
    for number, entry in enumerate(entries, 1):
        is_text = isinstance(entry, str | None) and not isinstance(entry, _Number)
        named = {"question": entry} if is_text else entry
        yield _json_row(named, f"item {number}", f"Write a question in quotes, or {EXAMPLE}.")


def _json_lines(text: str) -> Iterator[Row]:
    for line, written in enumerate(text.split("\n"), 1):
        if not written.strip():
            continue
        try:
            entry = _parsed(written)
        except (ValueError, RecursionError):
            entry = None
        fix = f"Write one object a line, as in {EXAMPLE}, or make the whole file one list."
        yield _json_row(entry, line, fix)


def _json_row(entry: Any, where: Where, fix: str) -> Row:
    names = list(entry) if isinstance(entry, dict) else []
    if (asked := _column(names, ASKED, where)) is None:
        raise _RowError(where, f"No key is named 'question'. {fix}" if names else fix)
    expected = _column(names, EXPECTED, where)
    cells = [None if n is None else entry[names[n]] for n in (asked, expected)]
    if any(isinstance(cell, list | dict) for cell in cells):
        raise _RowError(where, "A question and its answer must each be text or a number.")
    # Text that was captured from a terminal or a fixed-width export brings these with it.
    texts = ("" if cell is None else str(cell) for cell in cells)
    asking, answer = (without_colours(text).replace("\0", "") for text in texts)
    return where, asking, answer, False


def _table(text: str) -> Iterator[Row]:
    """Yield the rows of a CSV file. The header shows the delimiter. Lines above it are skipped."""
    lines = io.StringIO(text).readlines()
    first, delimiter, header = _header(lines)
    asked, expected = _column(header, ASKED, first), _column(header, EXPECTED, first)
    assert asked is not None
    # With one column, a comma needs no quotes.
    reader = _reader(lines[first:], delimiter if len(header) > 1 else "\0")
    while True:
        line = first + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            raise _RowError(line, f"This row can't be read ({error}). Check its quotes.") from None
        if any(cell.strip() for cell in cells[_width(header) :]):
            fix = f"Put text with {delimiter!r} in quotes."
            raise _RowError(line, f"This row has more cells than the header. {fix}")
        cells += [""] * len(header)
        if cells[asked] != header[asked]:
            answer = "" if expected is None else cells[expected]
            yield line, cells[asked], answer, delimiter != ","


def _width(header: list[str]) -> int:
    return max(n for n, name in enumerate(header, 1) if name.strip())


def _reader(lines: list[str], delimiter: str) -> Any:
    # Spaces after a closing quote are harmless, but the strict reader would refuse them.
    padding = re.compile(rf'(?<=") +(?={re.escape(delimiter)}|$)')
    lines = [padding.sub("", line) for line in lines]
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Find the header. One with several columns is preferred, as a title may be "Questions"."""
    found = [
        (line, delimiter, names)
        for line, written in enumerate(lines[:20], 1)
        for delimiter in DELIMITERS
        for names in csv.reader([written[:2000]], delimiter=delimiter, skipinitialspace=True)
        if any(normalize(name) in ASKED for name in names)
    ]
    if not found:
        fix = "Start with the row 'question,expected'."
        raise _RowError(1, f"No column is headed 'question'. {fix}")
    return max(found, key=lambda header: _width(header[2]) > 1)


def _number(cell: str, may_be_european: bool) -> str:
    """Write a number in a standard spelling. Return any other text unchanged."""
    bare = re.sub(r"(?<=\d)[ '’](?=\d{3}\b)", "", normalize(cell).replace("\u2212", "-"))
    bare = re.sub(r"^([-+']?)[$€£¥]? ?| ?[$€£¥%]$", lambda m: "-" if m[1] == "-" else "", bare)
    if may_be_european and re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", bare):
        whole, part = re.split("[.,]", bare)
        raise UserError(
            f"'{cell}' could be {whole}{part} or a fraction. "
            f"Write {whole}{part}, or else {whole}.{part}0."
        )
    if re.fullmatch(r"\([$€£¥]?\d[\d.,]*\)|\d[\d.,]*-", bare):  # as accountants write a loss
        digits = bare.strip("()-$€£¥")
        raise UserError(f"'{cell}' could be a negative number. Write -{digits}, or else {digits}.")
    if re.fullmatch(r"-?([1-9]\d{0,2}(,\d{3})+|\d+)(\.\d+)?|-?\.\d+", bare):
        return plain_number(bare)
    if re.fullmatch(r"-?(\d{1,3}(\.\d{3})+|\d+),\d+|-?\d{1,3}(\.\d{3}){2,}", bare):
        return plain_number(bare.replace(".", "").replace(",", "."))
    if re.fullmatch(r"-?\d([.,]\d+)?e[-+]?\d\d?", bare):
        return plain_number(f"{Decimal(bare.replace(',', '.')):f}")
    return cell
