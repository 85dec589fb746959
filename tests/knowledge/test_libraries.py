"""Each graph type, through its real library. Only `.ci/run --graphs` runs these."""

import asyncio
import json
import os

import pytest

from bot.errors import RefusedError, UserError
from bot.knowledge import graph_process
from bot.knowledge.libraries.main import NETWORK
from tests.knowledge.graphs import Account
from tests.support import eventually

PLANS = b"""\
# Spring
Ann Lee steers Project Falcon. It launches in March.

# Autumn
Raj Rao steers Project Heron. It costs 40,000 euros.
"""
MORE = "Wei Li steers Project Otter. 预算为三万元。".encode()


@pytest.fixture(params=["lightrag", "graphiti", "graphrag"], autouse=True)
def kind(request, folder, model):
    entry = {"type": request.param, "embedding_model": "vectors", "passages": 1}
    if request.param == "graphrag":
        entry["python"] = os.environ["GRAPHRAG_PYTHON"]
    vectors = {"name": "embedder", "base_url": model.embedding_url}
    folder.config(
        models={"vectors": {**vectors, "price": {"input": 2, "output": 0}}},
        knowledge_bases={"plans": entry},
    )
    return request.param


@pytest.fixture(autouse=True)
def no_host_is_tried(monkeypatch, tmp_path):
    """A library's process refuses such a try. This notes it first, as the library may hide it."""
    tried = tmp_path / "tried"
    tried.touch()
    note = f"event in {NETWORK} and print(event, given, file=open({str(tried)!r}, 'a'), flush=True)"
    watch = f"import sys; sys.addaudithook(lambda event, given: {note}); "
    monkeypatch.setattr(graph_process, "START", watch + graph_process.START)
    yield
    assert tried.read_text() == ""


async def cited(bases, query, account=None):
    found = await bases.search("plans", query, account or Account(), None)
    return [each.citation for each in found]


async def test_a_graph_is_paid_for_once_and_follows_its_documents(bases, replica, model, db):
    account, other = Account(), replica()
    await bases.add("plans", "plans.md", PLANS)
    assert await bases.unindexed("plans") == {"plans.md"}
    with pytest.raises(UserError, match="greenroom knowledge index plans"):
        await cited(bases, "Project Heron")
    built = await asyncio.gather(bases.index("plans", account), other.index("plans", account))
    assert sorted(built) == [False, True]
    assert await bases.unindexed("plans") == set()

    # Another replica pays for its query alone. "Leads" is only in what the model extracted.
    before = model.calls
    assert await cited(other, "Who leads Project Heron?", account) == ["[plans.md §2]"]
    assert 1 <= model.calls - before <= 2
    assert await cited(other, 'Project Falcon: "Ann Lee" (March)*', account) == ["[plans.md §1]"]
    assert len(await cited(other, "Is Project Heron dear? " * 200, account)) == 1

    model.requests.clear()
    await bases.add("plans", "plans.md", PLANS.partition(b"# Autumn")[0])
    assert "[plans.md §2]" not in await cited(other, "Who leads Project Heron?", account)
    await bases.add("plans", "more.md", MORE)
    assert await bases.index("plans", account)
    assert not any("launches in March" in request.text for request in model.requests)
    assert await cited(other, "Who leads Project Otter?", account) == ["[more.md §1]"]
    assert await cited(other, "Who leads Project Falcon?", account) == ["[plans.md §1]"]

    assert account.spent == model.billed
    prices = {(name, price and (price.input, price.output)) for name, price, *_ in account.reserved}
    assert prices == {("test-model", None), ("embedder", (2, 0))}
    for name in ("plans.md", "more.md"):
        await bases.remove("plans", name)
    assert db.keys("*knowledge*") == []


async def test_a_refusal_stops_the_work_and_nothing_is_paid_for_twice(bases, model):
    await bases.add("plans", "plans.md", PLANS)
    short = Account(allowed=3)
    with pytest.raises(RefusedError, match="budget is spent"):
        await bases.index("plans", short)
    assert (model.calls, short.refusals, short.spent) == (3, 1, model.billed)

    await bases.index("plans", Account())
    asked = [json.dumps(request.messages) for request in model.requests]
    assert len(asked) == len(set(asked))

    before = model.calls
    with pytest.raises(RefusedError, match="budget is spent"):
        await cited(bases, "Who leads Project Heron?", Account(allowed=0))
    assert model.calls == before
    assert await cited(bases, "Who leads Project Heron?") == ["[plans.md §2]"]


async def test_the_commands_charge_its_calls_under_the_caps(folder, model):
    folder.write("more.md", MORE)
    folder.config(caps={"deployment": {"day": {"tokens": 100}}})
    refused = await folder.cli("knowledge", "add", "plans", "more.md")
    assert (refused.status, model.requests) == (2, [])
    assert "greenroom knowledge index plans" in refused.err
    folder.config(caps={})
    before = model.billed
    indexed = await folder.cli("knowledge", "index", "plans")
    assert indexed.out == f"Indexing took {model.billed - before:,} tokens.\n"


async def test_a_cancelled_run_stays_charged_and_leaves_the_base_free(bases, model, db):
    await bases.add("plans", "more.md", MORE)
    model.hold()
    account = Account()
    indexing = asyncio.create_task(bases.index("plans", account))
    await eventually(lambda: model.requests)
    indexing.cancel()
    await asyncio.wait([indexing])
    assert (len(account.lost), account.spent) == (1, model.billed)
    assert db.keys("*:indexing:*") == db.keys("*:graph:*") == []
