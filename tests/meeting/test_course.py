"""Turn order, limits and endings."""

from dataclasses import replace

import pytest

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.messages import agent_status
from bot.meeting.steps import RunTool, steps
from bot.meeting.values import TERMINAL, Person, Place, Policy
from bot.meeting.waits import phase
from tests.meeting.table import KIM, LEE, POLICY, READ, WRITE, Table, vote
from tests.support import role


def test_everyone_speaks_in_order_and_the_minutes_close():
    table = Table(minutes=True)
    assert [agent_status(table.state, name) for name in ("Ada", "Bob")] == [
        "writing",
        "waiting to speak",
    ]
    assert table.play() == ["Ada", "Bob", "Ada", "Bob", "Minutes"]
    assert (table.reason, table.state.spend.tokens) == ("completed", 750)


def test_near_the_limit_the_cap_shrinks_and_below_200_the_meeting_ends():
    table = Table(limits={"tokens": 800})
    first = table.reserve(100)
    assert (first.prompt, first.cap) == (150, 650)
    table.do(c.CallAnswered(first.call, 100, 300, "Long."))
    second = table.reserve(100)
    assert second.prompt + second.cap == 400
    table.do(c.CallAnswered(second.call, 100, 10, "Short."))
    assert (table.reserve(100), table.reason) == (None, "token_limit")


def test_the_servers_bill_corrects_later_estimates():
    table = Table()
    table.do(c.CallAnswered(table.reserve(100).call, 300, 10, "Hi."))
    assert 660 <= table.reserve(200).prompt <= 661


def test_a_meeting_that_hits_its_limit_still_gets_minutes():
    table = Table(minutes=True, limits={"rounds": 50, "tokens": 3000})
    assert table.play()[-1] == "Minutes"
    assert table.reason == "token_limit"
    assert table.shown("minutes")[0].startswith("_Cut short: token limit._\n\nPoint")
    with pytest.raises(RefusedError, match="used up"):
        table.do(c.Continue(KIM))


def test_a_refused_call_frees_its_reservation_and_a_lost_one_stays_charged():
    table = Table()
    table.do(c.CallFailed(table.reserve().call, "429", refused=True))
    assert table.state.spend.tokens == 0
    lost = table.reserve()
    table.do(c.TakeOver())
    assert table.state.spend.tokens == 1150
    table.do(c.CallAnswered(lost.call, 100, 20, "Too late."))
    assert (table.state.spend.tokens, table.speaker) == (120, "Ada")


def test_a_prompt_that_misses_a_reply_is_not_paid_for():
    table = Table()
    stale = c.Reserve(0, "m", 100, 1000, len(table.state.history.items))
    table.do(c.Reply(LEE, "Wait."))
    assert table.do(stale) == []


def test_continue_after_a_stop_plays_what_was_left():
    table = Table()
    table.say()
    table.do(c.Stop(KIM))
    assert table.ready == []
    table.do(c.Continue(KIM))
    assert table.play() == ["Bob", "Ada", "Bob"]


@pytest.mark.parametrize(
    ("question", "answerer"),
    [("预算够不够？", "财务"), ("数据库扛得住吗？", "工程师"), ("财务：嗯？", "财务")],
)
def test_a_question_goes_to_the_role_that_it_fits(question, answerer):
    roles = [role("工程师", boundary="只谈数据库和性能"), role("财务", boundary="只谈预算和成本")]
    table = Table(roles=roles)
    table.play()
    table.do(c.Ask(KIM, question))
    assert table.play() == [answerer]
    assert table.reason == "completed"


def test_reads_do_not_wait_for_a_write_and_writes_keep_their_order():
    table = Table()
    table.say("Why.", WRITE, READ, replace(WRITE, arguments="{}"))
    table.do(vote(2, KIM, True, POLICY))
    assert steps(table.state) == [RunTool(1)]
    for command in (vote(0, KIM), c.BeginWrite(0, POLICY), c.FinishTool(0, "ok", "Done.")):
        table.do(command)
    assert steps(table.state) == [RunTool(1), RunTool(2)]


def test_an_approver_who_is_taken_away_before_the_write_no_longer_counts():
    table = Table()
    table.say("Why.", WRITE)
    table.do(vote(0, KIM, True, POLICY))
    assert table.do(c.BeginWrite(0, Policy((LEE.id,)))) == [e.ApprovalLapsed(0, ())]
    assert phase(table.state) == "approval"


def test_one_person_makes_no_quorum_of_two():
    table, policy = Table(), Policy(POLICY.approvers, quorum=2)
    table.say("Why.", WRITE)
    table.do(vote(0, KIM, True, policy))
    with pytest.raises(RefusedError, match="already approved"):
        table.do(vote(0, KIM, True, policy))
    table.do(vote(0, LEE, True, policy))
    assert table.do(c.BeginWrite(0, policy)) == [e.WriteBegan(0)]


def test_a_write_is_settled_only_where_its_meeting_began():
    keyboard = Person("terminal:kim", "kim")
    for table, outsider in ((Table(), keyboard), (Table(Place(TERMINAL)), KIM)):
        table.say("Why.", WRITE)
        with pytest.raises(RefusedError, match="only there"):
            table.do(vote(0, outsider, True, Policy((outsider.id, TERMINAL))))


def test_a_turn_cannot_call_tools_without_end():
    table = Table()
    while table.speaker == "Ada":
        table.say("Looking.", READ)
        for use in table.state.unfinished:
            table.do(c.FinishTool(use.id, "ok", "Nothing."))
    assert len(table.state.executions) == 8
