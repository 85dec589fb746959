from tests.doubles.model import Say
from tests.support import eventually, role

QUIET = {
    "type": "logic",
    "content": '!message.contains("floor")',
    "on_breach": "ask",
    "name": "hush",
}


async def test_an_admin_sets_variables_which_a_running_meeting_hears_of(team, chat, folder, model):
    folder.space(
        roles=[role("Ada", variables={"floor": 48213}), role("Bob")], shared_variables={"spend": 0}
    )
    folder.config(admins=[team.id(team.kim)])
    gate = model.hold()
    thread = await team.mention("Sell?")
    await eventually(lambda: model.requests)
    await chat.command(team.lee, "set spend=1")
    await team.told_privately(team.lee, "Only those under")
    await chat.command(team.kim, "set spend=much")
    await team.told_privately(team.kim, "must be a number")
    await chat.command(team.kim, "set duo: spend=40\nAda.floor=50777")
    await team.told_privately(team.kim, "Kim set spend to 40")
    gate.set()
    await team.ended(thread)
    assert "Kim set spend to: 40" in model.requests[1].text
    assert team.find(thread, "Kim set spend to 40")
    await chat.command(team.lee, "vars")
    assert "set by Kim" in await team.told_privately(team.lee, "(number): 40")
    everything = [m.text for m in chat.messages] + [text for _, text in chat.private]
    assert not [
        text for text in (*everything, model.requests[1].text) if "50777" in text or "48213" in text
    ]


async def test_a_value_is_set_from_within_a_thread(team, chat, folder, model):
    folder.space(shared_variables={"spend": 0})
    gate = model.hold()
    thread = await team.mention("Set up billing, where spend=5")
    await eventually(lambda: model.requests and chat.thread(thread))
    await team.mention("Set spend = 40", thread=thread)
    await team.post(thread, "Kim set spend to 40")
    gate.set()
    await team.ended(thread)
    assert ("spend: 0" in model.requests[0].text, "to: 40" in model.requests[1].text) == (
        True,
        True,
    )


async def test_a_held_turn_is_read_privately_and_ruled_on(team, chat, folder, model):
    folder.space(rule_sets=[QUIET])
    model.script = [Say("Our floor is low.")]
    thread = await team.mention("Sell?")
    card = await team.card(thread, "Allow")
    assert "hush" in card.text
    await chat.click(team.lee, card, "Read it")
    await team.told_privately(team.lee, "Our floor is low")
    assert team.turns(thread) == []
    await chat.click(team.lee, card, "Allow")
    await team.ended(thread)
    assert team.turns(thread)[0] == ("Ada", "Our floor is low.")
    await eventually(lambda: not card.buttons and "Lee allowed" in card.text)


async def test_a_checklist_is_one_card_and_notes_can_be_erased(team, chat, folder, model):
    folder.space(roles=[role("Ada", capabilities=["planner", "memory"])])
    steps = [
        ("write_checklist", {"steps": ["Count", "@everyone"]}),
        ("tick_step", {"step": 1}),
        ("remember", {"note": "We counted"}),
    ]
    model.script = [Say("", calls=[step]) for step in steps]
    thread = await team.mention("Plan it")
    await team.ended(thread)
    [card] = team.find(thread, "Checklist")
    await eventually(lambda: "☑ Count" in card.text)
    await chat.command(team.lee, "memory")
    await team.told_privately(team.lee, "Ada: We counted")
    await chat.command(team.lee, "memory erase all")
    await team.told_privately(team.lee, "Erased 1 note")


async def test_usage_shows_the_spend_against_the_caps(team, chat, folder, model):
    caps = {"person": {"day": {"cost": 1}}, "people": {team.id(team.kim): {"day": {"cost": 5}}}}
    folder.config(models={"default": {"price": {"input": 1, "output": 1}}}, caps=caps)
    await team.ended(await team.mention("Shard?"))
    await chat.command(team.kim, "usage")
    answer = await team.told_privately(team.kim, "You:")
    assert (
        f"{model.billed} tokens, cost {model.billed / 1e6:.6f}".rstrip("0") + " of 5.00 today"
        in answer
    )
    assert f"duo: {model.billed} tokens" in answer


async def test_after_a_bad_edit_the_last_good_space_and_config_stay_in_force(team, chat, folder):
    await team.ended(await team.mention("First?"))
    folder.write("spaces/duo.yaml", "name: [")
    folder.write("greenroom.yaml", "channels: 3")
    thread = await team.mention("Second?")
    await team.ended(thread)
    assert len(team.find(thread, "An edit is not in force")) == 2
    assert [author for author, _ in team.turns(thread)] == ["Ada", "Bob"]


async def test_the_form_is_no_way_round_a_rule_on_tools(team, chat, folder, model):
    frozen = {"type": "logic", "content": "!vars.frozen"}
    folder.space(tools=["code_executor"], shared_variables={"frozen": True}, rule_sets=[frozen])
    folder.config(admins=[team.id(team.kim)])
    await team.serve()
    form = await chat.command(team.lee)
    await chat.submit(form, {"Topic": "Deploy?", "Variables": "frozen=false"})
    await team.told_privately(team.lee, "Only admins may give")
    assert model.requests == []
