import pytest

from bot.experiments import records
from tests.support import eventually, role

COMMAND = "experiment duo: Which price? --vary tier=高级,a|b <!channel> @everyone —repeats 2"


@pytest.fixture(autouse=True)
def space(team):
    roles = [role("Ada", variables={"budget": 1}), role("Bob")]
    team.folder.space(shared_variables={"tier": "string"}, roles=roles)
    team.folder.config(admins=[team.id(team.kim)])


async def begin(team, text=COMMAND):
    if not (team.replicas or team.folder.processes):
        await team.serve()
    await team.chat.command(team.kim, text)
    await team.told_privately(team.kim, "has begun")
    return team.chat.messages[0].id


async def finished(team, thread, db, charts=1):
    await eventually(lambda: sum(bool(m.files) for m in team.chat.thread(thread)) >= charts)
    await eventually(lambda: not db.keys("{greenroom}:experiments:due:*"))
    return team.chat.thread(thread)


async def test_an_admin_gets_one_thread_with_a_card_the_table_and_the_chart(team, chat, db):
    thread = await begin(team, f"{COMMAND} --vary Ada.budget=70011007")
    card, table, chart = await finished(team, thread, db)
    assert len(chat.messages) == 4
    assert "4 runs (2 combinations × 2 repeats)" in chat.messages[0].text
    assert "finished" in card.text
    assert "4 of 4 runs" in card.text
    assert card.buttons == []
    assert "tier=高级, Ada.budget=#1" in table.text
    assert "within the noise" in table.text
    assert next(iter(chart.files.values())).startswith(b"\x89PNG")
    assert not any("70011007" in message.text for message in chat.messages)


async def test_with_two_factors_the_thread_shows_their_effects(team, db):
    thread = await begin(team, "experiment duo: Price? --vary tier=a,b --vary Ada.budget=71,72")
    said = "\n".join(message.text for message in await finished(team, thread, db))
    assert "a → b" in said
    assert "#1 → #2" in said


async def test_a_flag_may_be_quoted_as_in_a_shell(team, model, store, db):
    model.reply = lambda _: "Answer: Paris"
    flags = """--vary 'tier="a, b"' --expected “Paris” --measure twice="rounds * 2" --jobs `1`"""
    await finished(team, await begin(team, f"experiment duo: Where? {flags}"), db)
    [record] = await records.load_all(store)
    [run] = await record.runs()
    assert (run.variables, run.measures["correct"], run.measures["twice"]) == (
        {"tier": "a, b"},
        True,
        2,
    )


async def test_what_is_refused_begins_nothing(team, chat, model):
    team.folder.write("secret.csv", "question\nWhy?\n")
    await team.serve()
    for user, text, answer in [
        (team.lee, COMMAND, "Only those under 'admins'"),
        (team.kim, "experiment Price? --repeats 51", "send it again with `--yes`"),
        (team.kim, "experiment Price? --repeats many", "'repeats' is wrong"),
        (team.kim, "experiment Price? --repeat 2", "Did you mean 'repeats'"),
        (team.kim, "experiment Price? --vary model=local", "no model 'local'"),
        (team.kim, "experiment duo --baseline ../secret.csv", "no file"),
    ]:
        await chat.command(user, text)
        await team.told_privately(user, answer)
    assert (chat.messages, model.requests) == ([], [])


async def test_a_baseline_from_the_projects_file(team, model, db):
    model.reply = lambda _: "Answer: 2"
    team.folder.write("experiments/q.csv", "question,expected\n1+1?,2\n")
    team.folder.write("experiments/sums.yaml", {"space": "duo", "baseline": "q.csv"})
    _, table, _ = await finished(team, await begin(team, "experiment sums.yaml"), db)
    assert "The meeting did no better than one call" in table.text


async def test_only_an_admin_stops_it_and_it_goes_on_in_its_thread(team, chat, model, db):
    model.script = ["One.", "Two."]
    model.hold()
    thread = await begin(team, f"{COMMAND} --jobs 1")
    card = await team.card(thread, "Stop")
    await eventually(lambda: len(model.requests) == 3)
    await chat.click(team.lee, card, "Stop")
    await team.told_privately(team.lee, "Only those under 'admins'")
    await chat.click(team.kim, card, "Stop")
    _, table, _ = await finished(team, thread, db)
    assert "No result yet for 3 of 4 runs. Kim stopped it." in table.text

    await chat.command(team.lee, "experiments")
    await team.told_privately(team.lee, "stopped · 1 of 4 runs")
    await chat.command(team.lee, "experiments show", channel=chat.add_channel("other"))
    await team.told_privately(team.lee, "No experiment has been run here")
    await chat.command(team.kim, "experiments resume")
    assert len(await finished(team, thread, db, charts=2)) == 5
    assert "finished" in card.text


async def test_nothing_is_posted_twice_after_a_lost_answer_and_a_kill(team, chat, model, db):
    chat.fail("post", "bad_gateway", after=1)
    chat.fail("post", "hang", after=1, seconds=30)
    process = await team.spawn()
    thread = await begin(team)
    await team.post(thread, "Ranked by")
    await team.kill(process)
    await team.serve()
    assert len(await finished(team, thread, db)) == 3
    assert len(model.requests) == 8
