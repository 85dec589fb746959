# ruff: noqa: F811  # the fixtures are those of tests/chat
import asyncio

from bot.knowledge.bases import Bases
from tests.chat.conftest import chat, team  # noqa: F401
from tests.support import eventually
from tests.tools.samples import pdf

FILES = {"leave.md": b"Everyone has 28 days of leave.", "travel.pdf": pdf("Take the train.")}


async def command(team, text, expected, user=None, **where):
    team.chat.private.clear()
    await team.chat.command(user or team.kim, f"knowledge {text}", **where)
    return await team.told_privately(user or team.kim, expected)


def answers(chat):
    return [text for _, text in chat.private] + [m.text for m in chat.messages if m.from_app]


async def test_attached_files_are_added_listed_searched_and_removed(team, model):
    await team.mention("Knowledge add handbook.", files={**FILES, "scan.pdf": pdf("")})
    told = await team.told(team.kim, "leave.md: added")
    assert "travel.pdf: added" in told
    assert "it may be a scan" in told
    await command(team, "", "**handbook** · bm25 · 2 documents")
    await command(team, "list HANDBOOK", "leave.md · 1 passage")
    assert "Take the train" in await command(team, "search handbook trains", "[travel.pdf §1]")
    await command(team, "remove handbook travel.pfd", "Did you mean 'travel.pdf'?")
    await command(team, "remove handbook travel.pdf", "Removed travel.pdf")
    await command(team, "search handbook trains", "No passage matches")
    await command(team, "search handbook", "search BASE QUERY")
    await team.mention("knowledge add handbook", files=FILES)
    await team.told(team.kim, "leave.md: unchanged")
    assert model.requests == []


async def test_names_may_have_spaces(team):
    await team.mention("knowledge add “Staff handbook”", files={"my leave.md": b"28 days"})
    await team.told(team.kim, "added")
    await command(team, "search staff handbook days", "[my leave.md §1]")
    await command(team, 'remove staff handbook "my leave.md"', "Removed")


async def test_a_topic_that_starts_alike_is_a_meeting(team, db):
    for topic in ("knowledge sharing", "knowledge add value?", "knowledge add to our wiki"):
        await team.ended(await team.mention(topic, files={"a.md": b"Notes"}))
    assert db.keys("*:knowledge:*") == []


async def test_with_no_files_or_no_base_it_asks_for_them(team, model):
    await team.mention("knowledge add", files=FILES)
    await team.told(team.kim, "Name the base")
    await team.mention("knowledge add handbook")
    await team.told(team.kim, "Attach the files")
    assert model.requests == []


async def test_slow_work_is_acknowledged_in_time_and_done_once(team, chat, monkeypatch):
    gate, indexed, index = asyncio.Event(), [], Bases.index

    async def slowly(*given):
        indexed.append(given)
        await gate.wait()
        return await index(*given)

    monkeypatch.setattr(Bases, "index", slowly)
    await team.serve()
    await team.serve()
    message = await chat.say(team.kim, f"{chat.mention} knowledge add handbook", files=FILES)
    await eventually(lambda: indexed)
    await chat.redeliver(message)
    gate.set()
    await team.told(team.kim, "added")
    await chat.redeliver(message)
    await chat.command(team.lee, "knowledge list")
    await team.told_privately(team.lee, "2 documents")
    assert (len(indexed), sum("leave.md" in text for text in answers(chat))) == (1, 1)


async def test_a_shutdown_says_how_far_it_got(team, chat, monkeypatch):
    begun, add = [], Bases.add

    async def only_the_first(*given):
        begun.append(given)
        return await (add(*given) if len(begun) == 1 else asyncio.Event().wait())

    monkeypatch.setattr(Bases, "add", only_the_first)
    await team.mention("knowledge add handbook", files=FILES)
    await eventually(lambda: len(begun) == 2)
    await team.close()
    [told] = answers(chat)
    assert "leave.md: added" in told
    assert "travel.pdf" not in told
    assert "Attach the files again" in told


async def test_only_admins_change_a_base(team):
    team.folder.config(admins=[team.id(team.kim)])
    await team.mention("knowledge add handbook", team.lee, files={"lee.md": b"Mine"})
    await team.told(team.lee, "Only those under 'admins'")
    await team.mention("knowledge add handbook", files=FILES)
    await team.told(team.kim, "added")
    await command(team, "remove handbook leave.md", "Only those under 'admins'", team.lee)
    await command(team, "list", "2 documents", team.lee)


async def test_a_base_is_closed_outside_its_channels(team, chat):
    people = chat.add_channel("people")
    team.folder.config(knowledge_bases={"Payroll": {"channels": [team.id(people)]}})
    await team.mention("knowledge add payroll", channel=people, files=FILES)
    await team.told(team.kim, "added")
    await team.mention("knowledge add PAYROLL", files={"more.md": b"More"})
    await team.told(team.kim, "not for this channel")
    for text in ("list payroll", 'search "ｐayroll " leave', "remove payroll leave.md"):
        await command(team, text, "not for this channel")
    await command(team, "list", "no knowledge base yet")
    await command(team, "list", "2 documents", channel=people)


async def test_a_document_stays_text(team):
    text = b"@everyone <!channel> **loud** [a](https://example.com/x)"
    await team.mention("knowledge add handbook", files={"@here *a*.md": text})
    await team.told(team.kim, "added")
    assert r"\*\*loud\*\*" in await command(team, "search handbook loud", "§1")


async def test_files_stay_stored_if_the_graph_cannot_be_built(team):
    entry = {"type": "graphrag", "embedding_model": "default", "python": "nowhere/python"}
    team.folder.config(knowledge_bases={"plans": entry})
    await team.mention("knowledge add plans", files=FILES)
    assert "not a program" in await team.told(team.kim, "stored, but not indexed")
    await command(team, "list plans", "not indexed yet")
