import itertools

import pytest

from bot.app import schedules
from bot.meeting import events as e
from bot.schedules.notices import notice_in
from bot.schedules.triggers import LONGEST_CHAIN
from tests.doubles.model import Say
from tests.support import role


@pytest.fixture(autouse=True)
def space(works, folder):
    ada = role("Ada", tools=["set_variable"], variables={"floor": 48213})
    folder.space(roles=[ada], shared_variables={"a": 0, "b": 0, "unset": "number"})


async def test_only_a_new_value_of_its_variable_sets_it_off(works):
    await works.assign("a=1")
    await works.add(on_change="A")
    await works.assign("b=5", "a=1")
    assert await works.play() == []
    await works.assign("a=2", "a=3")
    [log] = await works.play()
    assert (log.state.variables.shared["a"], log.state.start.depth) == (3, 1)


async def test_the_condition_sees_each_change_as_it_was_made(works):
    await works.add(on_change="a", when="vars.a > vars.b")
    await works.assign("b=10", "a=5", "b=1")
    assert await works.play() == []
    await works.assign("a=200", "a=0")
    assert len(await works.play()) == 1


async def test_changes_during_a_pause_are_passed_over(works):
    await works.add(on_change="a")
    await works.manage(schedules.pause)
    await works.assign("a=1")
    assert await works.play() == []
    await works.manage(schedules.resume)
    assert await works.play() == []
    await works.assign("a=2")
    assert len(await works.play()) == 1


async def test_a_condition_that_cannot_be_evaluated_is_reported(works, model):
    await works.add(on_change="a", when="vars.unset > 1")
    await works.assign("a=1")
    [log] = await works.play()
    assert "can't be evaluated" in notice_in(log)
    assert model.requests == []


@pytest.mark.parametrize("watched", ["a", "ab"], ids=["itself", "each other"])
async def test_a_chain_is_cut_and_a_person_starts_it_again(works, model, watched):
    values, names = itertools.count(10), itertools.cycle(watched[::-1])

    def reply(request):
        if request.messages[-1]["role"] == "tool":
            return Say(f"Set before {next(values)}.")
        return Say("", calls=[("set_variable", {"name": next(names), "value": next(values)})])

    model.reply = reply
    for name in watched:
        await works.add(name, on_change=name)
    await works.assign("a=1")
    *held, cut = await works.play()
    assert [log.state.start.depth for log in held] == list(range(1, LONGEST_CHAIN + 1))
    assert "The chain is cut here" in notice_in(cut)
    assert held[-1].id in notice_in(cut)
    await works.assign("a=2")
    assert sum(bool(notice_in(log)) for log in await works.play()) == 2


async def test_a_private_variable_sets_it_off_and_no_value_is_shown(works):
    until = "private.floor > 777001"
    await works.add(on_change="Ada.floor", until=until, rounds=1, assignments=["Ada.floor=50777"])
    await works.assign("Ada.floor=60999")
    [log] = await works.play()
    [row] = await works.rows()
    noted = [event.text for event, _ in log.events() if isinstance(event, e.RemarkAdded)]
    assert noted == ["Started by the schedule 's', as kim changed Ada.floor."]
    assert row.terms == (
        "When Ada.floor changes · up to 1 round · until a condition on private variables holds"
        " · sets Ada.floor"
    )
