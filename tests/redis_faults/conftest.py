import asyncio
import json
import os
import shutil

import pytest
from ruamel.yaml import YAML

from tests.chat.conftest import chat, team  # noqa: F401
from tests.data.parts import ORDER, open_shop
from tests.operation.conftest import own_redis  # noqa: F401
from tests.test_docs import ROOT
from tests.worker.conftest import convene, meet  # noqa: F401

RULES = ROOT / "docs" / "alert-rules.yml"


@pytest.fixture
def asked(team, model):  # noqa: F811
    """Starts a meeting, and returns its thread and the card of its write."""

    async def asked():
        open_shop(team.folder)
        model.script = [ORDER]
        await team.serve()
        thread = await team.mention("Paper?")
        return thread, await team.card(thread, "Approve")

    return asked


@pytest.fixture
def only_alert(folder):
    """Has `promtool` check that this documented alert, and no other, fires on these metrics."""

    async def check(name, metrics):
        if not (shutil.which("promtool") or os.environ.get("REQUIRE_PROGRAMS")):
            pytest.skip("no promtool")
        samples = (line.rsplit(" ", 1) for line in metrics.splitlines() if not line.startswith("#"))
        series = [{"series": series, "values": f"{value}+0x10"} for series, value in samples]
        assert name in (rule["alert"] for rule in YAML().load(RULES)["groups"][0]["rules"])
        firing = {
            "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
            "eval_time": "6m",
            "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1}],
        }
        test = {"interval": "1m", "input_series": series, "promql_expr_test": [firing]}
        folder.write("rules-test.yml", json.dumps({"rule_files": [str(RULES)], "tests": [test]}))
        ran = await folder.cli("test", "rules", "rules-test.yml", command=["promtool"])
        assert ran.status == 0, ran.out + ran.err

    return check


async def click_until(chat, person, card, label):  # noqa: F811
    """As a person would, who is told to try again."""
    for _ in range(60):
        if label not in card.buttons:
            return
        await chat.click(person, card, label, stale=True)
        await asyncio.sleep(0.5)
    raise AssertionError(f"{label} is still there")
