import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.knowledge.passages import split

PAGE = "# Guide\n\n## Setup\nRun it.\n\n```sh\n# a comment\nrun\n```\n\n## 用法\n先登录。\n"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "  \n"])
def test_a_heading_starts_a_passage_however_lines_end(end):
    assert split(PAGE.replace("\n", end), 200) == [
        "# Guide\n## Setup\nRun it.\n\n```sh\n# a comment\nrun\n```",
        "## 用法\n先登录。",
    ]


@pytest.mark.parametrize("sentence", ["The train is quicker. ", "火车比飞机更快。"])
def test_a_long_section_is_cut_after_sentences_and_repeats_its_heading(sentence):
    passages = split(f"# Travel\n{sentence * 60}", 200)
    assert len(passages) > 2
    assert all(p.startswith("# Travel\n") and p.endswith(sentence.strip()) for p in passages)


@given(st.lists(st.sampled_from(["x", "字" * 90, "y" * 300, ". ", "\n", "\n\n", "\n# ", "\n```"])))
def test_no_passage_is_too_long_and_no_text_is_lost(parts):
    text = "".join(parts)
    passages = split(text, 200)
    assert all(0 < len(passage) <= 200 for passage in passages)
    kept = iter("".join(passages))
    assert all(character in kept for character in "".join(text.split()))
