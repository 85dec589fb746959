import json
from hashlib import sha256

import pytest

from bot.errors import UserError
from bot.knowledge import stored
from bot.knowledge.bases import is_outdated, names
from tests.tools.samples import pdf

HANDBOOK = """\
# Leave
Everyone has 28 days of paid leave.

# Refunds
A refund over 500 euros needs a manager.

# Travel
Take the train when the trip to Zürich is under four hours.
""".encode()
CHINESE = (
    "# 休假\n每位员工每年有二十天带薪年假。\n\n# 报销\n差旅费用须在三十天内报销，含税。".encode()
)


async def cited(bases, query, name="handbook"):
    return [passage.citation for passage in await bases.search(name, query, None, None)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Who approves refunds?", ["[handbook.md §2]"]),
        ("MANAGERS, ５００ euros and trains", ["[handbook.md §2]", "[handbook.md §3]"]),
        ("zurich", ["[handbook.md §3]"]),
        ("年假有几天？", ["[手册.md §1]"]),
        ("税", ["[手册.md §2]"]),
        ('terms:* AND NOT "train (\ud800', ["[handbook.md §3]"]),
        ("is the", []),
        ("When would anyone do that?", []),
        ("", []),
    ],
)
async def test_a_search_finds_the_best_passages_first(bases, query, expected):
    await bases.add("handbook", "handbook.md", HANDBOOK)
    await bases.add("handbook", "手册.md", CHINESE)
    assert await cited(bases, query) == expected


async def test_a_replica_notices_each_change(bases, replica, folder, store, db):
    other = replica()
    assert await bases.add("Handbook", "a.md", b"Cats purr.") == "added"
    assert await cited(other, "cats") == ["[a.md §1]"]
    assert await bases.add("HANDBOOK", "a.md", b"Dogs bark.") == "updated"
    await bases.add("handbook", "b.md", b"Cats nap.")
    assert await cited(other, "cats") == ["[b.md §1]"]
    assert await names(folder.project(), store.redis) == ["Handbook"]
    await bases.remove("handbook", "B.md")
    assert await cited(other, "cats") == []
    await bases.remove("handbook", "a.md")
    with pytest.raises(UserError, match="'handbook' has no documents"):
        await cited(other, "dogs")
    assert db.keys("*knowledge*") == []


async def test_an_unchanged_file_changes_nothing_unless_it_is_to_be_cut_anew(bases, folder, db):
    await bases.add("handbook", "a.md", b"Cats purr. " * 50)
    before = db.hgetall(stored.BASES)
    assert await bases.add("handbook", "a.md", b"Cats purr. " * 50) == "unchanged"
    assert db.hgetall(stored.BASES) == before
    folder.config(knowledge_bases={"HandBook": {"passage_characters": 200, "passages": 2}})
    assert await bases.add("handbook", "a.md", b"Cats purr. " * 50) == "updated"
    assert [document.passages for document in await bases.documents("handbook")] == [3]
    assert len(await cited(bases, "cats")) == 2


async def test_bases_are_apart(bases):
    await bases.add("handbook", "a.md", b"Cats purr.")
    await bases.add("payroll", "a.md", b"Salaries rise.")
    assert await cited(bases, "salaries") == []


@pytest.mark.parametrize(
    ("content", "why"),
    [(b" \n", "no text"), (b"\0\1", "binary"), (b"x" * 20_000_001, "over 20 MB")],
    ids=["empty", "binary", "large"],
)
async def test_a_bad_file_does_not_replace_a_good_one(bases, content, why):
    await bases.add("handbook", "a.md", b"Cats purr.")
    with pytest.raises(UserError, match=why):
        await bases.add("handbook", "a.md", content)
    assert await cited(bases, "cats") == ["[a.md §1]"]


async def test_a_name_cannot_break_a_citation(bases):
    await bases.add("handbook", "a §9] [b\n［c］\u202e.md", b"Cats purr.")
    assert await cited(bases, "cats") == ["[a _9) (b (c).md §1]"]


async def test_a_secret_in_a_document_is_not_stored(bases, folder):
    await bases.add("handbook", "a.md", f"The key: {folder.env['OPENAI_API_KEY']}".encode())
    [passage] = await bases.search("handbook", "key", None, None)
    assert passage.text == "The key: [secret]"


async def test_a_newer_format_is_refused(bases, db):
    db.hset(stored.BASES, "handbook", json.dumps({"v": 99, "title": "handbook"}))
    with pytest.raises(UserError, match="Upgrade Greenroom"):
        await cited(bases, "cats")


async def test_an_earlier_release_s_pdf_is_searched_and_gains_from_being_added_again(bases, store):
    for name, content in {"a.pdf": pdf("Cats purr."), "b.md": b"Dogs bark."}.items():
        text = stored.Text(document=name, passages=("Catspurr. Dogs bark.",))
        await stored.put(store.redis, "handbook", f"{sha256(content).hexdigest()}/1000", text)
    assert [*map(is_outdated, await bases.documents("handbook"))] == [True, False]
    assert await cited(bases, "catspurr") == ["[a.pdf §1]", "[b.md §1]"]
    assert await bases.add("handbook", "a.pdf", pdf("Cats purr.")) == "updated"
    assert await bases.add("handbook", "b.md", b"Dogs bark.") == "unchanged"
    assert not any(map(is_outdated, await bases.documents("handbook")))
    assert await cited(bases, "cats") == ["[a.pdf §1]"]
