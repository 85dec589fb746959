"""Critics that are roles, and critics that are people."""

import pytest

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting.prompts.history import calls_seen_by
from bot.meeting.prompts.tool_results import long_results
from bot.meeting.timers import deadline
from bot.meeting.waits import phase
from tests.meeting.table import KIM, LEE, READ, Table
from tests.support import respond, role

CRITIC = role("Critic", criteria=["Gives a figure."])
ACCEPT, REVISE = {"verdict": "Accept"}, {"verdict": "revise", "reasons": "No figure."}


def solo(**keys):
    return Table(**{"roles": [role("Ada")], "critic": CRITIC, "limits": {"rounds": 1}} | keys)


def test_a_rejected_draft_is_seen_only_while_it_is_revised():
    table = solo(limits={"rounds": 2}).says("Draft A.")
    assert "Gives a figure." in table.prompt()[-1].text
    table.say(REVISE)
    assert all(text in str(table.prompt()) for text in ("Draft A.", "No figure."))
    table.say("Draft B.")
    assert "Draft A." not in str(table.prompt())
    table.say(REVISE)
    assert ("Draft A." in str(table.prompt()), "Draft B." in str(table.prompt())) == (False, True)
    table.says("Draft C.", ACCEPT)
    assert (table.state.round, "No figure." in str(table.prompt())) == (2, False)
    assert ("Draft B." in str(table.prompt()), "Draft C." in str(table.prompt())) == (False, True)
    assert table.shown("agent") == ["Draft A.", "Draft B.", "Draft C."]


def test_a_critic_sends_back_only_so_often():
    table = solo(review={"revisions": 1}).says("A.", REVISE, "B.", REVISE)
    assert table.reason == "completed"
    assert "unreviewed. Critic still objects" in table.shown("greenroom")[0]


def test_a_critic_chooses_among_drafts_that_nobody_else_sees():
    table = Table(critic=CRITIC, candidates=3)
    assert len(table.ready) == 3
    assert len(table.prompt()) == 3
    table.says("One.", "Two.", "Three.")
    assert all(text in table.prompt()[-1].text for text in ("One.", "Two.", "Three."))
    table.say(ACCEPT | {"choice": 2})
    assert (table.shown("agent"), table.speaker) == (["Two."], "Bob")
    assert "One." not in str(table.prompt())


def test_a_drafts_long_result_is_dropped_with_the_draft():
    table = Table(critic=CRITIC, candidates=2)

    def readable():
        turns = (table.state.turns[number] for number in table.ready)
        return [list(long_results(calls_seen_by(table.state, turn))) for turn in turns]

    table.say("Checking.", READ)
    table.do(c.FinishTool(0, "ok", "x" * 9000))
    table.says("One.", "Two.", ACCEPT | {"choice": 2})
    assert (table.speaker, readable()) == ("Bob", [[], []])
    table.say("Checking.", READ)
    table.do(c.FinishTool(1, "ok", "y" * 9000))
    assert readable() == [[2], [2]]


@pytest.mark.parametrize(
    "unreadable",
    [
        "Looks fine to me.",
        "还不错。",
        ACCEPT | {"choice": 3},
        ACCEPT,
        {"verdict": "revise"},
        '{"verdict": "accept", "choice": 1} or {"verdict": "accept", "choice": 2}',
    ],
)
def test_an_unreadable_verdict_is_asked_for_again_and_then_goes_to_a_person(unreadable):
    table = solo(candidates=2).says("One.", "Two.", unreadable)
    assert "could not be read" in table.prompt()[-1].text
    table.say(unreadable)
    assert (phase(table.state), table.shown("agent")) == ("review", [])
    table.do(respond("choose2", 0, KIM))
    assert (table.shown("agent"), table.reason) == (["Two."], "completed")


def test_or_else_it_is_marked_unreviewed():
    table = solo(candidates=2, review={"unreadable": "unreviewed"}).says("One.", "Two.", "?", "?")
    assert table.shown("agent") == ["One."]
    assert "unreviewed" in table.shown("greenroom")[0]


def test_in_a_role_play_a_person_judges_each_solution():
    table = Table(mode="role_play", critic="human").says("Instruction: add.", "Solution: 5")
    table.do(respond("revise", 0, KIM, note="Check it."))
    assert (table.speaker, table.state.round) == ("Bob", 1)
    table.say("Solution: 4")
    table.do(respond("accept", 1, KIM))
    assert "Solution: 5" not in str(table.prompt())
    assert table.says("CAMEL_TASK_DONE").reason == "completed"


def test_the_space_says_who_may_be_critic():
    table = solo(critic="human", review={"people": ["slack:SLEADS"]}).says("A.")
    with pytest.raises(RefusedError, match="not among"):
        table.do(respond("accept", 0, LEE))
    table.do(respond("accept", 0, KIM, groups=("slack:SLEADS",)))
    assert table.reason == "completed"


@pytest.mark.parametrize(("then", "reason"), [("continue", "completed"), ("stop", "stopped")])
def test_the_space_says_what_a_timeout_does(then, reason):
    table = solo(critic="human", review={"timeout_seconds": 60, "on_timeout": then}).says("A.")
    assert deadline(table.state) == 60
    assert table.do(c.CheckDeadlines(), now=59) == []
    table.do(c.CheckDeadlines(), now=60)
    assert table.reason == reason
    assert "No critic answered" in table.shown("greenroom")[0]
