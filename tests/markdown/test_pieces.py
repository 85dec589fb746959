from dataclasses import replace

import pytest

from adapters.chat.markdown import MessageLimits, pieces
from tests.markdown.oracles import (
    DISCORD,
    SLACK,
    ZWSP,
    dangers,
    fences,
    fences_are_closed,
    top_level_blocks,
    units,
)

SMALL = MessageLimits(chars=40, blocks=None, tables=True)


@pytest.mark.parametrize("dialect", [SLACK, DISCORD])
def test_a_short_turn_is_posted_as_written(dialect):
    text = "## Plan\n\nSteps:\n1. **One**\n   - a\n2. Two\n\n> Hm\n>\n> Ok\n\n---\n\n```sh\nls\n```"
    assert pieces(text, dialect) == [text]


@pytest.mark.parametrize("dialect", [SLACK, DISCORD])
@pytest.mark.parametrize(
    "posted",
    [
        r"So 2\*3\*4 = 24, and (a+b)\*c\*(d) is **2\*x**.",
        r"1000\*1.05\*\*10 - x\*\*2",
        r"Put it in \_\_init\_\_.py, with \_\_post_init\_\_.",
        "**Bold**, *slanted*, __two words__, 总计**5**个 and 2 * 3",
        "`2*3*4` and https://a.io/2*3/__init__.py\n\n```\n2*3*4\n```",
    ],
)
def test_the_signs_of_sums_and_names_are_not_taken_for_emphasis(dialect, posted):
    assert pieces(posted.replace("\\", ""), dialect) == pieces(posted, dialect) == [posted]


@pytest.mark.parametrize("text", ["", " \n\t\n", "\u3000"])
def test_a_blank_turn_has_no_pieces(text):
    assert pieces(text, SLACK) == []


@pytest.mark.parametrize(
    ("joint", "expected"),
    [
        ("\n\n", ["One block.\n\nAnother block.", "A third block, which is longer."]),
        ("\n", ["- one\n- two, which is longer", "- three\n  goes on here"]),
        ("\n", ["A line.", "Another. It would fit only in part."]),
        (" ", ["This is the first sentence.", "And this is the second."]),
        ("", ["字" * 25 + "。”", "字" * 5 + "，" + "字" * 20]),
        (" ", ["words that go on without any stop at", "whatever point"]),
        (" ", ["Have a good long look at", "[the new docs](https://a.io/b)"]),
        ("", ["字" * 30, "[文档](https://a.io)"]),
        ("", ["x" * 35, "👨‍👩‍👧"]),
        ("", ["x" * 37, "🇨🇳"]),
        ("", ["x" * 37, "👍🏽"]),
        ("", ["x" * 39, "e\u0301"]),
        ("", ["😀" * 20, "😀"]),
    ],
)
def test_text_is_cut_at_the_best_boundary(joint, expected):
    assert pieces(joint.join(expected), SMALL) == expected


def test_a_cut_starts_no_markup():
    assert pieces("x" * 39 + " # of users", SMALL) == ["x" * 39, f"{ZWSP}# of users"]


def test_a_chinese_indent_is_kept():
    assert pieces("\u30002. ~~~", SLACK) == ["\u30002. ~~~"]


def test_chinese_without_a_space_fills_each_piece():
    assert pieces("汉" * 16_000, SLACK) == ["汉" * 11_500, "汉" * 4_500]
    assert pieces("汉" * 16_000, DISCORD) == ["汉" * 1_900] * 8 + ["汉" * 800]


@pytest.mark.parametrize(
    ("opening", "margin", "closing"),
    [
        ("```python", "", "```"),
        ("~~~python", "", "~~~"),
        ("`````python", "", "`````"),
        ("```python", "", ""),
        ("1. ```python", "   ", "   ```"),
        ("> - ```python", ">   ", ""),
    ],
)
def test_a_long_fence_is_closed_and_reopened(opening, margin, closing):
    lines = [f"    handlers[{n:03}](event)\n" for n in range(200)]
    result = pieces(f"{opening}\n{''.join(margin + line for line in lines)}{closing}", DISCORD)
    blocks = [block for piece in result for block in fences(piece)]
    assert all(units(piece) <= 1_900 and fences_are_closed(piece) for piece in result)
    assert [block.info for block in blocks] == ["python"] * len(result)
    assert "".join(block.content for block in blocks) == "".join(lines)


@pytest.mark.parametrize("length", range(1_990, 2_011))
def test_a_fence_near_the_limit_is_split_only_when_over_it(length):
    result = pieces(f"```py\n{'x' * (length - 10)}\n```", replace(DISCORD, chars=2_000))
    bodies = [length - 10] if length <= 2_000 else [1_990, length - 2_000]
    assert result == [f"```py\n{'x' * body}\n```" for body in bodies]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("````md\n```\na\n```\n````", "```md\n``¦`\na\n``¦`\n```"),
        ("    a[i](x)", "```\na[i](x)\n```"),
        ("Type ``` first.\n```\na\n```", "Type ¦\\`¦\\`¦\\` first.\n```\na\n```"),
    ],
)
def test_discord_sees_the_same_code_blocks_as_commonmark(text, expected):
    assert pieces(text, DISCORD) == [expected.replace("¦", ZWSP)]


def test_an_overlong_info_string_is_kept_as_code():
    assert pieces(f"```{'i' * 200}\na\n```", DISCORD) == [f"```\n{'i' * 200}\na\n```"]


def test_cutting_a_code_span_revives_no_link():
    result = pieces("`" + "[x](file:y) " * 400 + "`", DISCORD)
    assert all(units(piece) <= 1_900 and not dangers(piece) for piece in result)
    assert "".join(result).count("file:y") == 400


@pytest.mark.parametrize("dialect", [SMALL, DISCORD])
@pytest.mark.parametrize("marker", ["> ", "- "])
def test_absurd_nesting_loses_no_text(marker, dialect):
    assert "deep" in pieces(marker * 300 + "deep", dialect)[-1]


def test_sixty_tables_stay_within_the_block_limit():
    result = pieces("| a | b |\n|---|---|\n| 1 | 2 |\n\n" * 60, SLACK)
    assert [top_level_blocks(piece) for piece in result] == [40, 20]


def test_code_in_a_list_counts_as_blocks_and_plain_items_do_not():
    assert len(pieces("- a\n" * 100, SLACK)) == 1
    result = pieces("- a\n  ```\n  b\n  ```\n" * 30, SLACK)
    assert [len(fences(piece)) for piece in result] == [19, 11]


def test_a_dialect_too_small_to_split_for_is_refused():
    with pytest.raises(ValueError, match="use 32 or more"):
        MessageLimits(chars=10, blocks=None, tables=True)
