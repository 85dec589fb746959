"""Logging in to a remote MCP server, once for every process and meeting. For the terminal."""

from mcp.client.oauth import OAuthError, PreRegistrationRequiredError, UserAuth

from bot.app.application import App
from bot.errors import UserError
from bot.text import suggest
from bot.tools.mcp.transports import Connector, cause_of


async def log_in(app: App, server: str) -> None:
    """Opens the browser, waits for the person, and stores the tokens in Redis."""
    auth = _authentication(app, server)
    is_service = app.project.config.mcp_servers[server].oauth.grant == "client_credentials"
    try:
        await (auth.refresh() if is_service else auth.authorize())
    except PreRegistrationRequiredError as error:
        raise UserError(
            f"{error.issuer} takes only clients that it knows. Register Greenroom there, and give "
            f"'client_id' and 'redirect_uri' under 'oauth' in the entry of '{server}'."
        ) from None
    except OAuthError as error:
        cause = app.project.secrets.hide_in_error(cause_of(error))
        raise UserError(f"Could not log in to '{server}': {cause}.") from None


async def log_out(app: App, server: str) -> None:
    """Deletes a server's tokens, and asks its issuer to revoke them."""
    try:
        await _authentication(app, server).delete_tokens()
    except OAuthError as error:
        raise UserError(f"Could not log out of '{server}': {cause_of(error)}.") from None


def _authentication(app: App, server: str) -> UserAuth:
    servers = app.project.config.mcp_servers
    if server not in servers:
        raise UserError(f"There is no MCP server '{server}'. {suggest(server, servers)}")
    connector = Connector(server, servers[server], app.project, app.store.redis)
    if not (auth := connector.authentication(may_open_browser=True)):
        raise UserError(f"'{server}' takes no login: it has no 'url', or its own 'Authorization'.")
    return auth
