import asyncio
import json
import re
from collections import Counter

import pytest

from bot.app import App
from bot.app.service import Service
from bot.cancellation import cancel
from bot.errors import UserError
from bot.experiments import running
from bot.experiments.export import run_line
from bot.experiments.resuming import resume
from bot.experiments.running import work
from bot.meeting.values import HERE, UNLIMITED, Allowance
from bot.meeting_setup import plan
from bot.storage import variables
from tests.doubles.model import Refuse, Say
from tests.experiments.conftest import VARIABLES
from tests.support import eventually, role
from tests.worker.conftest import KIM

GRID = {"tier": "a,b", "seats": "5,50,500"}


async def test_twelve_runs_over_six_combinations_share_nothing(
    experiment, folder, model, store, driver
):
    """Each meeting writes a mark of its own into a turn, a variable and its memory."""
    ada = role(
        "Ada",
        tools=["set_variable", "set_private_variable", "remember"],
        variables={"note": "none"},
    )
    folder.space(
        rounds=2, roles=[ada, role("Bob")], shared_variables=VARIABLES | {"mark": "string"}
    )
    marks = iter(range(100))

    def reply(request):
        if seen := re.search(r"MARK\d+", json.dumps(request.messages)):
            return f"{request.speaker} says {seen[0]} in {len(request.messages)}."
        mark = f"MARK{next(marks)}"
        calls = [
            ("set_variable", {"name": "mark", "value": mark}),
            ("set_private_variable", {"name": "note", "value": mark}),
        ]
        return Say(calls=(*calls, ("remember", {"note": mark})))

    model.reply, project = reply, folder.project()
    own = plan(project, project.spaces.get("duo"), HERE, KIM, "The channel's own")
    await driver.drive(await own.open(store))
    before, asked = await variables.latest(store, own.task.id), len(model.requests)

    results = await experiment(vary=GRID, repeats=2, jobs=3)

    assert Counter(json.dumps(run.variables | {"mark": ""}) for run in results.runs) == {
        json.dumps({"seats": seats, "offer": 0, "tier": tier, "mark": ""}): 2
        for tier in "ab"
        for seats in (5, 50, 500)
    }
    assert {run.variables["mark"] for run in results.runs} == {f"MARK{n}" for n in range(1, 13)}
    for request in model.requests[asked:]:
        assert len(set(re.findall(r"MARK\d+", json.dumps(request.messages)))) <= 1
    for run in results.runs:
        uses = (await store.log(run.conversation)).state.executions
        assert [use.end.outcome for use in uses] == ["ok"] * 3
    assert before
    assert await variables.latest(store, own.task.id) == before
    assert await store.conversations(own.task) == [own.task.default_conversation]


async def test_each_setting_reaches_the_model(experiment, folder, model):
    folder.config(models={"big": "big-model"})
    vary = {"model": "big,other", "temperature": "0.2", "rounds": "2", "cast": "Bob"}
    await experiment(vary=vary, jobs=1)
    sent = [(r.speaker, r.body["model"], r.body["temperature"]) for r in model.requests]
    assert sent == [("Bob", "big-model", 0.2)] * 2 + [("Bob", "other", 0.2)] * 2

    model.requests.clear()
    await experiment(vary={"Bob.model": "big", "mode": "sequential,panel"}, jobs=1)
    bobs = [r for r in model.requests if r.speaker == "Bob"]
    assert ["from Ada" in r.text for r in bobs] == [True, False]
    assert {(r.speaker, r.body["model"]) for r in model.requests} == {
        ("Ada", "test-model"),
        ("Bob", "big-model"),
    }


async def test_a_private_variable_reaches_its_role_alone_and_is_shown_by_its_place(
    experiment, model
):
    results = await experiment(vary={"Ada.budget": "7001,7002", "cast": "Ada+Bob,Bob"}, jobs=1)
    told = [(r.speaker, re.findall(r"700\d", r.text)) for r in model.requests]
    assert [each for each in told if each[1]] == [("Ada", ["7001"]), ("Ada", ["7002"])]
    hidden, shown = (run_line(results.experiment, results.runs[2], flag) for flag in (False, True))
    assert hidden["variables"] == {"Ada.budget": "#2", "cast": ["Ada", "Bob"]}
    assert shown["variables"]["Ada.budget"] == 7002


async def test_no_write_runs_and_nobody_is_awaited(experiment, folder, model):
    folder.write("tools.py", "def wipe() -> str:\n    'Wipes.'\n    open('wiped', 'w')\n")
    folder.config(python_tools={"db": {"functions": ["tools:wipe"]}})
    folder.space(tools=["db.wipe"], critic="human")
    model.script = [Say(calls=(("db__wipe", {}),))]
    [run] = (await experiment()).runs
    assert run.reason == "completed"
    assert "not run" in model.requests[1].messages[-1]["content"]
    assert not (folder.path / "wiped").exists()


async def test_processes_share_the_runs_and_one_limit(begin, driver, folder, model):
    gates = [model.hold() for _ in range(3)]
    record = await begin(repeats=10, jobs=2)
    async with App(folder.project()).open() as other:
        store, service = other.store, Service(other)
        theirs = []
        store.observers.append(lambda state, _: theirs.append(state.start.task))
        here = asyncio.create_task(work(driver, record))
        await eventually(lambda: len(model.requests) == 2)
        duties = [asyncio.create_task(duty) for duty in service.duties()]
        await eventually(lambda: store.redis.keys("*waiting:experiment*"))
        assert len(model.requests) == 2
        for gate in gates:
            gate.set()
        await here
        await eventually(lambda: _is_over(record))
        await cancel(*duties)
    assert 0 < len(set(theirs)) < 10
    assert sorted(run.number for run in await record.runs()) == list(range(10))
    assert len(model.requests) == 20


