"""The API with which a program convenes meetings. It is off unless it has a token."""

from aiohttp import web

from adapters.http.api.meetings import OPERATIONS
from adapters.http.api.openapi import Operation, document
from adapters.http.errors import require_token, with_json_errors
from bot.app import App
from bot.errors import UserError
from bot.project.settings import Settings


def check_settings(settings: Settings) -> None:
    """Raises `UserError` if the API has a token that it can't be used with."""
    if token := settings.greenroom_api_token:
        if not settings.greenroom_http_port:
            raise UserError("GREENROOM_API_TOKEN is set, so set GREENROOM_HTTP_PORT too.")
        if token == settings.greenroom_webhook_token:
            raise UserError("Give GREENROOM_API_TOKEN another value than GREENROOM_WEBHOOK_TOKEN.")


def routes(app: App) -> list[web.RouteDef]:
    """The API's routes, and the one that describes them."""
    if not (token := app.project.settings.greenroom_api_token):
        return []

    def route(operation: Operation) -> web.RouteDef:
        async def handle(request: web.Request) -> web.StreamResponse:
            require_token(request, token)
            return await operation.handler(app, request)

        return web.route(operation.method, operation.path, with_json_errors(app, handle))

    async def describe(_: web.Request) -> web.Response:
        return web.json_response(document(OPERATIONS))

    return [*map(route, OPERATIONS), web.get("/openapi.json", describe)]
