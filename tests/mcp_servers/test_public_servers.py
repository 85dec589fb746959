"""The reference servers, over stdio. `.ci/run` installs them, and sets the two variables."""

import asyncio
import json
import os
import subprocess

import pytest

from bot.tools.tool import Dialog
from tests.cli.terminal import terminal
from tests.doubles.model import Say
from tests.mcp_servers.conftest import call
from tests.support import eventually

EVERYTHING, GIT = os.environ.get("MCP_EVERYTHING"), os.environ.get("MCP_GIT")
ELICIT = Say(calls=[("ops__trigger-elicitation-request", {})])

pytestmark = pytest.mark.skipif(not (EVERYTHING and GIT), reason="`.ci/run` installs the servers")


def everything(folder, **keys):
    folder.config(mcp_servers={"ops": {"command": EVERYTHING, "args": ["stdio"], **keys}})
    folder.space(tools=["ops.*"])


async def test_every_kind_of_result_arrives(folder, connect):
    everything(folder)
    server = connect()
    assert "Everything" in (await server.tools())[0].instructions
    [picture] = (await call(server, "get-tiny-image")).files
    assert (picture.content[:4], picture.is_for_models) == (b"\x89PNG", True)
    weather = await call(server, "get-structured-content", location="Chicago")
    assert "temperature" in json.loads(weather.text)
    link = (await call(server, "get-resource-links", count=1)).text.split(": ")[-2].split()[0]
    assert "Resource 1" in (await call(server, "read_resource", uri=link)).text
    assert "demo://" in (await call(server, "read_resource")).text
    blob = await call(server, "get-resource-reference", resourceType="Blob")
    assert "base64 blob" in blob.text


async def test_a_question_during_an_open_write_is_answered_in_chat(team, chat, model):
    everything(team.folder, timeout_seconds=5)
    model.script = [ELICIT]
    thread = await team.mention("Ask us")
    await chat.click(team.kim, await team.card(thread, "Approve"), "Approve")
    form = await chat.click(team.kim, await team.card(thread, "Decline"), "Write an answer")
    await chat.submit(form, {"String": "Kim Berg"})
    await team.ended(thread)
    assert "Name: Kim Berg" in model.requests[1].text


async def test_stop_closes_the_question_of_an_open_write(team, chat, model):
    everything(team.folder)
    model.script = [ELICIT]
    thread = await team.mention("Ask us")
    await chat.click(team.kim, await team.card(thread, "Approve"), "Approve")
    card = await team.card(thread, "Decline")
    await chat.click(team.kim, chat.thread(thread)[0], "Stop")
    await team.post(thread, "cancelled the elicitation")
    await eventually(lambda: not card.buttons)


async def test_the_terminal_asks_during_an_open_read(folder, model):
    everything(folder, read_only=["trigger-elicitation-request"])
    model.script = [ELICIT]
    async with terminal(folder, "run", "duo", "Ask us") as screen:
        await screen.answer("Your answer?", "d")
        await screen.expect("The meeting is complete")
    assert "User declined" in model.requests[1].text


async def test_a_question_that_may_be_another_call_s_is_shown_to_nobody(folder, connect):
    everything(folder)
    tools, asked = {tool.name: tool for tool in await connect().tools()}, []
    slow = asyncio.create_task(tools["ops.trigger-long-running-operation"].run({"duration": 60}))
    await asyncio.sleep(0)
    result = await tools["ops.trigger-elicitation-request"].run_asking({}, Dialog(asked.append, ()))
    slow.cancel()
    assert (asked, "could not be put to a person" in result.text) == ([], True)


async def test_git_is_read_at_once_and_written_after_approval(team, chat, model):
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=team.folder.path, text=True)

    git("init", "-q")
    git(
        "-c", "user.name=Kim", "-c", "user.email=k@x.test", "commit", "--allow-empty", "-m", "First"
    )
    team.folder.config(mcp_servers={"git": {"command": GIT, "trust_hints": True}})
    team.folder.space(tools=["git.*"])
    here = {"repo_path": str(team.folder.path)}
    branch = ("git__git_create_branch", here | {"branch_name": "fix"})
    model.script = [Say(calls=[("git__git_log", here)]), Say(calls=[branch])]
    thread = await team.mention("Make a branch")
    card = await team.card(thread, "Approve")
    assert ("First" in model.requests[1].text, "fix" in git("branch")) == (True, False)
    await chat.click(team.kim, card, "Approve")
    await team.ended(thread)
    assert "fix" in git("branch")
