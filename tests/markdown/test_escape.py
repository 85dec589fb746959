import pytest

from adapters.chat.markdown import code_block, literal
from tests.markdown.oracles import ZWSP


@pytest.mark.parametrize(
    "text",
    [
        "expert-meeting",
        "ops.roll_back",
        "我们应该回滚吗？",
        "Should we? Yes.",
        "[draft] R&D (C#) at 10:30:45, ~5 min, a < b | c!",
        "#42 costs 3.5",
        "See https://example.com/a_b?c=1&d=2.",
    ],
)
def test_ordinary_text_is_its_own_literal(text):
    assert literal(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("*a* `b` __init__", r"\*a\* \`b\` \_\_init\_\_"),
        ("~~a~~ ||b||", r"\~\~a\~\~ \|\|b\|\|"),
        ("# a", r"\# a"),
        ("-# a", r"\-# a"),
        ("> a", r"\> a"),
        ("1. a", r"1\. a"),
        ("---", r"\---"),
        ("[a](b) &amp; <b>", r"[a]\(b) \&amp; \<b>"),
        (" two\n\nlines ", "two lines"),
        (":smile:", f":{ZWSP}smile:"),
        ("@here <!here>", f"@{ZWSP}here \\<{ZWSP}!here>"),
        ("See https://a.io/__init__.py.", "See <https://a.io/__init__.py>."),
    ],
)
def test_markup_is_escaped(text, expected):
    assert literal(text) == expected


def test_a_code_block_keeps_its_text():
    assert code_block("a[i](x)\n\t`b`\n", "python") == "```python\na[i](x)\n\t`b`\n```"


def test_nothing_leaves_a_code_block():
    assert code_block("a ``` @here", "`|\nsh") == f"```sh\na ``{ZWSP}` @{ZWSP}here\n```"
