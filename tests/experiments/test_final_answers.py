import pytest

from bot.experiments.marking import is_right, vote
from bot.final_answers import stated


@pytest.mark.parametrize(
    ("reply", "expected", "right"),
    [
        ("6 x 7 = 42.\nAnswer: 42", "42", True),
        ("**Answer:** 42.0 apples, from 6 boxes", "42", True),
        ("Answer:\n42", "42", True),
        ("Answer: 6 x 7 = 42", "42", True),
        ("The answer is 41. No wait, the answer is 42", "42", True),
        ("He had 42, and now has 40.", "42", False),
        ("Answer: 420", "42", False),
        ("Answer: -42", "42", False),
        ("Answer: \u221242", "-42", True),
        ("So 50-8", "-8", False),
        ("It costs $1,200.50.", "1200.5", True),
        ("答案：４２个", "42", True),
        ("所以一共有42个。", "42", True),
        ("No idea.", "0", False),
        ("Answer: PARIS.", "Paris", True),
        ("The capital is Paris", "Paris", True),
        ("Paris is wrong.\nAnswer: Lyon", "Paris", False),
        ("Answer: not Paris", "Paris", False),
        ("Answer: Parisian", "Paris", False),
        ("Answer: nothing", "no", False),
        ("答案是北京市。", "北京", True),
        ("答案：不是北京", "北京", False),
        ("Answer: (B), a better fit", "B", True),
        ("Answer: B is a better fit", "A", False),
        ("Answer: b", "B", True),
        ("Answer: 80 cups (7 x 12 = 84, less 4)", "80", True),
        ("Answer: **80**, since 7 x 12 = 84 and 4 break", "84", False),
        ("答案：80个，因为7×12=84", "80", True),
        ("Answer: 1,200 x 2 = 2,400", "2400", True),
        ("Answer: 2 x (3 + 4) = 14", "14", True),
        ("Answer: 100 - (2 x 10) = 80", "80", True),
        ("Answer:\n\\[\n42\n\\]", "42", True),
        ("Answer: 80\nBob's answer is 84, which forgets the broken ones.", "80", True),
        ("I get 80, so Ada's answer is correct.", "80", True),
        ("是巴黎，她的答案是正确的。", "巴黎", True),
        ("The answer is not Paris.", "Paris", False),
        ("Answer: O'Hare", "O’Hare", True),
        ("Answer: 1914–18", "1914-18", True),
        (r"Answer: $\boxed{1{,}200}$", "1200", True),
        (r"So it is \(\boxed{1\,200 \text{ cups}}\).", "1200", True),
        (r"Answer: $\boxed{\frac{1}{2}}$", "0.5", True),
        (r"Answer: $\boxed{\frac{1}{2}}$", "1", False),
        (r"Answer: $x = -\dfrac{3}{4}$", "-0.75", True),
        (r"Answer: $2\frac{1}{2}$ cups", "2.5", True),
        ("Answer: 3/4 of a cup", "0.75", True),
        ("Answer: 10/3", "3.3333333333", True),
        ("Answer: 1/0", "0", False),
        (r"Answer: $\boxed{2\sqrt{3}}$", "2", False),
        (r"Answer: $2^{10}$", "2", False),
        (r"Answer: $2^{10} = 1024$", "1024", True),
        (r"Answer: $4\pi$", "4", False),
        (r"Answer: $45^\circ$", "45", True),
        ("Answer: $2 million", "2000000", True),
        ("Answer: $2 million", "2", False),
        ("答案：1.5万元", "15000", True),
    ],
)
def test_marking(reply, expected, right):
    assert is_right(reply, expected) is right


def test_millions_are_not_multiplied_where_the_question_asks_for_them():
    assert is_right("Answer: $2 million", "2", "What is the profit, in millions?")


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ("Answer: **80** cups", "80 cups"),
        ("**Answer: 80 cups.**", "80 cups"),
        ("**Answer:** *No*, 91 = 7*13", "No, 91 = 7*13"),
        ("Answer: **B**) Paris", "B) Paris"),
        ("答案：**80**个", "80个"),
        (r"Answer: $\boxed{\$56}$", "$56"),
        (r"Answer: $\frac{a+1}{2} \times 3$", "(a+1)/2 × 3"),
        ("Answer: `rm *`", "rm *"),
        ("Answer: _Paris_", "Paris"),
        *[
            (f"Answer: {text}", text)
            for text in (
                "2*3*4, or 2**3 + 3**2",
                "$5-$6, or $7 and $8",
                "`ls -a` lists them",
                r"Use `\(a\)` there",
                "*.log and *.tmp",
                "COUNT(*) and SUM(*)",
                "__init__",
                r"C:\temp\pictures",
            )
        ],
    ],
)
def test_an_answer_is_stated_without_its_markup_and_with_all_its_own_signs(reply, shown):
    assert stated(reply) == shown


def test_a_vote_takes_the_commonest_answer_however_it_is_spelt_and_not_the_expected_one():
    replies = ["Answer: 7", "No idea.", "Who knows.", "It is 1,000.", "Answer: 1000.0"]
    assert vote(replies, "7") == "It is 1,000."
    assert vote(["Answer: 8", "Answer: 7"], "7") == "Answer: 8"


def test_among_open_answers_the_one_most_like_the_others_wins():
    replies = ["Answer: rewrite it", "Answer: shard by tenant", "Answer: shard by tenant now"]
    assert vote(replies) == "Answer: shard by tenant"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Femi has 57 coins after buying 11 more.", "57"),
        ("46 + 11 = 57 coins, as 11 were bought. That is all.", "57"),
        ("First 57. In the end she has 46.", "46"),
        ("It is 57.\nAnswer: 11", "11"),
    ],
)
def test_a_number_that_the_question_gave_does_not_hide_an_unmarked_answer(reply, expected):
    assert is_right(reply, expected, "Femi has 46 coins and buys 11 more. How many has she?")


@pytest.mark.parametrize("mark", ["", "Answer: ", "**Answer:** "])
@pytest.mark.parametrize(
    "sentence",
    [
        "7 times 12 equals 84.",
        "7 times 12 is 84",
        "84 is 7 times 12",
        "With 7 crates of 12, there are 84 cups",
        "70 plus 14 equals 84",
        "70加14等于84",
    ],
)
def test_a_sentence_gets_the_same_mark_with_and_without_an_answer_line(mark, sentence):
    question = "What is 7 times 12?"
    assert is_right(mark + sentence, "84", question)
    assert not is_right(mark + sentence, "7", question)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Answer: 12", "12"),
        ("Answer: 84 / 7 = 12", "12"),
        ("Answer: 12 (84 / 7)", "12"),
        ("Answer: 84 = 7 x 12", "84"),
    ],
)
def test_a_number_of_the_question_counts_only_where_it_is_the_result(reply, expected):
    assert is_right(reply, expected, "There are 7 crates of 12 cups. How many?")
