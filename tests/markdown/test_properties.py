import re
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.chat.markdown import MessageLimits, code_block, inert, literal, pieces
from tests.markdown.oracles import (
    PARSER,
    ZWSP,
    dangers,
    fences,
    fences_are_closed,
    is_subsequence,
    shown,
    top_level_blocks,
    units,
)

quick = settings(derandomize=True, database=None, deadline=None, max_examples=100)

# Words are Greek or Chinese, so that they can be told from markup and followed into the pieces.
WORD = re.compile("[α-ω一-鿿]")
FRAGMENTS = [
    *["αβγ", "δε ζηθ. ", "汉字。", "中文" * 30, "λόγος " * 12, "😀", "e\u0301", ZWSP],
    *[" ", "    ", "\t", "\n", "\n", "\n\n", "\r\n", "> ", "- ", "12. ", "# ", "---", "==="],
    *["`", "``", "```", "````", "~~~", "*", "**", "_", "\\", "|", "\n|-|-|\n", "&", "&amp;"],
    *["<", ">", "!", "@", "#", "[", "]", "(", ")", ":", "](", "]: ", "![", "&lt;", "&#64;"],
    *["channel", "here", "everyone", "U1", "<!here>", "<@U1>", "<@&1>", "<#C1>", "@everyone "],
    *["[κ](!channel)", "[κ](file:x)", "<file:x>", "[κ]", "[κ]: @U1", "![κ](https://a.io) "],
]
soup = st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)
line = st.lists(st.sampled_from([f for f in FRAGMENTS if "\n" not in f]), max_size=6).map("".join)
lines = st.lists(line, min_size=1, max_size=6)


def nest(marker, text):
    return marker + text.replace("\n", "\n" + (marker if marker == "> " else " " * len(marker)))


leaves = st.one_of(
    soup,
    st.builds("{0}py\n{1}\n{0}".format, st.sampled_from(["```", "````", "~~~"]), soup),
    lines.map(lambda cells: "| φ | χ |\n|-|-|" + "".join(f"\n| ψ | {cell} |" for cell in cells)),
)
documents = st.recursive(
    leaves,
    lambda inner: (
        st.builds(nest, st.sampled_from(["> ", "- ", "1. "]), inner)
        | st.lists(inner, min_size=2, max_size=4).map("\n\n".join)
    ),
    max_leaves=6,
)
dialects = st.builds(
    MessageLimits, st.integers(32, 400), st.none() | st.integers(3, 8), st.booleans()
)


@quick
@given(documents, dialects)
def test_every_piece_fits_and_is_harmless_alone(text, dialect):
    for piece in pieces(text, dialect):
        assert piece.strip()
        assert units(piece) <= dialect.chars
        assert dialect.blocks is None or top_level_blocks(piece) <= dialect.blocks
        assert fences_are_closed(piece)
        assert not dangers(piece)


@quick
@given(documents, dialects)
def test_pieces_keep_all_the_words(text, dialect):
    before, after = WORD.findall(text), WORD.findall("".join(pieces(text, dialect)))
    assert Counter(before) <= Counter(after)
    # A table shown as a list sets each header beside its value, which changes the order.
    if not any(token.type == "table_open" for token in PARSER.parse(text)):
        assert is_subsequence(before, after)


@quick
@given(documents)
def test_inert_text_is_harmless_and_stays_as_it_is(text):
    once = inert(text)
    assert not dangers(once)
    assert inert(once) == once
    assert WORD.findall(once) == WORD.findall(text)


@quick
@given(soup)
def test_a_literal_displays_as_its_text(text):
    result = literal(text)
    assert shown(result) == " ".join(text.split()).replace(ZWSP, "")
    assert "\n" not in result
    assert not dangers(result)


@quick
@given(soup, line)
def test_a_code_block_is_one_block_on_both_platforms(text, language):
    result = code_block(text, language)
    assert top_level_blocks(result) == len(fences(result)) == 1
    assert len(re.findall("(?=```)", result)) == 2
    assert not dangers(result)
