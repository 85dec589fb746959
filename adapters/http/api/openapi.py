"""The OpenAPI document, made from the models that the handlers read and write."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from aiohttp import web
from pydantic import TypeAdapter

import bot
from adapters.http.errors import Error
from bot.app import App

Json = dict[str, Any]

ID = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
LAST_EVENT = {"name": "Last-Event-ID", "in": "header", "schema": {"type": "string"}}


@dataclass(frozen=True)
class Operation:
    """A route. Its handler's name and docstring are its id and its summary."""

    method: str
    path: str
    handler: Callable[[App, web.Request], Awaitable[web.StreamResponse]]
    _: KW_ONLY
    takes: type | None = None
    gives: type | None  # None: server-sent events
    status: int = 200


def document(operations: Sequence[Operation]) -> Json:
    """An OpenAPI 3.1 document."""
    models = dict.fromkeys([Error, *(m for op in operations for m in (op.takes, op.gives) if m)])
    references, schemas = TypeAdapter.json_schemas(
        [(model, "validation", TypeAdapter(model)) for model in models],
        ref_template="#/components/schemas/{model}",
    )

    def content(model: type | None) -> Json:
        if not model:
            return {"content": {"text/event-stream": {"schema": {"type": "string"}}}}
        return {"content": {"application/json": {"schema": references[model, "validation"]}}}

    paths: dict[str, Json] = {}
    for each in operations:
        paths.setdefault(each.path, {})[each.method.lower()] = {
            "operationId": each.handler.__name__,
            "summary": each.handler.__doc__,
            "parameters": ([ID] if "{id}" in each.path else [])
            + ([] if each.gives else [LAST_EVENT]),
            **({"requestBody": {"required": True, **content(each.takes)}} if each.takes else {}),
            "responses": {
                str(each.status): {"description": "Success", **content(each.gives)},
                "default": {"description": "A refusal", **content(Error)},
            },
        }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Greenroom", "version": bot.__version__},
        "paths": paths,
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{"token": []}],
    }
