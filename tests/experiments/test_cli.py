import asyncio
import csv
import signal
from collections import Counter

import pytest

from tests.doubles.model import Refuse
from tests.support import eventually, finish

GRID = ("duo", "Which price?", "--vary", "tier=a,b", "--vary", "seats=5,50,500", "--repeats", "2")


@pytest.fixture(autouse=True)
def space(proposed):
    pass


def runs(finished):
    return [line for line in finished.lines if line["type"] == "run"]


@pytest.mark.parametrize("again", [("experiments", "resume"), ("experiment", *GRID, "--jobs", "2")])
async def test_killed_halfway_it_finishes_with_each_run_counted_once(folder, model, db, again):
    model.script = [f"Turn {n}." for n in range(13)]
    model.hold(), model.hold()
    process = await folder.start("experiment", *GRID, "--jobs", "2")
    await eventually(lambda: len(model.requests) == 15)
    process.kill()
    await process.wait()

    done = await folder.cli(*again, "--json")
    assert done.status == 0
    assert Counter((*run["variables"].values(), run["reason"]) for run in runs(done)) == {
        (tier, seats, "completed"): 2 for tier in "ab" for seats in (5, 50, 500)
    }
    assert len({run["conversation"] for run in runs(done)}) == len(db.keys("*:log:*")) == 12
    assert len(model.requests) == 24 + 2  # only the two calls that were cut off are made again
    assert sum(run["tokens"] for run in runs(done)) == model.billed
    effects = [(x["factor"], x["value"]) for x in done.lines if x["type"] == "effect"]
    assert effects == [("tier", "b"), ("seats", 50), ("seats", 500)]
    assert (done.ending["status"], done.ending["done"]) == ("finished", 12)


async def test_its_files_and_lines_hold_no_private_value_and_no_formula(folder, model):
    vary = ("--vary", "Ada.budget=70011007,70022007", "--vary", "tier==1+1", "--set", "seats=-5")
    files = ("--csv", "r.csv", "--chart", "c.svg", "--report", "r.html")
    done = await folder.cli("experiment", "duo", "Price?", *vary, *files)
    shown = await folder.cli("experiments", "show", "--json")
    written = [(folder.path / name).read_text() for name in files[1::2]]
    assert done.err.startswith("2 runs (2 combinations × 1 repeat), 2 at a time. It can spend at")
    assert "Ada.budget=#2, tier==1+1" in done.out
    assert "within the noise" in done.out
    rows = list(csv.DictReader(written[0].splitlines()))
    assert [(row["varied.tier"], row["final.seats"]) for row in rows] == [("'=1+1", "-5")] * 2

    conversation = runs(shown)[1]["conversation"]
    opened = await asyncio.gather(*(folder.cli(verb, conversation) for verb in ("show", "export")))
    assert all("from Bob" in each.out for each in opened)
    for text in (done.out, done.err, shown.out, *(each.out for each in opened), *written):
        assert "70022007" not in text
    assert "Ada.budget=70022007" in (await folder.cli("experiments", "show", "--reveal")).out


async def test_effects_are_shown_without_private_values(folder):
    vary = ("--vary", "Ada.budget=70011007,70022007", "--vary", "tier=a,b")
    done = await folder.cli("experiment", "duo", "Price?", *vary, "--report", "r.html")
    page = (folder.path / "r.html").read_text()
    assert "#1 → #2" in done.out
    assert "#1 → #2" in page
    lines = await folder.cli("experiments", "show", "--json")
    assert "70022007" not in done.out + page + lines.out
    revealed = await folder.cli("experiments", "show", "--reveal")
    assert "70011007 → 70022007" in revealed.out


async def test_above_fifty_runs_it_asks_first(folder, model):
    model.reply = lambda _: Refuse(401)
    many = ("experiment", "duo", "Price?", "--repeats", "51", "--json")
    refused = await folder.cli(*many)
    assert (refused.status, refused.out, model.requests) == (2, "", [])
    assert "--yes" in refused.err

    answering = await folder.start(*many, stdin=asyncio.subprocess.PIPE)
    answering.stdin.write(b"y\n")
    for done in (await finish(answering), await folder.cli(*many, "--yes")):
        assert (done.status, runs(done)[0]["reason"]) == (1, "failed")
        assert done.ending["detail"].startswith("5 runs in a row failed.")


async def test_ctrl_c_stops_it_and_so_does_another_terminal(folder, model):
    model.hold(), model.hold()
    process = await folder.start("experiment", "duo", "Price?")
    await eventually(lambda: model.requests)
    process.send_signal(signal.SIGINT)
    stopped = await finish(process)
    assert stopped.status == 130
    assert "greenroom experiments resume" in stopped.err

    process = await folder.start("experiments", "resume")
    await eventually(lambda: len(model.requests) == 2)
    assert (await folder.cli("experiments", "stop")).status == 0
    assert "No result yet for 1 of 1 run. kim stopped it." in (await finish(process)).out
    assert [line["status"] for line in (await folder.cli("experiments", "--json")).lines] == [
        "stopped"
    ]
