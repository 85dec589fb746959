"""How a request is refused: with a status, and `{"error": "..."}`."""

import hmac

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ValidationError

from bot.app import App, StorageError, diagnosis
from bot.errors import ForbiddenError, NotFoundError, RefusedError, UserError


class Error(BaseModel):
    """Why a request was refused."""

    error: str


class UnauthorizedError(UserError):
    """The token is missing or wrong."""


STATUSES = {UnauthorizedError: 401, ForbiddenError: 403, NotFoundError: 404, RefusedError: 409}


def require_token(request: web.Request, token: str) -> None:
    """Raises `UnauthorizedError` unless the request has this bearer token."""
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    matches = hmac.compare_digest(given.encode(errors="replace"), token.encode())
    if not (scheme.lower() == "bearer" and matches):
        raise UnauthorizedError(
            "The token is missing or wrong. Send it as 'Authorization: Bearer TOKEN'."
        )


def with_json_errors(app: App, handler: Handler) -> Handler:
    """The handler, with its errors turned into answers."""

    async def handle(request: web.Request) -> web.StreamResponse:
        try:
            return await handler(request)
        except ValidationError as invalid:
            first = invalid.errors()[0]
            status, why = 400, f"{'.'.join(map(str, first['loc'])) or 'The body'}: {first['msg']}."
        except web.HTTPRequestEntityTooLarge:
            status, why = 413, f"The body is larger than {request.client_max_size:,} bytes."
        except UserError as error:
            status = next((n for kind, n in STATUSES.items() if isinstance(error, kind)), 400)
            why = str(error)
        except StorageError as error:
            status, why = 503, f"{diagnosis(error).cause} Send the request again."
        body = Error(error=app.project.public_error(why)).model_dump()
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        return web.json_response(body, status=status, headers=headers)

    return handle
