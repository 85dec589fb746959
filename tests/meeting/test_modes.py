"""Panels, debates and moderated meetings."""

import pytest

from bot.errors import UserError
from bot.meeting import commands as c
from tests.meeting.table import KIM, READ, Table
from tests.support import role

THREE = [role("Ada"), role("Bob"), role("Cy")]
topics = pytest.mark.parametrize("topic", ["Shard?", "要分库吗"])


def test_a_panels_first_drafts_are_blind_and_are_shared_in_order():
    table = Table(mode="panel", roles=THREE)
    assert table.ready == [0, 1, 2]
    for turn, text in ((2, "Third."), (0, "First.")):
        table.say(text, turn=turn)
    assert table.shown("agent") == []
    assert not any(text in str(table.prompt(1)) for text in ("First.", "Third."))
    table.say("Second.")
    assert table.shown("agent") == ["First.", "Second.", "Third."]
    assert "Cy: Third." in str(table.prompt())
    assert table.play() == ["Ada", "Bob", "Cy"]


def test_a_blind_drafts_tool_calls_are_shared_only_with_it():
    table = Table(mode="panel")
    table.say("", READ, turn=0)
    table.do(c.FinishTool(0, "ok", "A finding."))
    assert ["A finding." in str(table.prompt(turn)) for turn in (0, 1)] == [True, False]
    table.says("A.", "B.", "C.")
    assert "A finding." in str(table.prompt())


def test_a_failure_keeps_the_drafts_that_were_paid_for():
    table = Table(mode="panel", roles=THREE, limits={"rounds": 1})
    table.say("Kept.", turn=1)
    table.do(c.Fail("Down."))
    table.do(c.Resume(KIM))
    assert table.play() == ["Ada", "Cy"]
    assert table.shown("agent")[1] == "Kept."


@topics
def test_a_debate_has_openings_rebuttals_and_one_verdict(topic):
    table = Table(topic=topic, mode="debate", roles=THREE)
    assert table.play() == ["Ada", "Bob", "Ada", "Bob", "Cy"]
    assert [turn.cue for turn in table.state.turns] == [
        *["opening"] * 2,
        *["rebuttal"] * 2,
        "ruling",
    ]
    assert table.reason == "completed"


def test_a_debate_that_until_ends_early_still_gets_its_verdict():
    table = Table(mode="debate", roles=THREE, until="round == 1")
    assert table.play() == ["Ada", "Cy"]
    assert (table.state.turns[1].cue, table.reason) == ("ruling", "completed")


def test_a_judge_or_chair_cannot_be_left_out():
    for mode, cast in (("debate", ["Ada", "Bob", "Cy"]), ("moderated", ["Bob", "Cy", "Di"])):
        with pytest.raises(UserError, match="can't meet without"):
            Table(mode=mode, roles=[*THREE, role("Di")]).state.space.with_cast(cast)


@topics
def test_a_chair_proposes_who_speaks_and_when_to_close(topic):
    table = Table(topic=topic, mode="moderated", roles=THREE, limits={"rounds": 5})
    table.say('Well:\n```json\n{"next": "cy", "question": "At what cost?"}\n```')
    assert table.speaker == "Cy"
    assert "At what cost?" in table.prompt()[-2].text
    table.says("Little.", {"next": "Bob"}, "Agreed.", {"close": True})
    assert (table.reason, table.shown("agent")) == ("completed", ["Little.", "Agreed."])


@pytest.mark.parametrize(
    ("proposal", "fault"),
    [
        ({"next": "Bob"}, "twice in a row"),
        ({"next": "Ada"}, "nobody who may speak"),
        ({"next": "Zed"}, "nobody who may speak"),
        ({"close": True}, "before everyone has spoken"),
        ("Cy, I suppose.", "could not be read"),
    ],
)
def test_code_overrules_a_chair_that_is_out_of_order(proposal, fault):
    table = Table(mode="moderated", roles=THREE).says({"next": "Bob"}, "Yes.", proposal)
    assert table.speaker == "Cy"
    assert fault in table.shown("greenroom")[0]


def test_a_chair_that_never_closes_runs_out_of_rounds():
    table = Table(mode="moderated", roles=THREE)
    assert table.play() == ["Ada", "Bob", "Ada", "Cy"] * 2
    assert table.reason == "completed"
