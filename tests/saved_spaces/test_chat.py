"""Making and using a channel's own spaces, on each platform."""

import asyncio
import json

from bot.app import saved_spaces
from tests.saved_spaces.conftest import DRAFTED, WISH, review, save
from tests.support import KEY, eventually, role


async def card(chat, text="", label="Save"):
    def found():
        return [m for m in chat.messages if label in m.buttons and text in m.text]

    return (await eventually(found))[-1]


async def shows(message, text):
    await eventually(lambda: text in message.text)


async def form_of(chat, user, message, label):
    form = await chat.click(user, message, label)
    assert form, chat.private
    return form


async def test_a_sentence_becomes_a_space_that_only_its_channel_has(team, chat, model, app, kim):
    price = {"name": "test-model", "price": {"input": 10, "output": 30}}
    team.folder.config(admins=[team.id(team.kim)], models={"default": price})
    model.script = [DRAFTED]
    await team.serve()
    await team.serve()
    await chat.command(team.lee, f"space new {WISH}")
    draft = await card(chat)
    for part in ("**Appsec engineer**", "Mode: sequential · 1 round", "Tools: web_fetch"):
        assert part in draft.text
    assert "about 2,200 tokens and 0.035 in money" in draft.text
    assert draft.buttons[:3] == ["Save", "Edit", "Cancel"]

    await chat.click(team.lee, draft, "Save")
    await team.told_privately(team.lee, "Only those under 'admins'")
    await asyncio.gather(*(chat.click(team.kim, draft, "Save", stale=True) for _ in range(2)))
    await shows(draft, "Kim saved **security-review**, version 1")
    [version] = await saved_spaces.history(app, kim.place, "security-review")
    assert (version.drafted_by.name, draft.buttons, len(chat.messages)) == ("Lee", [], 1)

    await team.ended(await team.mention("Security-Review: the new login", team.lee))
    assert model.speakers[1:3] == ["Appsec engineer", "Privacy lawyer"]
    other = chat.add_channel("other")
    await chat.command(team.lee, "spaces", channel=other)
    assert "security" not in await team.told_privately(team.lee, "expert-meeting")
    await chat.command(team.kim, "space show security-review", channel=other)
    await team.told_privately(team.kim, "is saved in this channel. There are none.")


async def test_a_restart_loses_neither_a_drafting_nor_its_card(team, chat, model, app, kim):
    async def restart(replica):
        replica.cancel()
        await asyncio.gather(team.replicas.pop(), return_exceptions=True)
        await eventually(lambda: not chat.connections)
        return await team.serve()

    model.hold()
    model.script.append(DRAFTED)
    replica = await team.serve()
    message = await chat.say(team.kim, f"{chat.mention} space new {WISH}")
    draft = await card(chat, "Drafting…", "Try again")
    await eventually(lambda: model.requests)
    await chat.redeliver(message)
    await chat.click(team.kim, draft, "Try again")
    await team.told_privately(team.kim, "still working")
    replica = await restart(replica)
    await chat.click(team.kim, draft, "Try again")
    await card(chat)
    await restart(replica)
    await chat.click(team.kim, draft, "Save")
    await shows(draft, "Kim saved")
    assert len(model.requests) == 2
    assert [m for m in chat.messages if m.from_app] == [draft]


async def test_roles_are_edited_in_forms_which_hide_private_values(team, chat, app, kim):
    long = "You know much. " * 250
    await save(app, review(roles=[role("Cy", variables={"floor": 70011007}), role("Di")]), kim)
    await team.serve()
    await chat.command(team.kim, "space edit Review")
    draft = await card(chat, "replace version 1")
    form, late = [await form_of(chat, team.kim, draft, label) for label in ("Edit Cy", "Edit")]
    assert form.values["Other settings"] == "variables:\n  floor: (private)\n"
    await chat.submit(form, {"Name": "Cyd", "Instructions": f"Use {KEY}.", "Tools": "web_fech"})
    await shows(draft, "Did you mean 'web_fetch'?")
    assert "Save" not in draft.buttons
    await chat.submit(late, {"Description": "Written too late."})
    assert "Written too late." in await team.told_privately(team.kim, "has changed meanwhile")

    await chat.submit(await form_of(chat, team.kim, draft, "Edit Cyd"), {"Tools": "web_fetch"})
    await card(chat)
    roles = "Ed: You audit.\ncyd\nRisk analyst"
    await chat.submit(
        await form_of(chat, team.kim, draft, "Edit"), {"Roles": roles, "Mode": "panel"}
    )
    await shows(draft, "Mode: panel")
    await chat.click(team.kim, draft, "Save")
    await shows(draft, "version 2.")
    saved = (await saved_spaces.find(app, kim.place, "review")).written
    cyd = {"name": "Cyd", "system_prompt": "Use [secret].", "tools": ["web_fetch"]}
    assert saved["roles"] == [
        {"name": "Ed", "system_prompt": "You audit."},
        cyd | {"variables": {"floor": 70011007}},
        "Risk analyst",
    ]
    await chat.command(team.lee, "space show review")
    await team.told_privately(team.lee, "floor: (private)")
    assert "70011007" not in repr([chat.messages, chat.private])

    await save(app, review(roles=[role("Cy", system_prompt=long)]), kim)
    await chat.command(team.kim, "space edit review")
    draft = await card(chat, "replace version 3")
    form = await form_of(chat, team.kim, draft, "Edit Cy")
    assert "Instructions" not in form.fields
    await chat.submit(form, {"Boundary": "Stay brief."})
    await eventually(lambda: draft.text.count("Changed: boundary of Cy\n"))


