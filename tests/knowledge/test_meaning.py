"""The default type with an `embedding_model`."""

import asyncio

import pytest

from bot.errors import UserError
from bot.knowledge import stored, vector_index
from bot.knowledge.word_index import WordIndex
from tests.doubles.model import Refuse
from tests.knowledge import graphs
from tests.knowledge.graphs import Account
from tests.support import eventually, role

HANDBOOK = b"""\
# Leave
Everyone has 28 days of leave.

# Refunds
A refund needs a manager.

# Printers
Code ERR-4012 means that the tray is empty.
"""
SAME_MEANING = {"holiday": "leave", "ERR-4012?": "refund"}


@pytest.fixture(autouse=True)
def vectors(folder, model, monkeypatch):
    """The model takes each key of SAME_MEANING for its value."""
    by_words = graphs.vector

    def vector(text):
        return by_words(next((v for k, v in SAME_MEANING.items() if k in text), text))

    monkeypatch.setattr(graphs, "vector", vector)
    folder.config(
        models={"vectors": {"name": "embedder", "base_url": model.embedding_url}},
        knowledge_bases={"handbook": {"embedding_model": "vectors", "passages": 2}},
    )


@pytest.fixture
async def indexed(bases):
    await bases.add("handbook", "a.md", HANDBOOK)
    assert await bases.index("handbook", Account())
    return bases


async def found(bases, query, account=None):
    warnings = []

    async def warn(text):
        warnings.append(text)

    passages = await bases.search("handbook", query, account or Account(), warn)
    return [each.text.split()[1] for each in passages], warnings


async def test_other_words_find_the_passage_and_the_query_is_paid_for(indexed, replica, model):
    account, billed = Account(), model.billed
    passages, warnings = await found(replica(), "How long is my holiday?", account)
    assert (passages[0], warnings) == ("Leave", [])
    assert account.spent == model.billed - billed > 0


async def test_an_exact_name_wins_over_meaning(indexed):
    assert (await found(indexed, "What is ERR-4012?"))[0] == ["Printers", "Refunds"]


async def test_a_vector_is_made_once_and_goes_with_its_passage(indexed, replica, model, db):
    model.embedded.clear()
    assert not await replica().index("handbook", Account())
    edited = b"# Travel\nTake the train.\n\n" + HANDBOOK.partition(b"# Printers")[0]
    await indexed.add("handbook", "a.md", edited)
    assert await indexed.unindexed("handbook") == {"a.md"}
    assert await indexed.index("handbook", Account())
    assert model.embedded == [["# Travel\nTake the train."]]
    assert db.hlen(stored.key(stored.VECTORS, "handbook")) == 3
    await indexed.remove("handbook", "a.md")
    assert db.keys("*knowledge*") == []


async def test_a_new_document_is_all_that_a_replica_reads(indexed, replica, monkeypatch):
    other, updates, update = replica(), [], WordIndex.update
    await found(other, "refund")
    monkeypatch.setattr(WordIndex, "update", lambda *a: updates.append([*a[1]]) or update(*a))
    await indexed.add("handbook", "b.md", b"# Travel\nTake the train.")
    passages, [warning] = await found(other, "train")
    assert passages[0] == "Travel"
    assert "Run 'greenroom knowledge index handbook'" in warning
    await indexed.index("handbook", Account())
    assert (await found(other, "train"))[1] == []
    assert updates == [["b.md"]]


async def test_if_the_server_is_down_words_go_on_and_it_is_left_alone(indexed, model):
    model.embedding_script, calls = [Refuse(503)], model.calls
    for _ in range(2):
        passages, [warning] = await found(indexed, "refund")
        assert passages == ["Refunds"]
        assert "'handbook' is searched by words alone" in warning
        assert "503" in warning
    assert model.calls == calls + 1


async def test_meaning_comes_back_with_the_server(indexed, model, monkeypatch):
    monkeypatch.setattr(vector_index, "RETRY_SECONDS", 0)
    model.embedding_script = [Refuse(503)]
    assert (await found(indexed, "holiday"))[0] == []
    assert (await found(indexed, "holiday"))[0][0] == "Leave"


async def test_a_cap_stops_indexing_and_leaves_search_by_words(bases):
    await bases.add("handbook", "a.md", HANDBOOK)
    with pytest.raises(UserError, match="budget is spent"):
        await bases.index("handbook", Account(allowed=0))
    await bases.index("handbook", Account())
    passages, [warning] = await found(bases, "refund", Account(allowed=0))
    assert (passages, "budget is spent" in warning) == (["Refunds"], True)


async def test_another_model_needs_new_vectors(indexed, folder, model, replica, db):
    folder.config(models={"vectors": {"name": "larger", "base_url": model.embedding_url}})
    other = replica()
    assert await other.unindexed("handbook") == {"a.md"}
    assert (await found(other, "refund"))[0] == ["Refunds"]
    assert await other.index("handbook", Account())
    assert db.hlen(stored.key(stored.VECTORS, "handbook")) == 3


async def test_a_meeting_pays_for_its_query_and_is_told_of_a_failure(indexed, folder, model):
    folder.space(roles=[role("Ada", knowledge_bases=["handbook"]), role("Bob")])
    billed = model.billed
    ran = await folder.cli("run", "duo", "holiday", "--json")
    assert "28 days" in model.requests[0].text
    assert ran.ending["tokens"] == model.billed - billed
    model.embedding_script = [Refuse(503)]
    ran = await folder.cli("run", "duo", "refund")
    assert "searched by words alone" in ran.out
    assert "needs a manager" in model.requests[-2].text


async def test_a_process_that_lost_its_lease_in_a_stall_pays_for_nothing_more(bases, model, db):
    class Stalling(Account):
        async def settle(self, call, *bill, **how):
            await super().settle(call, *bill, **how)
            db.set(stored.key("indexing", "handbook"), "another process")
            stalled.set()

    text = "".join(f"# Part {number}\nText.\n" for number in range(40))
    await bases.add("handbook", "a.md", text.encode())
    stalled, commands = asyncio.Event(), db.info("commandstats")["cmdstat_set"]["calls"]
    indexing = asyncio.create_task(bases.index("handbook", Stalling()))
    await stalled.wait()
    # It has noticed once it asks for the lease again.
    await eventually(lambda: db.info("commandstats")["cmdstat_set"]["calls"] > commands + 5)
    assert len(model.embedded) == 1
    db.delete(stored.key("indexing", "handbook"))
    assert await indexing
    assert sum(map(len, model.embedded)) == 40
