"""`code_executor` with the bubblewrap recipe of `examples/documents`."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from bot.app.tools import ToolTrial
from bot.meeting.values import Person
from tests.chat.conftest import chat, team  # noqa: F401
from tests.chat.test_task_cards import task_card
from tests.doubles.model import Say
from tests.support import KEY
from tests.test_docs import ROOT

EXAMPLE = ROOT / "examples" / "documents"
RECIPE = YAML(typ="safe").load(EXAMPLE / "greenroom.yaml")["code_executor"]
CHART = """
import pandas
sales = pandas.read_csv("sales.csv", index_col="month")
sales.plot().figure.savefig("chart.png")
open("total.txt", "w").write(str(sales.tea.sum()))
print("Tea:", sales.tea.sum())
"""

IS_INSTALLED = shutil.which("bwrap") and Path("/usr/lib/python3/dist-packages/pandas").exists()
needs_bubblewrap = pytest.mark.skipif(
    not (IS_INSTALLED or os.environ.get("REQUIRE_PROGRAMS")),
    reason="install bubblewrap, python3-pandas and python3-matplotlib",
)


@pytest.fixture
def run(folder, app):
    async def run(code, **settings):
        folder.config(code_executor=RECIPE | settings)
        trial = ToolTrial(app, Person("terminal:kim", "kim"), print)
        [tool] = await trial.tools_of("code_executor")
        return await tool.run({"code": code})

    return run


def test_the_manual_has_the_tested_recipe():
    recipe = (EXAMPLE / "greenroom.yaml").read_text().partition("\n")[2]
    assert recipe in (ROOT / "docs" / "sandbox.md").read_text()


@needs_bubblewrap
async def test_a_task_card_charts_an_attached_csv_with_pandas(team, chat, model):  # noqa: F811
    team.folder.config(code_executor=RECIPE)
    sales = {"sales.csv": (EXAMPLE / "sales.csv").read_bytes()}
    thread, card = await task_card(team, model, files=sales)
    model.script = [
        "Instruction: Chart the sales.\nInput: None",
        Say(calls=[("code_executor", {"code": CHART})]),
        "Solution: The chart is saved. Next request.",
        "CAMEL_TASK_DONE",
    ]
    await chat.click(team.kim, card, "Start")
    posted = await team.post(thread, "From code")
    assert posted.files["chart.png"].startswith(b"\x89PNG")
    assert await team.file(thread, "total.txt") == "3315"
    assert "Tea: 3315" in model.requests[-1].text


@needs_bubblewrap
async def test_the_recipe_has_no_network_files_or_secrets(run, folder, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    port = int(model.url.split(":")[2].partition("/")[0])
    result = await run(f"""
import os, socket
print(socket.socket().connect_ex(("127.0.0.1", {port})) != 0, socket.if_nameindex())
print([*filter(os.path.exists, ({str(folder.path)!r}, "/root", "/home", "/proc", "/etc/passwd"))])
print(any("KEY" in name for name in os.environ), *(os.access(p, os.W_OK) for p in ("/usr", "/")))
""")
    assert result.text == "True [(1, 'lo')]\n[]\nFalse False False"


@needs_bubblewrap
async def test_the_last_value_is_shown_as_in_monty(run):
    assert (await run("茶 = 6; (茶 *\n 7)  # the answer")).text == "42"
    assert (await run("print('once')")).text == "once"
    assert "SyntaxError" in (await run("6 *")).text


@needs_bubblewrap
async def test_each_limit_is_named_and_a_failed_run_keeps_no_file(run):
    slow = await run("print('Begun')\nwhile True: pass", timeout_seconds=2)
    assert (slow.code, slow.text) == ("timeout", "Do less work: the limit is 2 seconds.\nBegun")
    large = await run("open('a.txt', 'w').write('a')\nbytearray(10**9)", memory_megabytes=200)
    assert (large.code, large.files, "MemoryError" in large.text) == ("tool_error", (), True)
    long = await run("print('a' * 10**6 + 'z')")
    assert (len(long.text) < 21_000, long.text[-1]) == (True, "z")
    many = await run("""
import os
os.symlink("/usr/bin/python3", "link")
open("big.bin", "wb").write(bytes(11 * 10**6))
for n in range(6): open(f"part {n}.bin", "wb").write(b"\\0")
""")
    assert [file.name for file in many.files] == [f"part_{n}.bin" for n in range(5)]
    assert "big.bin is not kept. It is over 10 MB" in many.text
    assert "part_5.bin is not kept" in many.text


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ([sys.executable, "-"], "it can see the project's own files"),
        (["no-such-sandbox"], "'no-such-sandbox' can't be started"),
        (["sh", "-c", "echo No namespaces >&2"], "No namespaces"),
    ],
)
async def test_without_a_working_sandbox_no_code_runs(run, folder, command, cause):
    result = await run(f"open({str(folder.path / 'ran')!r}, 'w')", command=command)
    assert (result.code, cause in result.text) == ("unreachable", True)
    assert not (folder.path / "ran").exists()
