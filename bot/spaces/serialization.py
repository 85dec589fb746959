"""A template as the text of a file that a person can read and edit."""

import json
import re
from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

PROSE = ("description", "background", "system_prompt", "content")
LONG_BYTES = 120
NEEDS_ESCAPES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def text_of(template: dict[str, Any], suffix: str) -> str:
    """Write a template as JSON or as YAML, depending on the file's suffix."""
    if suffix.lower() == ".json":
        return json.dumps(template, ensure_ascii=False, indent=2) + "\n"
    writer, text = YAML(), StringIO()
    writer.indent(mapping=2, sequence=4, offset=2)
    writer.width = 10**9  # a folded line would break Chinese at its rare spaces
    writer.dump(_styled(template), text)
    return text.getvalue()


def _styled(value: Any, key: str = "") -> Any:
    match value:
        case dict():
            return {key: _styled(inner, key) for key, inner in value.items()}
        case list():
            return [_styled(inner) for inner in value]
        case str() if NEEDS_ESCAPES.search(value):
            return DoubleQuotedScalarString(value)
        case str() if "\n" in value or (key in PROSE and len(value.encode()) > LONG_BYTES):
            return LiteralScalarString(value)
    return value
