"""Minutes are checked, and are plain text where they don't hold up."""

import pytest

from tests.meeting.table import Table

RECORD = {
    "actions": [{"text": "Measure first.", "turn": 99}],
    "decision": {"text": "Shard.", "turn": 1},
    "reasons": [{"text": "It is full.", "turn": 1}],
    "dissent": [{"who": "bob", "text": "Too soon.", "turn": 2}],
    "open_questions": [{"text": "When?"}],
}


def minutes(reply, topic="Shard?"):
    table = Table(topic=topic, minutes=True, limits={"rounds": 1}).says("Yes.", "No.")
    assert [m.text for m in table.prompt()[2:4]] == ["[1] Ada: Yes.", "[2] Bob: No."]
    assert table.says(reply).reason == "completed"
    return table.shown("minutes")[0]


def test_the_decision_comes_first_and_each_point_names_a_real_turn():
    assert minutes(RECORD) == (
        "**Decision:** Shard. (turn 1)\n\n"
        "**Reasons**\n- It is full. (turn 1)\n\n"
        "**Dissent**\n- Bob: Too soon. (turn 2)\n\n"
        "**Open questions**\n- When?\n\n"
        "**Actions**\n- Measure first."
    )


def test_a_chinese_meeting_gets_chinese_headings():
    assert minutes(RECORD, "要分库吗").startswith("**决定**：Shard.（发言 1）\n\n**理由**")


@pytest.mark.parametrize(
    ("reply", "plain"),
    [
        ("We will shard.", "We will shard."),
        (
            '```json\n{"decision": {"text": "Shard."}, "reasons": [{"text": "It i',
            "- Decision: Shard.",
        ),
        ({"verdict": "Shard.", "reasons": ["Full."]}, "- Verdict: Shard.\n- Reasons: Full."),
        (
            {"decision": {"text": "Go."}, "dissent": [{"who": "Zed", "text": "No."}]},
            "- Decision: Go.\n- Dissent: No.",
        ),
        (
            "{}",
            "No decision was recorded. Where each speaker last stood:\n\n- Ada: Yes.\n- Bob: No.",
        ),
    ],
)
def test_a_model_that_cannot_keep_the_shape_gives_plain_text(reply, plain):
    assert minutes(reply) == plain


def test_small_slips_in_the_shape_are_forgiven():
    dissent = [{"who": "Ada and Bob", "text": "No.", "turn": [2]}]
    assert minutes({"decision": "Go.", "reasons": None, "dissent": dissent}) == (
        "**Decision:** Go.\n\n**Dissent**\n- Ada, Bob: No. (turn 2)"
    )


def test_a_point_with_no_real_turn_is_linked_only_to_one_that_says_the_same():
    table = Table(minutes=True, limits={"rounds": 1}).says("Hm.", "We should shard by tenant.")
    table.say({"decision": {"text": "Shard by tenant.", "turn": 0}, "actions": ["Hire a team."]})
    assert table.shown("minutes") == [
        "**Decision:** Shard by tenant. (turn 2)\n\n**Actions**\n- Hire a team."
    ]


def test_the_prompts_current_time_is_not_taken_for_a_due_date():
    table = Table(minutes=True, limits={"rounds": 1}, time=60).says("Hm.", "Measure.")
    actions = [{"text": "A.", "due": "1970-01-01 00:01"}, {"text": "B.", "due": "1970-01-01"}]
    table.say({"decision": "Go.", "actions": actions})
    assert [point.due for point in table.state.results.versions[-1].shaped.actions] == [
        *("", "1970-01-01")
    ]
