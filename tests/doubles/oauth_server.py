"""A real MCP server on loopback, behind the SDK's own OAuth server, which lets everyone log in.

A refresh token works once. The file `expire` ends every access token, and `revoke` every token.
Each grant adds a line to `grants`. The SDK's server lacks client credentials, so they are added
here as RFC 6749, section 4.4, has them.
"""

import base64
import secrets
import sys
import time
from pathlib import Path
from urllib.parse import parse_qsl

import uvicorn
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    RefreshToken,
    construct_redirect_uri,
)
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions
from mcp.server.mcpserver import Context, MCPServer
from mcp.shared.auth import OAuthToken
from starlette.responses import JSONResponse

PORT = int(sys.argv[1])
URL = f"http://127.0.0.1:{PORT}"
SERVICE = "service:service-secret-0123"
clients, codes, access, refresh = {}, {}, {}, {}


def issue(grant, client):
    with Path("grants").open("a") as grants:
        print(grant, file=grants)
    token, renewal = (f"token-{secrets.token_hex(8)}" for _ in range(2))
    access[token] = AccessToken(token=token, client_id=client, scopes=[], resource=f"{URL}/mcp")
    refresh[renewal] = RefreshToken(token=renewal, client_id=client, scopes=[])
    return OAuthToken(access_token=token, refresh_token=renewal, expires_in=3600)


class Provider:
    async def get_client(self, client_id):
        return clients.get(client_id)

    async def register_client(self, client):
        clients[client.client_id] = client

    async def authorize(self, client, params):
        code = secrets.token_hex(8)
        given = params.model_dump(exclude={"state", "scopes"})
        codes[code] = AuthorizationCode(
            code=code, scopes=[], expires_at=time.time() + 60, client_id=client.client_id, **given
        )
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, code):
        return codes.pop(code, None)

    async def exchange_authorization_code(self, client, code):
        return issue("authorization_code", client.client_id)

    async def load_refresh_token(self, client, token):
        return refresh.pop(token, None)

    async def exchange_refresh_token(self, client, token, scopes):
        return issue("refresh_token", client.client_id)

    async def load_access_token(self, token):
        for name, ended in (("expire", [access]), ("revoke", [access, refresh])):
            if Path(name).exists():  # noqa: ASYNC240
                Path(name).unlink()  # noqa: ASYNC240
                for tokens in ended:
                    tokens.clear()
        return access.get(token)


server = MCPServer(
    "ops",
    log_level="ERROR",
    auth_server_provider=Provider(),
    auth=AuthSettings(
        issuer_url=URL,
        resource_server_url=f"{URL}/mcp",
        client_registration_options=ClientRegistrationOptions(enabled=True),
    ),
)


@server.tool()
def whoami(ctx: Context) -> str:
    """Says which token it was given."""
    with Path("writes.jsonl").open("a") as writes:
        writes.write("{}\n")
    return ctx.headers["authorization"]


async def app(scope, receive, send, inner=server.streamable_http_app()):  # noqa: B008
    if scope.get("path") != "/token":
        return await inner(scope, receive, send)
    unread = [await receive()]
    while unread[-1].get("more_body"):
        unread.append(await receive())
    form = dict(parse_qsl(b"".join(each["body"] for each in unread).decode()))

    async def replay():
        return unread.pop(0) if unread else await receive()

    if form["grant_type"] != "client_credentials":
        return await inner(scope, replay, send)
    basic = base64.b64decode(dict(scope["headers"]).get(b"authorization", b"")[6:]).decode()
    if SERVICE not in (basic, f"{form.get('client_id')}:{form.get('client_secret')}"):
        return await JSONResponse({"error": "invalid_client"}, 401)(scope, receive, send)
    token = issue("client_credentials", "service").model_dump(exclude={"refresh_token", "scope"})
    await JSONResponse(token)(scope, receive, send)


uvicorn.run(app, host="127.0.0.1", port=PORT, log_level="error", interface="asgi3")
