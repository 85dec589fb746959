"""MCP servers as teams have them: pasted configs, and remote ones."""

import asyncio
import json
import sys

import pytest

from bot.errors import UserError
from bot.meeting.values import HERE
from bot.tools.mcp import source as mcp
from tests.mcp_servers.conftest import call
from tests.support import OPS, eventually


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        ('approvals:\n  quorum: 1\n  "mcpServers": {\n    "a": {"command": "a"}\n  }\n', "indent"),
        ('admins: []\n{\n  "mcpServers": {"a": {"command": "a"}}\n}\n', "outer braces"),
        ('// mine\n{\n  "mcpServers": {"a": {"command": "a"}}\n}\n', "comment with #"),
    ],
)
def test_a_paste_in_the_wrong_form_is_told_its_cause(folder, pasted, cause):
    folder.write("greenroom.yaml", pasted)
    [problem] = folder.project().check([])
    assert cause in problem.message


async def test_a_config_pasted_from_another_client_works(folder, connect):
    folder.env |= {"SCRIPT": str(OPS), "MY_TOKEN": "ops-0123456789"}
    folder.write("work/notes.txt", "")
    ops = {"type": "stdio", "command": sys.executable, "args": ["${SCRIPT}"]}
    ops |= {"cwd": "${workspaceFolder}/work", "env": {"OPS_TOKEN": "${env:MY_TOKEN}"}}
    servers = {"ops": ops | {"autoApprove": ["roll_back"]}, "old": ops | {"disabled": True}}
    pasted = json.dumps({"mcpServers": servers}, indent=2)
    folder.write("greenroom.yaml", pasted)
    project, server = folder.project(), connect()

    [warning] = project.check([])
    assert "'autoApprove' approves nothing" in warning.message
    assert "autoApprove" in pasted.splitlines()[warning.line - 1]
    assert all(tool.write for tool in await server.tools())
    assert project.secrets.hide(f"{(await call(server, 'whoami')).text} {OPS}") == f"[secret] {OPS}"
    await call(server, "roll_back", service="api")
    assert (folder.path / "work/writes.jsonl").exists()
    assert not project.config.mcp_servers["old"].allowed_in(HERE)


async def test_a_variable_for_the_servers_own_shell_is_left_to_it(connect):
    script = f'NAME={OPS}; exec "${{PYTHON}}" "${{NAME}}"'
    server = connect(command="sh", args=["-c", script], env={"PYTHON": sys.executable})
    assert (await call(server, "echo", text="Up.")).text == "Up."


async def test_an_sse_server_works_whether_or_not_its_type_is_given(folder, connect):
    url = await folder.remote_ops("sse")
    for keys in ({"type": "sse"}, {}):
        assert (await call(connect(url=url, **keys), "echo", text="Up.")).text == "Up."


@pytest.mark.parametrize("path", ["mcp", "sse"])
async def test_a_write_with_expired_credentials_is_known_not_to_have_run(folder, connect, path):
    server = connect(url=await folder.remote_ops(path), timeout_seconds=10)
    folder.write("expired", "")
    result = await call(server, "roll_back", service="api")
    assert (result.outcome, result.code, folder.writes) == ("error", "not_allowed", [])
    assert "refused the credentials (HTTP 401)" in result.text


async def test_a_silent_server_costs_one_timeout_and_is_tried_again(folder, connect, monkeypatch):
    monkeypatch.setattr(mcp, "RETRY_SECONDS", 0.1)
    server = connect(url=await folder.remote_ops(), timeout_seconds=2)
    folder.write("hung", "")
    meetings = [asyncio.create_task(server.tools()) for _ in range(4)]
    await asyncio.wait(meetings, return_when=asyncio.FIRST_COMPLETED)
    await asyncio.sleep(0)
    assert all("no answer came in 2 s" in str(each.exception()) for each in meetings)
    with pytest.raises(UserError, match="tried again"):
        server.tools().send(None)  # it fails before its first wait

    async def is_back():
        [tools] = await asyncio.gather(server.tools(), return_exceptions=True)
        return isinstance(tools, list)

    (folder.path / "hung").unlink()
    await eventually(is_back)


async def test_an_env_file_is_read_and_its_secrets_are_masked(folder, connect):
    folder.write("ops.env", "\ufeffOPS_TOKEN=ops-0123456789\r\n")
    server = connect(command=sys.executable, args=[str(OPS)], envFile="${workspaceFolder}/ops.env")
    assert (await call(server, "whoami")).text == "[secret]"
