import asyncio
import json

import pytest

from bot.errors import UserError
from bot.meeting.values import HERE
from bot.meeting_setup import plan_fork, task_for
from bot.storage import variables
from tests.doubles.model import Say
from tests.support import eventually, role
from tests.worker.conftest import KIM

FLOOR = 48213


@pytest.fixture(autouse=True)
def task(folder, convene):
    tools = ["set_variable", "set_private_variable"]
    roles = [role("Ada", tools=tools, variables={"floor": FLOOR}), role("Bob", tools=tools[:1])]
    shared = {"spend": 0, "tags": "list", "deal": {"default": False, "set_by": ["Bob"]}}
    folder.space(roles=roles, shared_variables=shared, minutes=True)
    return task_for(folder.project().spaces.get("duo"), HERE)


def sets(name, value, tool="set_variable", **more):
    return Say(f"To {value}.", calls=[(tool, {"name": name, "value": value})], **more)


async def test_a_change_is_seen_by_all_and_kept_for_the_next_meeting(meet, model, store, task):
    model.script = [sets("spend", "40")]
    log = await meet()
    assert "Ada set spend to: 40" in model.requests[2].text
    [change] = await variables.history(store, task.id)
    assert (change.value, change.by.name, change.conversation) == (40, "Ada", log.id)
    await meet()
    assert "spend: 40" in model.requests[-1].messages[1]["content"]
    assert "set spend" not in model.requests[-1].text


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("spend", "much", "must be a number"),
        ("spend", True, "must be a number"),
        ("tags", 3, "JSON list"),
        ("deal", True, "is not one of"),
        ("floor", 1, "is not one of"),
    ],
)
async def test_an_agent_s_change_is_checked(meet, model, store, task, name, value, error):
    model.script = [sets(name, value)]
    await meet()
    assert error in model.requests[1].messages[-1]["content"]
    assert await variables.history(store, task.id) == []


async def test_values_given_at_the_start_stay_the_meeting_s_own(
    convene, driver, model, store, task
):
    log = await convene(assignments=["spend=5"])
    await variables.assign(store, task, KIM, ["spend=9", 'tags=["a"]'])
    model.script = [sets("spend", 6)]
    await driver.drive(log)
    assert log.state.variables.shared == {"spend": 6, "tags": ["a"], "deal": False}
    assert (await variables.shared(store, task))["spend"] == 9


async def test_two_meetings_do_not_overwrite_each_other_unawares(
    convene, meet, driver, model, store, task
):
    gate = asyncio.Event()
    model.script = [sets("spend", 10, gate=gate), sets("spend", 20)]
    slow = asyncio.create_task(driver.drive(await convene()))
    await eventually(lambda: model.requests)
    await meet()
    model.script, told = [sets("spend", 30)], len(model.requests)
    gate.set()
    await slow
    assert "Ada set spend to: 20" in model.requests[told].text
    assert "changed 'spend' meanwhile" in model.requests[told].messages[-1]["content"]
    assert [change.value for change in await variables.history(store, task.id)] == [20, 30]


async def test_a_private_value_reaches_its_own_agent_alone(folder, model):
    model.script = [sets("floor", 51999, "set_private_variable"), Say("Ready.")]
    ran = await folder.cli("run", "duo", "Sell?", "--set", "ada.floor=50777", "--json")
    assert "50777" in model.requests[1].text
    assert "floor to: 51999" in model.requests[1].text
    others = [json.dumps(request.body) for request in model.requests if request.speaker != "Ada"]
    commands = [["export", "--format", form] for form in ("markdown", "jsonl", "openai")]
    commands += [
        ["show", ran.ending["conversation"], "--json"],
        ["audit", "--reads", "--format", "jsonl"],
        ["vars", "duo", "--json"],
        ["list", "--json"],
    ]
    outputs = await asyncio.gather(*(folder.cli(*command) for command in commands))
    assert len(others) == 2
    assert all(each.out for each in outputs)
    for text in (ran.out, *others, *(each.out for each in outputs)):
        assert not [value for value in (FLOOR, 50777, 51999) if str(value) in text]
    revealed = await folder.cli("export", "--format", "jsonl", "--private")
    assert revealed.lines[0]["private_variables"]["Ada"] == {"floor": 51999}


async def test_people_set_and_list_them_from_the_terminal(folder):
    assert (await folder.cli("set", "duo", "spend=7", "Ada.floor=3")).status == 0
    wrong = await folder.cli("set", "duo", "spend=8", "deal=perhaps")
    assert (wrong.status, "true or false" in wrong.err) == (2, True)
    listed = await folder.cli("vars", "duo", "--private", "--json")
    assert {line["name"]: (line["value"], line.get("by")) for line in listed.lines} == {
        "spend": (7, "kim"),
        "tags": (None, None),
        "deal": (False, None),
        "Ada.floor": (3, "kim"),
    }


async def test_a_value_outlasts_an_edit_to_the_template_unless_its_type_changed(
    folder, convene, store, task
):
    await variables.assign(store, task, KIM, ["spend=7", "deal=yes"])
    folder.space(shared_variables={"spend": 1, "deal": {"default": "open"}})
    assert (await convene()).state.variables.shared == {"spend": 7, "deal": "open"}


async def test_a_fork_takes_the_values_that_it_is_given_and_leaves_the_task_alone(
    folder, meet, driver, model, store, task
):
    model.script = [sets("spend", 40)]
    source = await meet()
    fork = await plan_fork(
        folder.project(), source, at=1, place=HERE, by=KIM, assignments=["spend=2"]
    ).open(store)
    assert fork.state.variables.shared["spend"] == 2
    model.script = [sets("spend", 3)]
    await driver.drive(fork)
    assert (
        fork.state.variables.shared["spend"],
        (await variables.shared(store, task))["spend"],
    ) == (
        3,
        40,
    )


@pytest.mark.parametrize(
    "line",
    ["tags=[NaN]", "spend=inf", 'tags=["a"] spend=5', f'tags=["{"x" * 10_001}"]'],
    ids=range(4),
)
async def test_a_value_that_could_not_be_stored_is_refused(store, task, line):
    with pytest.raises(UserError):
        await variables.assign(store, task, KIM, [line])


async def test_changes_made_at_the_same_time_are_judged_one_after_the_other(
    folder, meet, model, store, task
):
    roles = [role(name, tools=["set_variable"]) for name in ("Ada", "Bob")]
    cap = {"type": "logic", "content": "vars.a + vars.b <= 100"}
    folder.space(mode="panel", roles=roles, shared_variables={"a": 0, "b": 0}, rule_sets=[cap])
    model.script = [sets("a", 60), sets("b", 60)]
    log = await meet()
    assert sorted(use.end.outcome for use in log.state.executions) == ["error", "ok"]
    assert [change.value for change in await variables.history(store, task.id)] == [60]


async def test_a_change_is_judged_by_what_was_set_while_the_model_wrote(
    folder, convene, driver, model, store
):
    cap = {"type": "logic", "when": "vars.locked", "content": "vars.price <= 100"}
    folder.space(
        tools=["set_variable"], shared_variables={"locked": False, "price": 0}, rule_sets=[cap]
    )
    task, gate = task_for(folder.project().spaces.get("duo"), HERE), asyncio.Event()
    model.script = [sets("price", 500, gate=gate)]
    driving = asyncio.create_task(driver.drive(await convene()))
    await eventually(lambda: model.requests)
    await variables.assign(store, task, KIM, ["locked=true"])
    gate.set()
    await driving
    assert await variables.shared(store, task) == {"locked": True, "price": 0}
