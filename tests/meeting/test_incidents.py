"""The incident loop, and which mentions lift a block on writes."""

import pytest

from bot.meeting import commands as c
from bot.meeting.tools.blocked_writes import refusal
from bot.meeting.values import ToolCall
from tests.meeting.table import KIM, POLICY, Table, vote


def roll_back(version):
    return ToolCall("ops.roll_back", f'{{"service": "api", "version": {version}}}', write=True)


def after_denials(*versions):
    table = Table()
    for use, version in enumerate(versions):
        table.say("This.", roll_back(version))
        table.do(vote(use, KIM, approve=False))
    return table


@pytest.mark.parametrize(
    ("mention", "asks"),
    [
        ("roll back after all", True),
        ("OK, 210 it is", True),
        ("Could you do the rollback?", True),
        ("Sorry, I misread. Try again", True),
        ("Don't use 211, use 210", True),
        ("还是执行吧", True),
        ("do not roll back", False),
        ("never do that again", False),
        ("Don't use 210, roll back to 211", False),
        ("Why 210?", False),
        ("is the api healthy?", False),
        ("check the logs again", False),
        ("the service is still the same", False),
        ("back in five minutes", False),
        ("restart the api", False),
        ("不要再试了", False),
    ],
)
def test_a_denial_holds_unless_a_mention_asks_for_that_write(mention, asks):
    table = after_denials(210)
    table.do(c.Ask(KIM, mention))
    assert (refusal(table.state, roll_back(210)) is None) == asks


@pytest.mark.parametrize(
    ("mention", "asks"),
    [
        ("Restart it instead", True),
        ("What else can we try?", True),
        ("Why not? Propose something", True),
        ("还有别的办法吗？", True),
        ("Stop proposing writes, thanks", False),
        ("why did it fail?", False),
        ("Is it over?", False),
    ],
)
def test_three_denials_hold_unless_a_mention_asks_for_action(mention, asks):
    table = after_denials(1, 2, 3)
    table.do(c.Ask(KIM, mention))
    assert (refusal(table.state, roll_back(4)) is None) == asks


def test_a_question_does_not_restart_an_incident_that_was_stopped_after_a_write():
    table = Table(mode="incident").says("Likely cause: 42")
    table.say("This.", roll_back(41))
    for command in (vote(0, KIM), c.BeginWrite(0, POLICY), c.FinishTool(0, "ok", "Done.")):
        table.do(command)
    table.do(c.Stop(KIM))
    table.do(c.Ask(KIM, "What happened?"))
    table.say("It was rolled back.")
    assert (table.reason, table.ready) == ("stopped", [])
