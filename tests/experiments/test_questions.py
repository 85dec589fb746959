import json

import pytest

from bot.errors import UserError
from bot.experiments.questions import Question, read_questions

CLEAN = (
    Question(text="What is 5, halved?", expected="2.5"),
    Question(text="一千加二百\n是多少？", expected="1200"),
    Question(text='Is "2" even?', expected="true"),
    Question(text="Why?"),
)
ROWS = '"What is 5, halved?"{0}{1}\n"一千加二百\n是多少？"{0}{2}\n"Is ""2"" even?"{0}{3}\nWhy?{0}\n'
PLAIN = ROWS.format(",", "2.5", "1200", "true")


@pytest.fixture
def read(tmp_path):
    def read(content, name="q.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_questions(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        f"question,expected\n{PLAIN}",
        f"```csv\nquestion,expected\n{PLAIN}```\n",
        f"\ufeffQuestion,Expected Answer\n{PLAIN}".replace("\n", "\r\n"),
        f"question,expected\n{PLAIN}".replace("\n", "\r"),
        f"Questions,\nMarch,\n,\n 问题 , 答案 ,,\n{PLAIN},\n\n,,\n",
        f"question,expected\nquestion,expected\n{PLAIN}".removesuffix(",\n"),
        "question,answer\n" + ROWS.format(",", "$2.50", '"1,200.00"', "TRUE"),
        "sep=;\nquestion;expected\n" + ROWS.format(";", "2,50 €", "1.200,00", "TRUE"),
        "question\texpected\n" + ROWS.format("\t", "2,5", "1\u00a0200", "True"),
        "question , expected\n" + ROWS.format(" , ", "２.５", "1.2E+03", "true"),
    ],
)
def test_a_table_as_spreadsheets_save_it_is_the_same_as_a_clean_one(read, saved):
    assert read(saved) == CLEAN


def test_json_lines_are_the_same_too(read):
    lines = [
        '\ufeff{"question": "What is 5, halved?", "expected": 2.50, "id": 1}',
        '{"Question": "一千加二百\\n是多少？", "answer": "1200"}',
        "",
        '{"question": "Is \\"2\\" even?", "expected": true}',
        '{"question": "Why?", "expected": null}',
    ]
    assert read("\r\n".join(lines), "q.jsonl") == CLEAN


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("frame", ["{}", "\ufeff\r\n {}\r\n", "```json\n{}\n```"])
def test_one_json_list_may_hold_objects_and_plain_strings(read, indent, frame):
    entries = [
        {"question": "What is 5, halved?", "expected": 2.5, "id": 1},
        {"问题": "一千加二百\n是多少？", "答案": "1,200"},
        {"Prompt": '\x1b[32mIs "2" even?\x1b[0m\0', "answer": True},
        "",
        None,
        " Why? ",
    ]
    assert read(frame.format(json.dumps(entries, indent=indent)), "q.json") == CLEAN


def test_other_columns_are_ignored_and_one_column_needs_no_quotes(read):
    assert read("id,answer,question,notes\n1,0,Why?,hard\n") == (
        Question(text="Why?", expected="0"),
    )
    assert read("question\nIf so, why?\n") == (Question(text="If so, why?"),)


@pytest.mark.parametrize(
    ("content", "name", "said"),
    [
        ("What is 1+1?,2\n", "q.csv", "q.csv:1: No column is headed 'question'"),
        ("question,expected\n", "q.csv", "holds no questions"),
        ("question,expected\nA,1\nIf so, why?,2\n", "q.csv", "q.csv:3: This row has more cells"),
        ('question,expected\n"Open,1\nB,2\n', "q.csv", "q.csv:2: This row can't be read"),
        ("question;expected\nA;1.200\n", "q.csv", "q.csv:2: '1.200' could be 1200 or a fraction"),
        ('question,expected\nA,"($1,200.00)"\n', "q.csv", "q.csv:2: .* Write -1,200.00, or"),
        ("question,expected\nA,7-\n", "q.csv", "q.csv:2: '7-' could be a negative number"),
        ("question,expected\n,4\n", "q.csv", "q.csv:2: The answer '4' has no question"),
        ("question,expected\nA,#REF!\n", "q.csv", "a spreadsheet's error"),
        ("question,answer,expected\nA,1,2\n", "q.csv", "Both 'answer' and 'expected'"),
        ("question\n怎么定价".encode("gbk"), "q.csv", "not UTF-8"),
        ("question\nWhy".encode("utf-16-le"), "q.csv", "not UTF-8"),
        (b"PK", "q.xlsx", "Save it as 'CSV UTF-8'"),
        ('{"question": "A"}\n{"question": \n', "q.jsonl", "q.jsonl:2: Write one object a line"),
        ('{"question": "A", "expected": [1]}', "q.jsonl", "text or a number"),
        ("[]", "q.json", "holds no questions"),
        ('["A",\n"B"\n"C"]', "q.json", "q.json:3: This is not valid JSON .*','"),
        ('["A", "B",]', "q.json", "no comma before ]"),
        ('\n// mine\n["A"]', "q.json", "q.json:2: JSON allows no comments"),
        ('["What is 2+2?", 4]', "q.json", "q.json: item 2: Write a question in quotes"),
        ('[["What is 2+2?", 4]]', "q.json", "item 1: Write a question in quotes"),
        ('["A", {"text": "B"}]', "q.json", "item 2: No key is named 'question'"),
        ('[{"question": "", "answer": 4}]', "q.json", "item 1: The answer '4' has no question"),
        ('{\n"questions": ["A"]\n}', "q.json", "make the whole file one list"),
        pytest.param("[" * 100_000, "q.json", "nested too deeply", id="deep"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(read, content, name, said):
    with pytest.raises(UserError, match=said):
        read(content, name)
