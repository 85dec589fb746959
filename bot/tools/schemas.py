"""A tool's schema as providers take it. Arguments are still checked against the real one."""

import json
from typing import Any

COMBINERS = ("allOf", "anyOf", "oneOf")
# OpenAI refuses each of these at a schema's top, and Anthropic the first three.
NOT_AT_THE_TOP = (*COMBINERS, "enum", "const", "not", "$ref")
DEEPEST = 5

Json = dict[str, Any]


def plain_object(schema: Json) -> tuple[Json, str]:
    """A schema that is an object at its top, and as JSON the conditions that this leaves out."""
    conditions = {key: schema[key] for key in NOT_AT_THE_TOP if key in schema}
    if not conditions:
        return schema, ""
    properties, required = _merged(schema, schema, DEEPEST)
    rest = {key: value for key, value in schema.items() if key not in conditions}
    plain = rest | {"type": "object", "properties": properties, "required": sorted(required)}
    return plain, json.dumps(conditions, ensure_ascii=False)


def _merged(part: Any, root: Json, depth: int) -> tuple[Json, set[str]]:
    """Every property of any branch, and the names that all branches require."""
    if not isinstance(part, dict) or not depth:
        return {}, set()
    properties, required = dict(part.get("properties") or {}), set(part.get("required") or ())
    groups = {key: part[key] for key in COMBINERS if isinstance(part.get(key), list) and part[key]}
    if isinstance(reference := part.get("$ref"), str):
        groups["allOf"] = [*groups.get("allOf", ()), _pointed_to(reference, root)]
    for key, branches in groups.items():
        merged = [_merged(branch, root, depth - 1) for branch in branches]
        required |= (set.union if key == "allOf" else set.intersection)(*(r for _, r in merged))
        for name in {name for branch, _ in merged for name in branch} - properties.keys():
            kinds = [branch[name] for branch, _ in merged if name in branch]
            kinds = [kind for number, kind in enumerate(kinds) if kind not in kinds[:number]]
            properties[name] = kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
    return dict(sorted(properties.items())), required


def _pointed_to(reference: str, root: Any) -> Any:
    for step in reference.split("/")[1:]:
        root = root.get(step) if isinstance(root, dict) else None
    return root if reference.startswith("#/") else None
