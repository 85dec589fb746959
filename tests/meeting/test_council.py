"""`mode: council` and `focus_on_disputes`."""

import pytest

from bot.final_answers import compared
from bot.meeting import commands as c
from bot.meeting.small_talk import HELLO, WELCOME, answer_to
from tests.meeting.table import KIM, Table
from tests.support import role


def council(topic="How many cups?", **keys):
    roles = [role(name) for name in ("Ada", "Bob", "Cy")]
    return Table(topic=topic, mode="council", roles=roles, minutes=True, **keys)


def text_of(prompt):
    return "\n".join(message.text for message in prompt)


@pytest.mark.parametrize(
    ("question", "answers", "keys"),
    [
        ("How many?", ["Answer: 1,200 cups", "So it is $1200.", "**Answer:** 2 * 600 = 1200.0"], 1),
        ("How many?", ["Answer: 37", "The answer is 35 stamps."], 2),
        ("What is it?", ["Answer: 18", "Answer: $18", "Answer: 18 dollars"], 1),
        ("What is 7 times 12?", ["7 times 12 equals 84.", "7 multiplied by 12 is 84", "84"], 1),
        ("What is 15% of 80?", ["Answer: 15% of 80 is 12", "Answer: 15% of 80 is 14"], 2),
        ("How many after 3 more?", ["Answer: With 3 more, 57", "Answer: With 3 more, 58"], 2),
        ("How many after 3 more?", ["Answer: With 3 more, 57", "Answer: 57"], 1),
        ("Which is newer?", ["Answer: Redis is 8", "Answer: Valkey is 8"], None),
        ("Which?", ["Answer: B", "Answer: (B)", "Answer: Option B", "Answer: B) Paris"], 1),
        ("Which?", ["Answer: A", "Answer: C."], 2),
        ("What is it?", [r"Answer: $\boxed{1{,}200}$", "Answer: 1200", r"$\boxed{\$1200}$"], 1),
        ("Is it?", ["Answer: No", r"Answer: $\boxed{\text{No}}$", "Answer: **No**, it is not."], 1),
        ("Which?", ["Answer: **B**) Paris", r"Answer: $\boxed{B}$", "Answer: (B)"], 1),
        ("How much of the 1 pie?", ["Answer: 1/2", "Answer: 0.5"], 1),
        ("Shard?", ["Answer: Yes", "Answer: no."], 2),
        ("Is 91 prime?", ["Answer: No", "Answer: No, 7*13", "Answer: No (7 x 13)"], 1),
        ("Shard?", ["Answer: Yes", "Answer: Yes, but only at 10 TB"], None),
        ("Shard?", ["Answer: Not yet", "Answer: not yet."], 1),
        ("有多少？", ["答案：３７个", "答案是 37。"], 1),
        ("Upgrade?", ["Answer: Upgrade to 16", "Answer: Don't upgrade to 16"], None),
        ("How long?", ["Answer: 5 hours", "Answer: 5 minutes"], None),
        ("How long?", ["Answer: 2 to 3 weeks", "Answer: 2 weeks"], None),
        ("How much?", ["Answer: 1.5 million", "Answer: 1,500,000"], None),
        ("How many, and should we shard?", ["Answer: 3, and yes", "Answer: 3, and no"], None),
        ("Which?", ["Answer: A cache", "Answer: A queue"], None),
        ("What do we need?", ["Answer: 2 replicas", "Answer: 2 shards"], None),
    ],
)
def test_code_compares_only_what_it_can_be_sure_of(question, answers, keys):
    found = compared(answers, question)
    assert (found and len(set(found))) == keys


def test_agreement_ends_it_after_the_blind_drafts_with_no_other_call():
    table = council()
    assert len(table.ready) == 3
    table.say("Ada's sum.\nAnswer: 80")
    assert "Ada's sum" not in text_of(table.prompt())
    table.says("Answer: 80 cups", "It makes 80.")
    assert table.reason == "completed"
    assert table.shown("minutes") == ["**Answer:** 80\n\nHeld by 3 of 3: Ada, Bob, Cy."]


def test_drafts_that_repeat_the_sum_in_words_agree():
    table = council("What is 7 times 12?")
    table.says("7 times 12 equals 84.", "7 times 12 is 84.", "7 times 12 equals 84.")
    assert table.shown("minutes") == ["**Answer:** 84\n\nHeld by 3 of 3: Ada, Bob, Cy."]


def test_equal_numbers_stay_together_when_the_answers_cannot_be_grouped():
    table = council("What is it?", limits={"rounds": 1})
    table.says("Answer: about a thousand", "Answer: 1200", "Answer: **1,200**", "No idea.")
    assert table.shown("minutes")[0].startswith("**Answer:** 1200\n\nHeld by 2 of 3: Bob, Cy.")


