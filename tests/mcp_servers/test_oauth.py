"""Logging in to a remote server, whose OAuth is the SDK's own."""

import asyncio
import sys

import httpx2
import pytest

from bot.errors import UserError
from tests.mcp_servers.conftest import call
from tests.support import OPS, finish


@pytest.fixture
async def url(folder):
    folder.env["BROWSER"] = "true"
    url = await folder.remote_ops(script=OPS.with_name("oauth_server.py"))
    folder.config(mcp_servers={"ops": {"url": url, "read_only": ["whoami"]}})
    return url


async def log_in(folder):
    process = await folder.start("tools", "login", "ops")
    address = (await process.stderr.readline()).decode().split()[-1]
    async with httpx2.AsyncClient(follow_redirects=True, trust_env=False) as browser:
        assert "close this tab" in (await browser.get(address)).text
    assert "Logged in to 'ops'" in (await finish(process)).out


def grants(folder):
    return (folder.path / "grants").read_text().split()


async def test_one_login_serves_every_replica_and_no_token_is_shown(folder, url, connect, db):
    with pytest.raises(UserError, match="run 'greenroom tools login ops'"):
        await connect().tools()
    await log_in(folder)
    replicas = [connect() for _ in range(3)]
    for replica in replicas:
        assert (await call(replica, "whoami")).text == "Bearer [secret]"

    folder.write("expire", "")
    results = await asyncio.gather(*(call(replica, "whoami") for replica in replicas))
    assert {result.text for result in results} == {"Bearer [secret]"}
    assert (grants(folder), len(folder.writes)) == (["authorization_code", "refresh_token"], 6)

    folder.space()
    await folder.cli("run", "duo", "A topic")
    await folder.cli("backup", "all.jsonl")
    assert "token-" not in (folder.path / "all.jsonl").read_text()
    await folder.cli("tools", "logout", "ops")
    assert not any("token-" in db.get(key) for key in db.keys("*:oauth:*"))


async def test_a_call_after_the_login_has_ended_is_known_not_to_have_run(folder, url, connect):
    await log_in(folder)
    [tool] = await connect().tools()
    folder.write("revoke", "")
    for _ in range(2):
        result = await tool.run({})
        assert (result.outcome, result.code, folder.writes) == ("error", "not_allowed", [])
        assert "greenroom tools login ops" in result.text


async def test_client_credentials_need_no_login(folder, url, connect):
    oauth = {"grant": "client_credentials", "client_id": "service", "client_secret": "${OPS_PASS}"}
    folder.env["OPS_PASS"] = "a-wrong-secret"
    with pytest.raises(UserError, match=r"no token could be had.*invalid_client"):
        await connect(url=url, oauth=oauth | {"scopes": ["old"]}).tools()
    folder.env["OPS_PASS"] = "service-secret-0123"
    for _ in range(2):
        assert (await call(connect(url=url, oauth=oauth), "whoami")).text == "Bearer [secret]"
    folder.write("expire", "")
    assert (await call(connect(), "whoami")).outcome == "ok"
    assert grants(folder) == ["client_credentials"] * 2
    assert folder.project().secrets.hide("service-secret-0123") == "[secret]"


async def test_a_process_takes_no_login(folder):
    folder.config(mcp_servers={"ops": {"command": sys.executable}})
    refused = await folder.cli("tools", "login", "ops")
    assert (refused.status, "takes no login" in refused.err) == (2, True)
