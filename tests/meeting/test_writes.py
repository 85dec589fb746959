"""Policies, timers, acts, and the bounds on tool calls."""

import json
import re
from dataclasses import replace

import pytest

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.fold import begin, fold
from bot.meeting.forks import fork
from bot.meeting.timers import deadline
from bot.meeting.values import Policy, Timing
from bot.project.config.approvals import Approvals
from tests.meeting.table import KIM, LEE, POLICY, READ, SAM, WRITE, Table, vote
from tests.support import respond


def asking(call=WRITE, **keys):
    table = Table(**keys)
    table.say("Why.", call)
    return table


def codes(table):
    return [use.end and use.end.code for use in table.state.executions]


def test_the_more_particular_policy_wins_key_by_key():
    approvals = Approvals.model_validate(
        {
            "approvers": ["slack:UA"],
            "spaces": {"On-Call": {"quorum": 2, "expire_seconds": 60}},
            "channels": {"slack:C1": {"approvers": ["slack:UB"], "quorum": 3}},
            "tools": {"ops.*": {"self_approval": False}, "ops.drop": {"quorum": 4}},
        }
    )
    assert approvals.policy("duo", "slack:C2", "x.y") == Policy(("slack:UA",), timing=Timing(3600))
    assert approvals.policy("on-call", "slack:C2", "x.y").quorum == 2
    assert approvals.policy("on-call", "slack:C1", "ops.drop") == Policy(
        ("slack:UB",), 4, False, timing=Timing(3600, 0, 60)
    )


def test_whoever_asked_can_be_barred_from_approving():
    table, policy = Table(), Policy((KIM.id, LEE.id, SAM.id), self_approval=False)
    table.do(c.Ask(LEE, "Roll it back."))
    table.do(c.Reply(SAM, "Looks right."))
    table.say("Why.", WRITE)
    for asker in (KIM, LEE):
        with pytest.raises(RefusedError, match="someone else"):
            table.do(vote(0, asker, True, policy))
    table.do(respond("amend", 0, SAM, policy, arguments="{}"))
    with pytest.raises(RefusedError, match="someone else"):
        table.do(vote(1, SAM, True, policy))
    assert table.do(vote(1, KIM, True, policy))[0].enough


def test_a_write_does_not_run_after_one_before_it_went_wrong():
    table = Table()
    table.say("Back up, then drop.", WRITE, replace(WRITE, tool="ops.drop"))
    for command in (vote(0, KIM), vote(1, KIM), c.BeginWrite(0, POLICY), c.TakeOver()):
        table.do(command)
    assert (codes(table), table.do(c.BeginWrite(1, POLICY))) == ([None, "not_allowed"], [])


def test_a_fork_cannot_run_an_inherited_write_again():
    table = asking()
    for command in (vote(0, KIM), c.BeginWrite(0, POLICY), c.TakeOver()):
        table.do(command)
    started = table.says("It may have run.").events[0]
    table.state = fold(
        begin(started), fork(started, source="source", events=table.events, at=1, now=0)
    )
    with pytest.raises(RefusedError, match="forked from"):
        table.do(respond("again", 0, KIM, POLICY))


def test_reminders_then_escalation_then_expiry():
    table = asking(replace(WRITE, timing=Timing(remind=10, escalate=35, expire=60)))
    policy = replace(POLICY, escalate_to=(SAM.id,), quorum=2)
    assert deadline(table.state) == 10
    assert table.do(c.CheckDeadlines(), now=25) == [e.Reminded(0, 2)]
    with pytest.raises(RefusedError, match="not an approver"):
        table.do(vote(0, SAM, True, policy), now=26)
    assert table.do(c.CheckDeadlines(), now=50) == [e.Reminded(0, 3), e.ApprovalEscalated(0)]
    table.do(vote(0, SAM, True, policy), now=51)
    with pytest.raises(RefusedError, match="expired"):
        table.do(vote(0, KIM, True, policy), now=60)
    assert table.do(c.CheckDeadlines(), now=60) == [e.ToolFinished(0, "expired", time=60)]
    assert deadline(table.state) is None


def test_a_freeze_voids_an_approval_that_has_not_run():
    table = asking()
    table.do(vote(0, KIM))
    assert table.do(c.BeginWrite(0, replace(POLICY, frozen_by="Sam"))) == [e.ApprovalLapsed(0, ())]
    assert table.do(c.BeginWrite(0, POLICY)) == []


def test_only_a_person_can_repeat_a_write_whose_outcome_is_unknown():
    table = asking()
    for command in (vote(0, KIM), c.BeginWrite(0, POLICY), c.TakeOver()):
        table.do(command)
    table.say("Again.", WRITE)
    assert codes(table) == [None, "not_allowed"]
    table.do(respond("again", 0, KIM, POLICY))
    assert table.do(c.BeginWrite(2, POLICY)) == []
    table.say("And again.", WRITE)
    assert codes(table)[-1] == "not_allowed"
    with pytest.raises(RefusedError, match="Kim has already answered"):
        table.do(respond("again", 0, LEE, POLICY))


def test_calls_and_repeats_of_a_failing_one_are_bounded():
    table = Table()
    for use in range(2):
        table.say("Try.", READ)
        table.do(c.FinishTool(use, "error", "Down.", "unreachable"))
    table.say("Try.", READ, *(replace(READ, arguments=f'{{"n": {n}}}') for n in range(10)))
    assert codes(table)[2:] == ["repeated_failure", *[None] * 9, "too_many_calls"]


def test_an_act_bounds_its_writes_and_states_its_goal():
    table = Table(
        acts=[{"name": "remedy", "goal": "Fix it.", "writes": 1}, {"name": "rest", "rounds": 2}]
    )
    assert (table.state.rounds, "Fix it." in table.prompt()[-2].text) == (3, True)
    table.say("Both.", WRITE, replace(WRITE, arguments="{}"))
    assert codes(table) == [None, "not_allowed"]


@pytest.mark.parametrize("topic", ["Shard?", "要分库吗"])
def test_a_result_is_fenced_and_dated_and_an_error_has_a_code(topic):
    table = asking(READ, topic=topic)
    table.do(c.FinishTool(0, "error", "Down.", "unreachable"), now=86400)
    head, body, foot = table.prompt()[-1].text.splitlines()
    assert (re.search('fetched="(.*)"', head)[1], foot) == ("1970-01-02T00:00:00Z", "</quoted>")
    assert json.loads(body) == {"error": {"code": "unreachable", "message": "Down."}}
