"""What the graph types share, as far as it needs no library."""

import asyncio
import random
import subprocess
import sys

import pytest

from bot.errors import RefusedError, UserError
from bot.knowledge import snapshots
from bot.knowledge.model_calls import GraphCalls
from bot.knowledge.reply_cache import ReplyCache
from bot.llm.embeddings import ServerEmbedder
from tests.doubles.model import Refuse, Say
from tests.knowledge.graphs import Account, vector
from tests.support import KEY

ASKED = [{"role": "user", "content": "Who?"}]


@pytest.fixture
async def calls(folder, store, model, replica):
    folder.config(models={"vectors": {"name": "embedder", "base_url": model.embedding_url}})
    project = folder.project()
    chat, embedder = (
        project.endpoints.named("default"),
        ServerEmbedder(project.endpoints.named("vectors")),
    )
    yield lambda account: GraphCalls(
        replica.models,
        chat,
        embedder,
        meter=account,
        secrets=project.secrets,
        replies=ReplyCache(store.redis, "plans"),
    )
    await embedder.close()


async def test_each_try_is_reserved_and_settled(calls, model):
    soon = {"Retry-After": "0"}
    model.script = [Refuse(429, headers=soon), Say(broken=True), Say("Ann", usage=False)]
    account = Account()
    assert await calls(account).complete(ASKED, None) == "Ann"
    assert (account.settled, account.lost) == ({0: (0, 0, False), 2: (7, 1, True)}, [1])
    assert {prompt for _, _, prompt, _ in account.reserved} == {11}  # the server may count more


async def test_after_a_refusal_no_call_begins(calls, model):
    account = Account(allowed=0)
    run = calls(account)
    asked = run.complete(ASKED, None), run.embed(["a"]), run.embed(["b"])
    errors = await asyncio.gather(*asked, return_exceptions=True)
    assert ({type(error) for error in errors}, account.refusals, model.calls) == (
        {RefusedError},
        1,
        0,
    )


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (Refuse(401, f"Bad key {KEY}"), r"\(Bad key \[secret\]\) Check that OPENAI_API_KEY"),
        (Refuse(400, "maximum context"), "passage_characters"),
        (Say("Cut", finish="length"), "reply_tokens"),
    ],
)
async def test_a_lasting_failure_is_explained_and_not_tried_again(calls, model, reply, said):
    model.script = [reply]
    with pytest.raises(UserError, match=said):
        await calls(Account()).complete(ASKED, None)
    assert model.calls == 1


async def test_a_later_run_gets_kept_replies_unless_it_asks_again(calls, model):
    model.script = ["No JSON", "{}"]
    first, second = calls(Account()), calls(Account())
    await first.complete(ASKED, None)
    await first.embed(["a"])
    assert [await second.complete(ASKED, None) for _ in range(2)] == ["No JSON", "{}"]
    assert await second.embed(["b", "a", "c"]) == [vector(text) for text in "bac"]
    assert model.embedded == [["a"], ["b", "c"]]


async def test_an_answer_with_no_vectors_is_a_mistake(calls, model):
    model.embedding_script = [{"data": "none"}]
    with pytest.raises(UserError, match="a vector for each text"):
        await calls(Account()).embed(["a"])


async def test_a_graph_comes_back_whole_but_not_once_its_base_is_gone(bases, store, folder, db):
    await bases.add("plans", "a.md", b"Cats purr.")
    content = random.Random(1).randbytes(2_500_000)
    built = folder.write("built/tables/big", content).parents[1]
    header = snapshots.Header(type="lightrag", embedding_model="e", dimensions=2, passages={"a"})
    await snapshots.save(store.redis, "plans", header, built)
    assert await snapshots.load(store.redis, "PLANS", folder.path / "copy") == header
    assert (folder.path / "copy/tables/big").read_bytes() == content
    assert {db.ttl(key) for key in db.keys("*knowledge*")} == {-1}
    await bases.remove("plans", "a.md")
    await snapshots.save(store.redis, "plans", header, built)
    assert db.keys("*knowledge*") == []


async def test_a_missing_library_is_named_before_anything_is_paid(bases, folder, model):
    entry = {"type": "graphrag", "embedding_model": "default", "python": sys.executable}
    folder.config(knowledge_bases={"plans": entry})
    await bases.add("plans", "a.md", b"Cats purr.")
    with pytest.raises(UserError, match=r"not installed\. Install graphrag"):
        await bases.index("plans", Account())
    assert model.calls == 0


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("lightrag", "needs an 'embedding_model'"),
        ({"type": "graphrag", "embedding_model": "default"}, "environment of its own"),
        ({"model": "default"}, "no use for 'model'"),
        ({"embedding_model": "locl"}, "Did you mean 'local'?"),
    ],
)
def test_an_entry_must_fit_its_type(folder, entry, said):
    folder.config(knowledge_bases={"plans": entry})
    [problem] = folder.project().check([])
    assert said in problem.message


def test_the_bases_import_nothing_heavy():
    code = "import sys, bot.knowledge.bases; print({'openai', 'tantivy'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
