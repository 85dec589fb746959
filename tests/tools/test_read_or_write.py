"""One tool that reads or writes by its arguments."""

import json

import pytest

from bot.tools.tool import Tool, parse_call
from tests.support import Folder

IS_GET = "tool.arguments.verb == 'get'"


def is_write(conditions, arguments):
    schema = {"type": "object", "properties": {"verb": {}, "force": {}}}
    tool = Tool("k.ctl", "", schema, True, None).reading_when(tuple(conditions))
    call, fault = parse_call([tool], "k__ctl", arguments, "")
    assert (fault, bool(call.schema)) == (None, call.write)
    return call.write


@pytest.mark.parametrize(
    ("conditions", "arguments"),
    [
        ([IS_GET], {"verb": "get"}),
        (["tool.arguments.force", IS_GET], {"verb": "get"}),
        (["!has(tool.arguments.force)"], {"verb": "scale"}),
        (["tool.name == 'k.ctl' && tool.arguments.force < 1"], {"force": 0}),
    ],
)
def test_a_call_that_meets_a_condition_is_a_read(conditions, arguments):
    assert not is_write(conditions, json.dumps(arguments))


@pytest.mark.parametrize(
    ("when", "arguments"),
    [
        (IS_GET, '{"verb": "delete"}'),
        (IS_GET, '{"verb": "get", "verb": "delete"}'),
        (IS_GET, '{"verb": ["get"]}'),
        ("tool.arguments.verb != 'delete'", "{}"),
        ("tool.arguments.verb[0] != 'delete'", '{"verb": []}'),
        ("tool.arguments.verb", '{"verb": "true"}'),
        ("tool.arguments.verb", '{"verb": 1}'),
        ("tool.arguments.verb.matches('(')", '{"verb": "get"}'),
        ("tool.arguments.force > 1", '{"force": 1' + "0" * 400 + "}"),
        ("!has(tool.arguments.force)", '{"force": null}'),
        ("!has(tool.arguments.forse)", '{"force": true}'),
        ("verb == 'get'", '{"verb": "get"}'),
        ("tool.arguments.verb = 'get'", '{"verb": "get"}'),
    ],
    ids=range(13),
)
def test_anything_in_doubt_is_a_write(when, arguments):
    assert is_write([when], arguments)


def check(tmp_path, entry):
    folder = Folder(tmp_path, {})
    start = "mcp_servers:\n  k:\n    command: k\n    read_only:\n      - logs\n"
    folder.write("greenroom.yaml", f"{start}      - {entry}\n")
    return [(problem.line, problem.message) for problem in folder.project().check([])]


@pytest.mark.parametrize(
    ("when", "message"),
    [
        ("tool.arguments.verb = 'get'", "== to compare"),
        ("args.verb == 'get'", "no 'args'. Write an argument as tool.arguments.NAME."),
        ("tool.verb == 'get'", "no 'verb' here. Write an argument as tool.arguments.NAME."),
        ("tool.arguments.verb.startswith('get')", "Did you mean 'startsWith'?"),
        ("tool.arguments.verb.matches('(get')", "not a valid regex"),
        ("tool.arguments.verb + 's'", "neither true nor false"),
    ],
)
def test_check_gives_a_bad_conditions_line(tmp_path, when, message):
    [(line, text)] = check(tmp_path, f"tool: ctl\n        when: {when}")
    assert (line, message in text) == (7, True), text


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{tool: ctl}", "'when' is missing"),
        ("{tool: ctl, when: }", "'when' is missing"),
        ("{tool: ctl, wen: 'true'}", "Did you mean 'when'?"),
        (f'{{tool: logs, when: "{IS_GET}"}}', "both with and without 'when'"),
    ],
)
def test_a_slip_never_makes_a_tool_a_read(tmp_path, entry, message):
    [(_, text)] = check(tmp_path, entry)
    assert message in text


@pytest.mark.parametrize(
    "when",
    [
        "tool.arguments.force",
        "tool.arguments.verb[0] in ['get']",
        "tool.arguments.options.dry_run",
        "tool.arguments.verb.startsWith('get') && tool.arguments.lines < 100",
    ],
)
def test_check_takes_arguments_of_any_type(tmp_path, when):
    assert check(tmp_path, f'{{tool: ctl, when: "{when}"}}') == []