def test_the_second_round_is_blind_and_has_no_names():
    table = council().says("As Ada, I say so.\nAnswer: 80", "Answer: 84", "Answer: 80")
    table.say("Bob is right.\nAnswer: 84")
    seen = text_of(table.prompt()[1:])
    assert (seen.count("<quoted"), "I say so" in seen) == (3, True)
    assert not any(name in seen for name in ("Ada", "Bob", "Cy"))
    table.says("Answer: 84", "Answer: 80")
    assert table.shown("minutes") == [
        "**Answer:** 84\n\nHeld by 2 of 3: Ada, Bob.\n\n"
        "**Changed their mind**\n- Ada, who first said: 80\n\n**Dissent**\n- Cy: 80"
    ]


def test_a_tie_is_declared_and_a_member_with_no_answer_keeps_its_first():
    table = council().says("Answer: 1", "Answer: 2", "Answer: 2")
    table.says("I have nothing to add.", "Answer: 3", "Answer: 2")
    assert table.shown("minutes")[0].startswith(
        "**Answer:** 2\n\nHeld by 1 of 3: Cy. That is a tie, so the dissent counts as much."
    )
    assert "- Ada: 1" in table.shown("minutes")[0]


def test_a_winner_with_half_of_the_votes_is_said_to_have_no_majority():
    roles = [role(name) for name in ("Ada", "Bob", "Cy", "Di")]
    table = Table(
        topic="How many?", mode="council", roles=roles, limits={"rounds": 1}, minutes=True
    )
    table.says("Answer: 1", "Answer: 1", "Answer: 2", "Answer: 3")
    assert "Held by 2 of 4: Ada, Bob. That is no majority." in table.shown("minutes")[0]


FREE_TEXT = ("Answer: Shard now", "Answer: We should shard", "Answer: Shard at once")


def test_one_short_call_groups_answers_in_free_text():
    table = council("Shard?").says(*(f"Long reasons.\n{each}" for each in FREE_TEXT))
    assert "Long reasons" not in text_of(table.prompt())
    table.say({"groups": [[1, 2, 3]]})
    assert "Held by 3 of 3" in table.shown("minutes")[0]


@pytest.mark.parametrize("reply", ["They agree.", {"groups": [[1, 2]]}, {"groups": [[1, 2, 3, 3]]}])
def test_answers_that_cannot_be_grouped_count_as_split(reply):
    table = council("Shard?").says(*FREE_TEXT, reply)
    assert (table.state.round, len(table.ready)) == (2, 3)
    table.says(*FREE_TEXT, reply)
    assert "so each wording counts on its own" in table.shown("minutes")[0]


def test_a_refused_grouping_call_does_not_fail_the_council():
    table = council("Shard?").says(*FREE_TEXT)
    table.do(c.CallFailed(table.reserve().call, "No.", refused=True, kind="rejected"))
    assert (table.reason, table.state.round) == (None, 2)


def test_a_persons_reply_is_heard_even_if_all_agree():
    table = council().says("Answer: 80", "Answer: 80")
    table.do(c.Reply(KIM, "Four broke."))
    table.say("Answer: 80")
    assert "Four broke." in text_of(table.prompt())


def test_a_council_that_is_cut_short_still_gives_its_vote():
    table = council(limits={"seconds": 5}).says("Answer: 80", "Answer: 84", "Answer: 80")
    table.do(c.CapReached(table.ready[0], "cost_limit", "A cap."))
    assert "**Answer:** 80\n\nHeld by 2 of 3" in table.shown("minutes")[0]


def test_a_space_without_the_setting_keeps_its_second_round():
    assert Table(mode="panel").play() == ["Ada", "Bob", "Ada", "Bob"]


def test_if_the_disputes_cannot_be_read_the_next_round_is_an_ordinary_one():
    table = Table(focus_on_disputes=True).says("Yes.", "No.", "Hard to say.")
    assert "what have the others missed" in table.prompt()[-1].text


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("good morning team :sunny:", HELLO),
        *[(text, HELLO) for text in ("hi", "Hello there!", "Good morning, team", "👋", "你好！")],
        *[(text, WELCOME) for text in ("Thanks a lot 🙏", "ok, thank you", "thx", "好的，谢谢")],
        *[(text, None) for text in ("hi, is it down?", "Thanks. Try 211", "ok", "high", "", "?")],
    ],
)
def test_only_a_bare_greeting_or_thanks_is_small_talk(text, answer):
    assert answer_to(text) == answer
