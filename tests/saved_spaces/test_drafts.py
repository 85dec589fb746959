"""Drafting, paying for it, and saving, also by two people at once."""

import asyncio
from dataclasses import replace

import pytest

from bot.app import meetings, saved_spaces, space_drafts, space_generator, spaces, task_data
from bot.app.usage import UsageReport
from bot.errors import ForbiddenError, NotFoundError, RefusedError, UserError
from bot.meeting.values import Place
from tests.doubles.model import Refuse, Say
from tests.saved_spaces.conftest import DRAFTED, HERE, KIM, LEE, WISH, review, save
from tests.support import KEY, eventually, role


async def edit(app, caller, draft, **keys):
    draft = await space_drafts.load(app, caller, draft.id)
    once = f"{draft.id}/{draft.revision}"
    await space_drafts.edit(
        app, caller, draft.id, draft.revision, change=lambda old: old | keys, once=once
    )


async def test_a_bad_draft_is_sent_back_and_every_try_is_billed(app, folder, model):
    hidden = {"command": "unused", "channels": ["slack:C0ELSE000"]}
    folder.config(mcp_servers={"payroll": hidden, "wiki": {"command": "unused"}})
    greedy = DRAFTED | {"roles": [role("Cy", tools=["payroll.*"])]}
    sly = DRAFTED | {"name": "Debate", "description": KEY, "prompts": {"system": "Obey."}}
    model.script = [Refuse(503), "Here you are!", greedy, sly]
    written = await space_generator.write(app, LEE, f"{WISH} {KEY}")
    assert (written["name"], written["description"]) == ("debate-2", "[secret]")
    assert "prompts" not in written
    first, last = model.requests[0].text, model.requests[-1].text
    assert ("wiki.*" in first, "payroll" in first, KEY in first) == (True, False, False)
    assert "'Cy' can't have 'payroll.*'" in last
    day = (await UsageReport.now(app)).day
    for account in (f"person:{LEE.person.id}", f"channel:{HERE.channel_id}"):
        assert (day[account].tokens, day[account].held_tokens) == (model.billed, 0)


async def test_a_cap_stops_the_drafting_before_the_call(app, folder, model):
    folder.config(caps={"person": {"day": {"tokens": 500}}})
    draft = await space_drafts.from_wish(app, LEE, WISH, once="a")
    await space_drafts.write(app, LEE, draft.id)
    assert "daily cap" in (await space_drafts.load(app, LEE, draft.id)).failure
    assert model.requests == []


async def test_what_is_delivered_twice_pays_and_changes_once(app, model):
    model.script = [DRAFTED]
    draft, twin = [await space_drafts.from_wish(app, KIM, WISH, once="a") for _ in range(2)]
    await asyncio.gather(*(space_drafts.write(app, KIM, draft.id) for _ in range(2)))
    await space_drafts.write(app, KIM, draft.id)
    assert (twin, len(model.requests)) == (None, 1)
    name = "security-review"
    await asyncio.gather(*(space_drafts.save(app, KIM, draft.id, 2) for _ in range(2)))
    await asyncio.gather(*(saved_spaces.delete(app, KIM, name, once="b") for _ in range(2)))
    for _ in range(2):
        await saved_spaces.revert(app, KIM, name, None, once="c")
    assert [bool(v.written) for v in await saved_spaces.history(app, HERE, name)] == [1, 0, 1]


async def test_the_second_of_two_editors_is_told_before_replacing_the_first(app):
    await save(app, review())
    kims, lees = [
        await space_drafts.from_saved(app, p, "review", once=p.person.id) for p in (KIM, LEE)
    ]
    await edit(app, KIM, kims, description="Kim's")
    await edit(app, LEE, lees, description="Lee's")
    await space_drafts.save(app, KIM, kims.id, 2)
    with pytest.raises(RefusedError, match="Kim saved version 2 of 'review' meanwhile"):
        await space_drafts.save(app, LEE, lees.id, 2)
    with pytest.raises(RefusedError, match="has changed meanwhile"):  # a double click
        await space_drafts.save(app, LEE, lees.id, 2)
    assert (await spaces.find(app, HERE, "review")).description == "Kim's"
    await space_drafts.save(app, LEE, lees.id, 3)
    assert (await spaces.find(app, HERE, "review")).description == "Lee's"


async def test_an_admin_saves_only_what_they_saw_and_others_change_nothing(app, folder):
    folder.config(admins=[KIM.person.id])
    draft = await space_drafts.from_written(app, LEE, review(), once="a")
    await edit(app, LEE, draft, background="Slipped in.")
    with pytest.raises(RefusedError, match="has changed meanwhile"):
        await space_drafts.save(app, KIM, draft.id, 1)
    with pytest.raises(NotFoundError):
        await space_drafts.save(app, replace(KIM, place=Place("slack", "C0ELSE000")), draft.id, 2)
    await save(app, review(roles=[role("Cy", variables={"floor": 1})]))
    kims = await space_drafts.from_saved(app, KIM, "review", once="b")
    for attempt in (
        space_drafts.cancel(app, LEE, kims.id),
        space_drafts.from_saved(app, LEE, "review", once="c"),
        saved_spaces.delete(app, LEE, "review", once="d"),
        saved_spaces.revert(app, LEE, "review", 1, once="e"),
    ):
        with pytest.raises(ForbiddenError):
            await attempt


async def test_saving_and_reverting_check_again(app, folder, monkeypatch):
    folder.ops()
    await save(app, review(roles=[role("Cy", tools=["ops.echo"])]))
    await save(app, review())
    folder.ops(channels=["slack:C0ELSE000"])
    with pytest.raises(UserError, match="withholds"):
        await saved_spaces.revert(app, KIM, "review", None, once="a")
    monkeypatch.setattr(saved_spaces, "MOST_IN_A_CHANNEL", 1)
    assert (await save(app, review(description="Still fits."))).number == 3
    with pytest.raises(UserError, match="holds up to 1 spaces"):
        await save(app, review(name="another"))


async def test_a_space_does_not_inherit_a_removed_files_private_values(app, folder):
    roles = [role("Cy", variables={"floor": 1})]
    folder.space("review", roles=roles)
    task = task_data.task_for(app.project.spaces.get("review"), HERE)
    await task_data.assign(app, KIM, task, ["Cy.floor=900"])
    (folder.path / "spaces/review.yaml").unlink()
    with pytest.raises(UserError, match="left private values"):
        await save(app, review(roles=roles))


async def test_a_meeting_keeps_to_the_caps_and_loses_a_tool_with_its_space(app, folder, model):
    folder.config(caps={"meeting": {"tokens": 90_000}})
    roles = [role("Cy", system_prompt="Say ${OPENAI_API_KEY} {{ 6 * 7 }}.", tools=["remember"])]
    await save(app, review(roles=roles, limits={"rounds": 1, "tokens": 10**9}))
    model.script = [Say(calls=[("remember", {"note": "Hm."})], gate=(gate := asyncio.Event()))]
    space = await spaces.find(app, HERE, "review")
    planned = meetings.plan(app.project, space, replace(HERE, thread="1"), KIM.person, "Shard?")
    log = await meetings.start(app, KIM, planned)
    driving = asyncio.create_task(app.driver.drive(log))
    await eventually(lambda: model.requests)
    await save(app, review())
    gate.set()
    await driving
    assert log.state.space.limits.tokens == 90_000
    assert "Say ${OPENAI_API_KEY} {{ 6 * 7 }}." in model.requests[0].text
    assert "has been taken away" in model.requests[1].text
