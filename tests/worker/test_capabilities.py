import pytest

from bot.meeting.values import Place
from bot.meeting_setup import plan
from bot.transcripts import transcript
from tests.doubles.model import Say
from tests.support import role
from tests.worker.conftest import KIM


def calls(tool, **arguments):
    return Say("So.", calls=[(tool, arguments)])


async def test_notes_last_in_their_own_task_and_for_their_own_agent(
    folder, meet, driver, store, model
):
    folder.space(roles=[role(name, capabilities="memory") for name in ("Ada", "Bob")], rounds=2)
    model.script = [calls("remember", note="Fridays are frozen.")]
    await meet()
    model.requests.clear()
    await meet()
    assert [request.text.count("Fridays are frozen.") for request in model.requests] == [1, 0, 1, 0]

    project = folder.project()
    elsewhere = plan(project, project.spaces.get("duo"), Place("slack", "C1", "1.1"), KIM, "Ship?")
    await driver.drive(await elsewhere.open(store))
    assert "Fridays" not in model.requests[-2].text

    [note] = (await folder.cli("memory", "duo", "--json")).lines
    assert (await folder.cli("memory", "duo", "--erase", note["id"])).out == "Erased 1 note.\n"
    await meet()
    assert "Fridays" not in model.requests[-2].text


async def test_a_checklist_is_written_and_ticked_off(folder, meet, model):
    folder.space(roles=[role(name, capabilities=["planner"]) for name in ("Ada", "Bob")])
    model.script = [calls("write_checklist", steps=["Count", "Decide"]), Say("Over to Bob.")]
    model.script += [calls("tick_step", step=3), calls("tick_step", step=1)]
    log = await meet()
    assert "The checklist has 2 steps" in model.requests[3].text
    assert "1. [x] Count\n2. [ ] Decide" in model.requests[4].text
    assert [m.content for m in transcript(log) if m.origin == "checklist"][
        -1
    ] == "1. ☑ Count\n2. ☐ Decide"


async def test_a_team_s_own_capability_brings_its_prompt_and_tools(folder, meet, model):
    folder.write(
        "capabilities/sums.yaml", "name: sums\nprompt: Never guess a sum.\ntools: code_executor"
    )
    folder.space(roles=[role("Ada", capabilities=["Sums"]), role("Bob")])
    await meet()
    assert [("Never guess" in r.text, r.tools) for r in model.requests] == [
        (True, ["code_executor"]),
        (False, []),
    ]


@pytest.fixture
async def handbook(folder, driver, store, convene):
    await driver.bases.add("handbook", "db.md", b"We shard at two terabytes.")
    await driver.bases.add("handbook", "pay.md", b"Bonuses are paid in March.")
    ada = role("Ada", knowledge_bases=["handbook"], capabilities=["knowledge_access"])
    folder.space(roles=[ada, role("Bob")], rounds=2)


async def test_a_role_reads_only_its_own_bases(handbook, meet, model):
    model.script = [calls("search_knowledge", query="bonuses")]
    await meet()
    first, second, bob, again, _ = model.requests
    assert ("two terabytes" in first.text, "in March" in first.text) == (True, False)
    assert "in March" in second.text
    assert ("terabytes" in bob.text, "March" in bob.text, bob.tools) == (False, False, [])
    assert again.text.count("two terabytes") == 1
    assert again.messages[: len(second.messages)] == second.messages


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Soon [db.md §1].", "Soon [db.md §1]."),
        ("Soon【DB.md § 1】", "Soon[db.md §1]"),
        ("In March [pay.md §1].", "In March (no such source)."),
        ("Both [db.md §1, §2; law.pdf §9].", "Both [db.md §1] (no such source)."),
        ("See db.md §4 and §17 of the Act.", "See (no such source) of the Act."),
        ("As in [Q3 [final].pdf §9].", "As in [Q3 [final](no such source)]."),
        ("Under §17 of the Act, x[1] holds.", "Under §17 of the Act, x[1] holds."),
    ],
)
async def test_a_citation_stands_only_if_it_was_retrieved(handbook, meet, model, written, shown):
    model.script = [Say(written)]
    assert (await meet()).state.text(0) == shown


async def test_an_empty_base_is_reported_and_the_meeting_goes_on(folder, meet):
    folder.space(roles=[role("Ada", knowledge_bases="handbok")], rounds=2)
    log = await meet()
    assert log.state.ending.reason == "completed"
    assert sum("'handbok' has no documents" in said.content for said in transcript(log)) == 1
