"""`/greenroom`, on every platform."""

from tests.support import eventually, role


async def opened_thread(chat):
    return (await eventually(lambda: [m for m in chat.messages if "convened" in m.text]))[0].id


async def test_the_form_seats_part_of_the_cast_and_sets_variables(team, chat, model):
    team.folder.space(shared_variables={"budget": "number"})
    await team.serve()
    form = await chat.command(team.kim)
    assert form.values["Space"] == ["duo"]
    assert "expert-meeting" in form.fields["Space"]
    await chat.submit(
        form, {"Topic": "Shard?", "Who takes part": ["Bob"], "Variables": "budget = 90"}
    )

    await team.ended(await opened_thread(chat))
    assert model.speakers == ["Bob"]
    assert "budget: 90" in model.requests[0].text


async def test_a_mistake_in_the_form_is_named_and_nothing_starts(team, chat, model):
    team.folder.space(shared_variables={"budget": "number"})
    await team.serve()
    form = await chat.command(team.kim)
    errors = await chat.submit(form, {"Topic": "Shard?", "Variables": "budgit=90"})
    said = errors.get("Variables") or await team.told_privately(team.kim, "no variable")
    assert "Did you mean 'budget'?" in said
    assert (chat.messages, model.requests) == ([], [])


async def test_use_changes_the_channels_space(team, chat, model):
    team.folder.space("solo", roles=[role("Cy")], description="One voice.")
    await team.serve()
    await chat.command(team.lee, "use Solo")
    await team.told_privately(team.lee, "now **solo**")
    await chat.command(team.lee, "spaces")
    assert "**solo** (default here): One voice." in await team.told_privately(team.lee, "duo")
    await team.ended(await team.mention("Shard?"))
    assert model.speakers == ["Cy"]


async def test_use_names_a_misspelt_space(team, chat):
    await team.serve()
    await chat.command(team.lee, "use doo")
    await team.told_privately(team.lee, "Did you mean 'duo'?")


async def test_only_admins_may_change_the_space(team, chat):
    team.folder.config(admins=[team.id(chat.add_group("leads", [team.kim]))])
    await team.serve()
    await chat.command(team.lee, "use expert-meeting")
    await team.told_privately(team.lee, "admins")
    await chat.command(team.kim, "use expert-meeting")
    await team.told_privately(team.kim, "now **expert-meeting**")


async def test_status_lists_only_this_channels_meetings(team, chat):
    team.folder.space(critic="human")
    await team.card(await team.mention("Shard?"), "Accept")
    await team.card(await team.mention("duo: Secret", channel=chat.add_channel("hr")), "Accept")
    await chat.command(team.lee, "status")
    answer = await team.told_privately(team.lee, "Shard?")
    assert "waiting for a critic" in answer
    assert "Secret" not in answer


async def test_help_is_private(team, chat):
    await team.serve()
    await chat.command(team.lee, "help")
    await team.told_privately(team.lee, "SPACE: TOPIC")
    assert chat.messages == []


async def test_a_space_keeps_to_its_channels(team, chat, model):
    team.folder.space("hr", channels=[team.id(chat.add_channel("hr"))])
    await team.mention("hr: Salaries")
    await team.told(team.kim, "can't be used here")
    assert "hr" not in (await chat.command(team.kim)).fields["Space"]
    assert model.requests == []


async def test_a_broken_space_is_reported_with_its_line(team):
    team.folder.write("spaces/duo.yaml", "name: duo\nroles: [Staff enginer]\n")
    await team.mention("Shard?")
    answer = await team.told(team.kim, "spaces/duo.yaml:2")
    assert str(team.folder.path) not in answer