async def test_an_attached_file_is_checked_and_its_text_stays_text(team, chat, model):
    noisy = "<!channel> @everyone [x](https://example.com) **"
    roles = [role(f"{n} {noisy}", system_prompt=f"{noisy} ``` " * 20) for n in range(12)]
    good = json.dumps(review(description=noisy * 9, roles=roles)).encode("utf-16")
    for name, content, answer in [
        ("a.yaml", b"name: a\nroles: [Risk analyst]\nmode: pannel\n", "a.yaml, line 3"),
        ("big.yaml", b"#" * 100_001, "over 100 kB"),
        ("a.png", b"\x89PNG", "Attach one file"),
    ]:
        await team.mention("space new", files={name: content})
        await team.told(team.kim, answer)
    chat.fail("post", "lost")
    await team.mention("space new", files={"review.json": good})
    draft = await card(chat)
    assert len(draft.buttons) == 15
    assert "Likely cost" in draft.text
    await chat.click(team.lee, draft, "Save")
    await shows(draft, "Lee saved")
    await chat.command(team.kim, "space show review")
    await team.told_privately(team.kim, "minutes: false")
    assert sum("**review**" in message.text for message in chat.messages) == 1
    assert model.requests == []


async def test_a_weak_models_failure_is_on_the_card_which_can_be_cancelled(team, chat, model):
    model.script = ["Sure! @everyone"] * 3
    await team.serve()
    await chat.command(team.kim, "space new <!channel> @everyone in a room")
    draft = await card(chat, "no valid space in 3 tries", "Try again")
    await chat.click(team.kim, draft, "Cancel")
    await shows(draft, "Kim cancelled the draft.")
    assert (draft.buttons, len(model.requests)) == ([], 3)


async def test_history_revert_and_deleting_the_channels_default(team, chat, app, kim, monkeypatch):
    monkeypatch.setattr("tests.doubles.slack.double.FORM_SECONDS", 0)  # none of these opens a form
    await save(app, review(), kim)
    await save(app, review(roles=[role("Di"), role("Ed")]), kim)
    await team.serve()
    for typed, answer in [
        ("use review", "now **review**"),
        ("schedule daily 9:00 name=morning What now?", "review: What now?"),
        ("space revert review", "as in version 1 again, as version 3"),
        ("space delete Review", "space is 'duo' again. The schedule 'morning' can't start"),
        ("space show review", "Lee deleted 'review' in version 4"),
        ("space revert review v2", "as in version 2 again"),
        ("space history review", "changed: added Ed, removed Cy"),
        ("space", "**review** · version 5, by Lee"),
        ("status", "space is **duo**"),
    ]:
        await chat.command(team.lee, typed)
        await team.told_privately(team.lee, answer)


async def test_a_saved_space_works_wherever_a_name_does(team, chat, api, model, app, kim):
    async def ends(times):
        await eventually(lambda: sum("is complete" in m.text for m in chat.messages) == times)

    await save(app, review(shared_variables={"budget": 5}), kim)
    await chat.command(team.kim, "set review: budget=90")
    await team.told_privately(team.kim, "90")
    form = await chat.command(team.kim)
    if chat.name == "slack":
        await chat.choose(form, "Space", "review")
    else:
        assert await chat.complete(team.kim, "start", "space", "rev") == ["review"]
        form = await chat.slash(team.kim, "start", space="review")
    await chat.submit(form, {"Topic": "Shard?", "Who takes part": ["Di"]})
    await ends(1)
    assert (model.speakers, "budget: 90" in model.requests[0].text) == (["Di"], True)

    turn = next(message for message in chat.messages if message.author == "Di")
    await chat.submit(await chat.message_action(team.kim, turn, "Fork from here"), {})
    await ends(2)
    model.requests.clear()
    await api.start(space="review", channel=team.id(chat.channel))
    await ends(3)
    elsewhere = {"space": "review", "topic": "?", "channel": team.id(chat.add_channel("other"))}
    assert (await api.call("POST", "/meetings", elsewhere))[0] == 400
    await chat.command(team.kim, "schedule now review: Ship?")
    await ends(4)
    await team.mention("Cy: Why?")
    await eventually(lambda: len(model.requests) == 5)
    await chat.command(team.kim, "experiment review: Which? --repeats 1")
    await eventually(lambda: len(model.requests) == 7)
    assert model.speakers == ["Cy", "Di", "Cy", "Di", "Cy", "Cy", "Di"]


async def test_a_question_is_a_topic_and_a_draft_can_be_made_in_its_thread(team, chat, model):
    await team.ended(thread := await team.mention("Space new hires out?"))
    assert model.speakers == ["Ada", "Bob"]
    model.script = [DRAFTED]
    await team.mention("Space new two lawyers.", thread=thread)
    draft = await team.card(thread, "Save")
    await chat.click(team.kim, draft, "Save")
    await shows(draft, "Kim saved")
    await team.mention("security-review: Again?", thread=thread)
    await team.ended(thread, times=2)
    assert "Privacy lawyer" in model.speakers
