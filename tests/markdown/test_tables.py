from dataclasses import replace

from adapters.chat.markdown import pieces
from tests.markdown.oracles import DISCORD, SLACK, ZWSP

HEAD = "| a | b |\n| :-- | --: |\n"


def test_a_long_table_repeats_its_header():
    result = pieces(HEAD + "| 1 | 2 |\n| 3 | 4 |\n| 5 | 6 |", replace(SLACK, chars=45))
    assert result == [HEAD + "| 1 | 2 |\n| 3 | 4 |", HEAD + "| 5 | 6 |"]


def test_no_table_has_more_rows_than_slack_takes():
    result = pieces(HEAD + "| 1 | 2 |\n" * 150, SLACK)
    assert [piece.count("| 1 | 2 |") for piece in result] == [99, 51]


def test_a_table_with_more_columns_than_slack_takes_becomes_a_list():
    [piece] = pieces("|h" * 21 + "\n" + "|-" * 21 + "\n" + "|v" * 21, SLACK)
    assert piece == "- **h:** v" + "\n  **h:** v" * 20


def test_a_row_too_long_for_a_message_becomes_a_list():
    result = pieces(HEAD + f"| 1 | {'x' * 30} |", replace(SLACK, chars=40))
    assert result == ["- **a:** 1", f"- **b:** {'x' * 30}"]


def test_surplus_cells_are_kept():
    assert pieces(HEAD + "| 1 | `x | y` |", SLACK) == [HEAD + r"| 1 | `x \| y` |"]


def test_a_narrow_table_is_aligned_counting_wide_characters():
    text = "| 城市 | n |\n|---|--:|\n| **北京市** | 5 |\n| `Rome` | 120 |"
    assert pieces(text, DISCORD) == ["```\n城市      n\n------  ---\n北京市    5\nRome    120\n```"]


def test_a_long_aligned_table_repeats_its_header():
    result = pieces(HEAD + "| 1 | 2 |\n" * 500, DISCORD)
    assert [piece[:14] for piece in result] == ["```\na  b\n-  -\n"] * 2
    assert "".join(result).count("1  2\n") == 500


def test_a_wide_table_becomes_a_list():
    text = f"| **Plan** | Risk |\n|-|-|\n| A | {'high ' * 9}|\n| B | low |"
    assert pieces(text, DISCORD) == [
        f"- **Plan:** A\n  **Risk:** {'high ' * 8}high\n- **Plan:** B\n  **Risk:** low"
    ]


def test_links_in_cells_keep_working():
    result = pieces(HEAD + "| 1 | [x](https://a.io) |", DISCORD)
    assert result == ["- **a:** 1\n  **b:** [x](https://a.io)"]


def test_a_wide_header_without_rows_is_kept():
    assert pieces(f"| {'a' * 50} | b |\n|-|-|", DISCORD) == [f"- {'a' * 50} | b"]


def test_removing_markup_revives_no_mention():
    [piece] = pieces(HEAD + "| @**here** | 2 |", DISCORD)
    assert f"@{ZWSP}here" in piece
