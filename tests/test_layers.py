"""What import-linter can't see: adapters get an `App` and a `Log`, and must not reach inside."""

import ast
from pathlib import Path

INSIDE = {"store", "redis", "driver", "models", "bases", "toolbox"}


def test_no_adapter_appends_to_a_log_or_uses_the_inside_of_the_app():
    found = []
    for file in (Path(__file__).parents[1] / "adapters").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Attribute):
                owner = ast.unparse(node.value).rpartition(".")[2].lstrip("_")
                if (owner, node.attr) == ("log", "submit") or (
                    owner == "app" and node.attr in INSIDE
                ):
                    found.append(f"{file.name}:{node.lineno}")
    assert found == []