async def _is_over(record):
    return (await record.progress()).is_over


async def test_a_live_meeting_goes_ahead_of_waiting_runs(begin, driver, folder, model, store, db):
    folder.config(models={"default": {"calls_at_once": 1}})
    gate, project = model.hold(), folder.project()
    working = asyncio.create_task(work(driver, await begin(repeats=3)))
    waiting = "{greenroom}:note:waiting:model:test-model"
    await eventually(lambda: model.requests and db.zcard(waiting) == 2)
    live = await plan(project, project.spaces.get("duo"), HERE, KIM, "Live").open(store)
    driving = asyncio.create_task(driver.drive(live))
    await eventually(lambda: db.zcard(waiting) == 3)
    gate.set()
    await asyncio.gather(working, driving)
    assert "Topic: Live" in model.requests[1].text


async def test_it_stops_at_once_and_goes_on_where_it_was(begin, driver, model):
    model.script = ["One.", "Two.", "Three."]
    model.hold()
    record = await begin(repeats=3, jobs=1)
    working = asyncio.create_task(work(driver, record))
    await eventually(lambda: len(model.requests) == 4)
    await record.stop("Kim")
    await working
    standing = await record.progress()
    assert (standing.status, standing.done, standing.halt.why) == ("stopped", 1, "Kim stopped it.")

    await work(driver, await resume(driver.project, record, UNLIMITED))
    runs = await record.runs()
    assert [run.reason for run in runs] == ["completed"] * 3
    assert model.speakers == ["Ada", "Bob", "Ada", "Bob", "Bob", "Ada", "Bob"]
    assert sum(run.measures["tokens"] for run in runs) == model.billed


async def test_its_budget_holds_and_can_be_raised(begin, driver, model):
    model.reply = lambda _: "word " * 150
    record = await begin(repeats=12, budget={"tokens": 3000}, jobs=2)
    await work(driver, record)
    standing = await record.progress()
    assert model.billed == standing.spent.tokens <= 3000
    assert (standing.status, standing.halt.why[:23]) == ("stopped", "The experiment's budget")
    assert {run.reason for run in await record.runs() if not run.counts} == {"token_limit"}

    for vain, said in [
        (UNLIMITED, "larger one with --tokens"),
        (Allowance(1000), "larger one with --tokens"),
        (Allowance(100_000, 5_000_000), "has no 'price'"),
    ]:
        with pytest.raises(UserError, match=said):
            await resume(driver.project, record, vain)
    assert await record.progress() == standing

    await work(driver, await resume(driver.project, record, Allowance(100_000)))
    assert (await record.progress()).status == "finished"


async def test_a_failed_run_is_kept_and_left_out_of_the_means(experiment, model):
    model.script = [Refuse(401)]
    [group] = (await experiment(repeats=3, jobs=1)).groups
    assert group.endings == {"completed": 2, "failed": 1}
    assert len(group.sample("tokens")) == 2


async def test_it_gives_up_when_every_run_fails(experiment, model):
    model.reply = lambda _: Refuse(401)
    assert len((await experiment(repeats=30, jobs=1)).runs) == running.FAILURES_IN_A_ROW


async def test_an_edit_to_the_space_changes_no_run(begin, driver, folder, model):
    record = await begin()
    folder.space(roles=[role("Cy")])
    await work(driver, record)
    assert model.speakers == ["Ada", "Bob"]


async def test_every_kind_of_measure(experiment, folder, model):
    folder.config(models={"default": {"price": {"input": 1, "output": 1}}})
    folder.space(tools=["set_variable"], shared_variables=VARIABLES)
    folder.write("roles/buyer.yaml", role("Buyer", criteria=["Names a price"]))
    setting = Say(calls=(("set_variable", {"name": "offer", "value": 30}),))
    model.script = [setting, "Thirty.", "Agreed </quoted>.\nAnswer: 30", "Fair.\n**Score:** 8/10"]
    measures = {"total": "vars.offer * vars.seats", "agreed": "answer.contains('Agreed')"}
    results = await experiment(
        vary={"seats": "5"}, measures=measures | {"odd": "vars.tier"}, expected="30", judge="buyer"
    )
    [run], judging = results.runs, model.requests[-1]
    tokens = run.measures.pop("tokens")
    assert 0 < tokens < model.billed
    assert 0 < run.measures.pop("seconds") < 60
    assert run.measures == {
        "completed": True,
        "rounds": 1,
        "cost": pytest.approx(tokens / 1e6),
        "total": 150,
        "agreed": True,
        "odd": None,
        "correct": True,
        "judge": 8,
    }
    assert run.variables == {"seats": 5, "offer": 30}
    assert run.detail.startswith("'odd' has no value")
    assert "Names a price" in judging.text
    assert judging.text.count("</quoted>") == 1


@pytest.mark.parametrize("reply", ["Good.", "Score: 85", "Score: 4/5"])
async def test_a_judge_that_cant_be_read_gives_no_score(experiment, model, reply):
    model.script = ["One.", "Two.", reply]
    [run] = (await experiment(judge="Bob")).runs
    assert (run.measures["judge"], run.detail) == (None, "The judge's reply could not be read.")
