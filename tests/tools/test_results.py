"""What agents and people see of a tool's result."""

import pytest

from bot.text import glimpse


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
