"""No value in a file is read as something that its writer did not mean."""

import pytest

from tests.support import Folder

SPACE = "name: duo\nroles: [{name: Ada, system_prompt: Hi}]\n"
PLACES = [
    ("greenroom.yaml", "caps:\n  meeting: {cost: %s}"),
    ("greenroom.yaml", "caps:\n  people: {'slack:U1': {day: {tokens: %s}}}"),
    ("greenroom.yaml", "caps:\n  on_call_share: %s"),
    ("greenroom.yaml", "models:\n  default: {price: {output: 1, input: %s}}"),
    ("greenroom.yaml", "approvals:\n  quorum: %s"),
    ("greenroom.yaml", "retention:\n  days: %s"),
    ("greenroom.yaml", "mcp_servers:\n  ops: {command: ops, timeout_seconds: %s}"),
    ("spaces/duo.yaml", "limits:\n  cost: %s\n" + SPACE),
    ("spaces/duo.yaml", "acts:\n- {name: Look, writes: %s}\n" + SPACE),
    ("spaces/duo.yaml", "roles:\n- {name: Ada, system_prompt: Hi, temperature: %s}\nname: duo"),
]


def problems(tmp_path, name, text):
    folder = Folder(tmp_path, {})
    folder.write(name, text)
    return [(each.line, each.message) for each in folder.project().check([])]


@pytest.mark.parametrize(("name", "text"), PLACES)
@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("", "is empty. Give it a number, or leave the key out."),
        ("true", "must be a number, not true."),
        ("false", "must be a number, not false."),
    ],
)
def test_a_blank_or_a_truth_is_no_number(tmp_path, name, text, value, cause):
    key = text.partition(": %s")[0].split()[-1].lstrip("{")
    assert problems(tmp_path, name, text % value) == [(2, f"'{key}' {cause}")]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("caps: {meeting: {tokens: 50.000}}", "'tokens' must be a whole number, in plain digits."),
        ("caps: {meeting: {cost: $5}}", "'cost' must be a number in plain digits"),
        ("models: {default: {price: {input: 1e300, output: 1}}}", "'input' must be less than"),
        ("models: {default: {timeout_seconds: 1e300}}", "'timeout_seconds' must be less than"),
    ],
)
def test_a_number_that_can_t_be_meant_is_refused(tmp_path, text, problem):
    [(_, message)] = problems(tmp_path, "greenroom.yaml", text)
    assert message.startswith(problem)


def test_a_variable_may_be_blank_or_true_whatever_its_name(tmp_path):
    role = "name: Ada\nsystem_prompt: Hi\nvariables: {temperature: , cost: true}"
    assert problems(tmp_path, "roles/ada.yaml", role) == []


@pytest.mark.parametrize(
    ("name", "text", "key"),
    [
        ("greenroom.yaml", "admins:\n  # - slack:U1", "admins"),
        ("greenroom.yaml", "mcp_servers: {ops: {command: ops, channels: }}", "channels"),
        ("spaces/duo.yaml", "acts: [{name: Look, tools: }]\n" + SPACE, "tools"),
    ],
)
def test_a_blank_list_does_not_allow_all(tmp_path, name, text, key):
    message = f"'{key}' is empty. Give it a list, or leave the key out to allow all."
    assert problems(tmp_path, name, text) == [(1, message)]


@pytest.mark.parametrize(
    ("name", "text", "key"),
    [
        ("greenroom.yaml", "retention:\n  admins: [slack:U1]", "admins"),
        ("spaces/duo.yaml", "limits:\n  mode: panel\n" + SPACE, "mode"),
    ],
)
def test_a_top_level_key_with_an_indent_is_named_as_such(tmp_path, name, text, key):
    [(line, message)] = problems(tmp_path, name, text)
    assert line == 2
    assert message.endswith(f"If you meant the top-level '{key}', take out its indent.")
