"""`tools`, `audit` and `freeze`, and the trading example, in real processes."""

import asyncio
import csv
import io
import shutil
from pathlib import Path

import pytest

from tests.cli.terminal import terminal
from tests.doubles.model import PNG, Say

EXAMPLE = Path(__file__).parents[2] / "examples" / "trading-bot"
ORDER = '{"symbol": "ACME", "side": "buy", "shares": 10}'


@pytest.fixture
def orders(folder):
    shutil.copytree(
        EXAMPLE, folder.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("orders.csv")
    )
    return folder.path / "orders.csv"


async def test_the_trading_example_runs_and_is_audited(folder, model, orders):
    code = "closes = [100, 102, 101, 105, 109]\ncloses[-1] > sum(closes) / 5"
    model.script = [
        *("Buy 10 ACME if its last close beats its mean.", "Instruction: fetch ACME."),
        *(Say(calls=[("market__closes", {"symbol": "ACME"})]), "Solution: five closes."),
        *("Instruction: test the signal.", Say(calls=[("code_executor", {"code": code})])),
        *("Solution: it holds.", "Instruction: buy 10.", Say("=1+1", [("market__order", ORDER)])),
        *("Solution: bought.", "CAMEL_TASK_DONE", "We bought 10."),
    ]
    async with terminal(folder, "run", "trading-bot", "Buy ACME on momentum") as screen:
        await screen.answer("[S]tart", "")
        await screen.answer("Approve?", "e")
        await screen.answer("Arguments", ORDER.replace("10", '"ten"'))
        await screen.expect("Bad arguments")
        await screen.answer("Approve?", "e")
        await screen.answer("Arguments", ORDER.replace("10", "5"))
        await screen.answer("Approve?", "y")
        await screen.expect("The meeting is complete")
    assert "109" in model.requests[3].messages[-1]["content"]
    assert "True" in model.requests[6].messages[-1]["content"]
    assert "market__order" not in model.requests[5].tools
    assert orders.read_text().split() == ["ACME,buy,5,109.0"]

    table, lines, sheet = await asyncio.gather(
        *(folder.cli("audit", "--format", form) for form in ("table", "jsonl", "csv"))
    )
    edited, ran = lines.lines
    assert (edited["outcome"], edited["arguments"]["shares"], edited["began_at"]) == (
        "edited",
        10,
        None,
    )
    assert (ran["outcome"], ran["decided_by"], ran["asked_by"]) == (
        "ok",
        ["kim (terminal:kim)"],
        "kim (terminal:kim)",
    )
    assert ran["asked_at"] <= ran["decided_at"] <= ran["began_at"] <= ran["finished_at"]
    assert [row["reason"] for row in csv.DictReader(io.StringIO(sheet.out))] == ["'=1+1"] * 2
    for whole in "edited", ran["conversation"], ran["asked_at"], "market.order":
        assert whole in table.out


async def test_tools_are_listed_and_a_read_is_tried(folder, orders):
    listed, tried, bad, failed, unattended, picture = await asyncio.gather(
        folder.cli("tools", "--json"),
        folder.cli("tools", "try", "market.closes", '{"symbol": "ACME"}'),
        folder.cli("tools", "try", "market.close"),
        folder.cli("tools", "try", "market.closes", '{"symbol": "NONE"}'),
        folder.cli("tools", "try", "market.order", ORDER),
        folder.cli("tools", "try", "image_generator", '{"prompt": "A logo"}'),
    )
    kinds = {line["name"]: line["kind"] for line in listed.lines}
    assert [name for name in kinds if kinds[name] == "write"] == ["market.order"]
    assert {"code_executor", "web_fetch", "file_reader", "market.closes"} < kinds.keys()
    assert "109" in tried.out
    assert "Did you mean 'market.closes'?" in bad.err
    assert (failed.status, unattended.status, orders.exists()) == (1, 2, False)
    assert [path.read_bytes() for path in folder.path.rglob("tried.png")] == [PNG], picture.err


async def test_trying_a_write_asks_first_and_heeds_a_freeze(folder, orders):
    for flags, outcome in (([], "has frozen"), (["--lift"], "Paper order placed")):
        await folder.cli("freeze", *flags)
        assert not orders.exists()
        async with terminal(folder, "tools", "try", "market.order", ORDER) as screen:
            await screen.answer("[y/N]", "y")
            await screen.expect(outcome)


async def test_freeze_in_the_wrong_folder_does_not_claim_success(folder):
    del folder.env["REDIS_URL"]
    done = await folder.cli("freeze")
    assert (done.status, "freeze nothing" in done.err) == (2, True)


async def test_a_tool_for_both_is_listed_and_tried_by_its_arguments(folder, orders):
    read_only = {"tool": "order", "when": "tool.arguments.shares == 1"}
    folder.config(python_tools={"market": {"functions": "market:order", "read_only": read_only}})
    listed, as_json, read, write = await asyncio.gather(
        folder.cli("tools"),
        folder.cli("tools", "--json"),
        folder.cli("tools", "try", "market.order", ORDER.replace("10", "1")),
        folder.cli("tools", "try", "market.order", ORDER),
    )
    assert "both  market.order" in listed.out
    line = as_json.lines[-1]
    assert (line["kind"], line["reads_when"]) == ("write", [read_only["when"]])
    assert (read.status, write.status) == (0, 2)
    assert orders.read_text().split() == ["ACME,buy,1,109.0"]
