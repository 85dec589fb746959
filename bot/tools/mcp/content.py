"""An MCP tool's result, as the text that agents read."""

import base64
import json
from contextlib import suppress
from typing import Any

import mcp_types as types


def result_text(result: types.CallToolResult) -> str:
    """Each block of content, and then the structured content unless they repeat it."""
    texts, structured = [_text(block) for block in result.content], result.structured_content
    if structured is not None and not _repeats(texts, structured):
        texts.append(json.dumps(structured, ensure_ascii=False))
    return "\n".join(texts)


def _text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text):
            return text
        case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.EmbeddedResource(resource=types.BlobResourceContents() as resource):
            with suppress(ValueError):
                if (resource.mime_type or "").startswith(("text/", "application/json")):
                    return base64.b64decode(resource.blob).decode()
            return f"[{resource.uri} left out: it is not text]"
        case types.ResourceLink(name=name, uri=uri, description=description):
            return f"Link to {name}: {uri} {description or ''}".strip()
    return f"[{block.type} left out]"


def _repeats(texts: list[str], structured: Any) -> bool:
    """Servers send both forms, and Python's SDK puts any value but an object under `result`."""
    values = [_parsed(text) for text in texts]
    forms = [*texts, *values, texts, values]
    return structured in values or any(structured == {"result": form} for form in forms if texts)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
