"""What agents and people see of a tool's result."""

import re

import pytest

from bot.meeting.state_items import RESULT_CHARACTERS
from bot.text import glimpse, start_and_end
from bot.tools.built_in.long_results import result_reader


@pytest.mark.parametrize(
    ("text", "most", "line"),
    [
        ("", 20, ""),
        (" 3 pods\r\n\tready\n", 20, "3 pods ready"),
        ("\x1b[1;31mFATAL\x1b[0m\x00disk\u202e", 20, "FATAL disk"),
        ("started\n" + "ok\n" * 10**5 + "disk full\n", 20, "started … disk full"),
        ("a" + " " * 10**5 + "z", 20, "a … z"),
        ("abcdefghij", 9, "abc … hij"),
        ("abcdefghij", 4, "abc…"),
    ],
    ids=range(7),
)
def test_a_glimpse_is_one_short_line_with_both_ends(text, most, line):
    assert glimpse(text, most) == line


def test_a_text_loses_its_middle_only_if_it_is_too_long():
    assert start_and_end("a" * 50, 50) == "a" * 50
    shortened = start_and_end("a" * 26 + "z" * 25, 50)
    assert shortened == "aaaaaaaa\n[… 35 characters are left out …]\nzzzzzzzz"


async def read(text, **arguments):
    return await result_reader({1: text}).run({"result": 1, **arguments})


async def every_page(text, **arguments):
    pages, offset = [], 0
    while True:
        whole = (await read(text, offset=offset, **arguments)).text
        assert len(whole) <= RESULT_CHARACTERS
        page, _, more = whole.partition("\n\n[")
        pages.append(page)
        if not more:
            return pages
        offset = int(re.search(r"offset=(\d+)", more)[1])


async def test_the_pages_make_up_the_whole_result():
    text = " ".join(map(str, range(9000)))
    assert "".join(await every_page(text)) == text


@pytest.mark.parametrize("separator", ["\n", ","], ids=["lines", "one line"])
async def test_a_search_finds_every_match_once_at_its_offset(separator):
    text = separator.join(f"{'x' * (n % 311)} Error {n}" for n in range(2000))
    lines = "\n".join(await every_page(text, search="ERROR")).splitlines()
    found = [line.split(": ", 1) for line in lines]
    assert all(text.startswith(part, int(offset)) for offset, part in found)
    assert sum(part.count("Error") for _, part in found) == 2000


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ("fatal|磁盘|", "3: FATAL (a+)+$\n16: 磁盘已满"),
        ("(a+)+$", "3: FATAL (a+)+$"),
        (".*", "No match in characters 0 to 20."),
        ("", "ok\nFATAL (a+)+$\n磁盘已满"),
    ],
)
async def test_a_search_is_for_plain_text(search, found):
    assert (await read("ok\nFATAL (a+)+$\n磁盘已满", search=search)).text == found


@pytest.mark.parametrize("search", ["", "a"])
async def test_an_offset_past_the_end_is_refused(search):
    assert (await read("abc", offset=10**30, search=search)).code == "bad_arguments"
