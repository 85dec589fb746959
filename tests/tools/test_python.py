import json
import sys

import pytest

from bot.errors import UserError
from bot.tools.python import python_tool

PRELUDE = """
from __future__ import annotations
import asyncio, dataclasses, datetime, sys, threading
from typing import Annotated, Literal
from pydantic import BaseModel, Field, TypeAdapter
"""

ORDER = '''
@dataclasses.dataclass
class Item:
    count: int

class Buyer(BaseModel, strict=True):
    since: datetime.date

def act(item: Item, /, buyer: Buyer, *, schema: Literal["a", "b"] = "a",
        limit: Annotated[int, Field(gt=0, description="At most.")] = 1):
    """Place an order.

    Args:
        schema: Which form to use.
    """
    return [item, buyer.since.year, schema, limit]
'''


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])

    def load(code, reference="desk:act", timeout=30):
        (tmp_path / "desk.py").write_text(PRELUDE + code)
        return python_tool("shop", reference, tmp_path, True, timeout)

    yield load
    sys.modules.pop("desk", None)


def test_the_schema_comes_from_the_signature_and_docstring(load):
    tool = load(ORDER)
    assert (tool.name, tool.description, tool.write) == ("shop.act", "Place an order.", True)
    assert tool.schema["required"] == ["item", "buyer"]
    assert tool.schema["properties"]["limit"]["description"] == "At most."
    expected = {"enum": ["a", "b"], "default": "a", "description": "Which form to use."}
    assert expected.items() <= tool.schema["properties"]["schema"].items()


async def test_arguments_are_validated_and_converted(load):
    tool = load(ORDER)
    good = {"item": {"count": "2"}, "buyer": {"since": "2020-01-02"}}
    assert json.loads((await tool.run(good)).text) == [{"count": 2}, 2020, "a", 1]
    for name, value in {"schema": "c", "limit": 0, "extra": 1, "item": {}}.items():
        result = await tool.run({**good, name: value})
        assert result.code == "bad_arguments"
        assert name in result.text


@pytest.mark.parametrize("kind", ["def", "async def"])
@pytest.mark.parametrize(
    ("body", "code", "text"),
    [
        ("return '茶'", None, "茶"),
        ("return {'茶': None}", None, '{"茶":null}'),
        ("return b'\\xff'", None, "\\xff"),
        ("raise KeyError('tea')", "tool_error", "KeyError: 'tea'"),
        ("raise TimeoutError", "tool_error", "TimeoutError"),
        ("raise asyncio.CancelledError", "tool_error", "CancelledError"),
        ("next(iter([]))", "tool_error", "StopIteration"),
        ("sys.exit(3)", "tool_error", "SystemExit: 3"),
        ("TypeAdapter(int).validate_python(None)", "tool_error", "ValidationError"),
    ],
)
async def test_one_call_gives_one_result(load, kind, body, code, text):
    tool = load(f"calls = []\n{kind} act():\n calls.append(1)\n {body}")
    result = await tool.run({})
    assert result.code == code
    assert text in result.text
    assert sys.modules["desk"].calls == [1]


@pytest.mark.parametrize(
    "code", ["def act(): go.wait()", "async def act(): await asyncio.sleep(99)"]
)
async def test_a_timeout_leaves_the_outcome_unknown(load, code):
    result = await load(f"go = threading.Event()\n{code}", timeout=0.05).run({})
    sys.modules["desk"].go.set()
    assert (result.outcome, result.code) == ("unknown", "timeout")


async def test_a_sync_function_cannot_block_exit(load):
    assert (
        await load("def act(): return threading.current_thread().daemon").run({})
    ).text == "true"


@pytest.mark.parametrize(
    ("code", "reference", "fix"),
    [
        ("", "desk.act", "module:function"),
        ("", "nowhere.desk:act", "Create .*nowhere/desk.py"),
        ("def acts(): ...", "desk:act", "Did you mean 'acts'"),
        ("import nowhere", "desk:act", "raised ModuleNotFoundError"),
        ("sys.exit(1)", "desk:act", "raised SystemExit"),
        ("def (", "desk:act", "raised SyntaxError"),
        ("def act(a): ...", "desk:act", "`a: str`"),
        ("def act(*a: int): ...", "desk:act", "Name each parameter"),
        ("def act(): yield", "desk:act", "Return a list"),
        ("def act(a: Missing): ...", "desk:act", "Missing"),
        ("def act(a: threading.Event): ...", "desk:act", "JSON can carry"),
    ],
)
def test_a_mistake_shows_the_fix(load, code, reference, fix):
    with pytest.raises(UserError, match=fix):
        load(code, reference)


@pytest.mark.parametrize("file", ["bot.py", "adapters/erp.py", "bot/tools/erp.py"])
async def test_a_project_may_use_the_names_of_our_own_packages(folder, file):
    module = file.removesuffix(".py").replace("/", ".")
    folder.write(file, 'def stock() -> int:\n    """Counts."""\n    return 7\n')
    twice = 'def twice() -> int:\n    """Doubles."""\n    return 2 * stock()\n'
    folder.write("shop.py", f"from {module} import stock\n{twice}")
    functions = [f"{module}:stock", "shop:twice"]
    folder.config(python_tools={"own": {"functions": functions, "read_only": ["stock", "twice"]}})
    results = [await folder.cli("tools", "try", f"own.{name}", "{}") for name in ("stock", "twice")]
    assert [(each.out, each.err) for each in results] == [("7\n", ""), ("14\n", "")]
