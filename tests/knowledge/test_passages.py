import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.documents.outline import Outline, Section
from bot.documents.readers.tables import table
from bot.knowledge import passages as cutting
from bot.knowledge.word_index import WordIndex
from bot.meeting.values import Passage

PAGE = "# Guide\n\n## Setup\nRun it.\n\n```sh\n# a comment\nrun\n```\n\n## 用法\n先登录。\n"


def split(markdown, size):
    (outline := Outline()).add_markdown(markdown)
    return cutting.split(outline.sections(), size)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "  \n"])
def test_a_heading_starts_a_passage_however_lines_end(end):
    assert split(PAGE.replace("\n", end), 200) == [
        "# Guide\n## Setup\nRun it.\n\n```sh\n# a comment\nrun\n```",
        "# Guide\n## 用法\n先登录。",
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
    assert all(character in kept for character in "".join(text.replace("#", "").split()))


def test_each_part_of_a_table_has_its_sheet_and_its_header():
    rows = [["Item", "Euros"], *([f"Tea {number}", "3"] for number in range(40))]
    passages = cutting.split([Section("Sheet Costs", [], table(rows))], 200)
    assert all(each.startswith("[Sheet Costs]\n| Item | Euros |\n|-|-|\n") for each in passages)
    found = [line for each in passages for line in each.splitlines()[3:]]
    assert found == [f"| Tea {number} | 3 |" for number in range(40)]


def test_a_row_too_wide_for_its_header_names_its_cells():
    rows = [[f"Column {number}" for number in range(20)], [str(number) for number in range(20)]]
    passages = cutting.split([Section("", [], table(rows))], 200)
    assert "\n".join(passages).splitlines() == [f"Column {n}: {n}" for n in range(20)]


def test_the_words_of_a_name_in_camel_case_are_found():
    index, code = WordIndex(), Passage("code", "a.py", 1, "class InvoiceMailer: sendLater")
    index.update({"a.py": [code]})
    assert [[*index.best(query, 5)] for query in ("mailer", "send", "InvoiceMailer")] == [
        [code]
    ] * 3
