"""Templates as people write and save them."""

import json

import pytest

from bot.errors import UserError
from bot.project import Project
from bot.spaces.variables import read_values
from tests.support import Folder, role

SPACE = """\
name: 评审
roles:
  - name: Ada
    system_prompt: Be brief 😀
  - 产品经理
rule_sets: [简短]
"""


@pytest.fixture
def folder(tmp_path):
    folder = Folder(tmp_path, {})
    folder.write("roles/pm.json", {"name": "产品经理", "system_prompt": "你代表用户。"})
    folder.write(
        "rules/简短.json", {"name": "简短", "type": "natural_language", "content": "两点。"}
    )
    return folder


def problems(folder, *names):
    found = folder.project().check(names)
    return [f"{p.path.name}:{p.line}: {p.severity}: {p.message}" for p in found]


AS_JSON = {
    "name": "评审",
    "roles": [{"name": "Ada", "system_prompt": "Be brief 😀"}, "产品经理"],
    "rule_sets": "简短",
    "critic": None,
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", SPACE),
        ("a.YML", SPACE.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.yaml", SPACE.encode("utf-16")),
        ("a.yaml", f"---\n{SPACE}limits:\ndescription:\n\n"),
        ("a.json", json.dumps(AS_JSON)),
        ("a.json", json.dumps(AS_JSON, indent="\t", ensure_ascii=False).encode("utf-8-sig")),
        ("a.json", json.dumps(AS_JSON, separators=(",", ":"))[:-1] + ",}"),
    ],
)
def test_however_it_is_saved_a_space_is_the_same(folder, name, content):
    folder.write(f"spaces/{name}", content)
    folder.write("spaces/._a.yaml", b"\x00\x05")
    space, warnings = folder.project().spaces.get("评审"), folder.project().spaces.warnings("评审")
    assert [(r.name, r.system_prompt) for r in space.roles] == [
        ("Ada", "Be brief 😀"),
        ("产品经理", "你代表用户。"),
    ]
    assert ([rule.content for rule in space.rules], warnings) == (["两点。"], [])


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (
            ("system_prompt", "system_promt"),
            "4: error: Unknown key 'system_promt'. Did you mean 'system_prompt'?",
        ),
        (
            ("- 产品经理", "- 产品经里"),
            "5: error: There is no role '产品经里'. Did you mean '产品经理'?",
        ),
        (("    system_prompt: Be brief 😀\n", ""), "3: error: 'system_prompt' is missing."),
        (
            ("rule_sets", "limits: {round: 2}\nrule_sets"),
            "6: error: Unknown key 'round'. Did you mean 'rounds'?",
        ),
        (
            ("rule_sets", "limits: {rounds: 0}\nrule_sets"),
            "6: error: 'rounds' must be greater than or equal to 1.",
        ),
        (
            ("rule_sets", "limits:\n  tokens: 60,000\nrule_sets"),
            "7: error: 'tokens' must be a whole number",
        ),
        (
            ("rule_sets", "mode: sequental\nrule_sets"),
            "6: error: 'mode' can't be 'sequental'. Did you mean 'sequential'?",
        ),
        (
            ("rule_sets", "shared_variables: {a: numbr}\nrule_sets"),
            "6: error: 'type' can't be 'numbr'. Did you mean 'number'?",
        ),
        (
            ("rule_sets", "name: again\nrule_sets"),
            '6: error: This can\'t be parsed: found duplicate key "name".',
        ),
        (("Be brief 😀", "Note: be brief"), "4: error: This can't be parsed: mapping values"),
        (("Be brief 😀", '"Be brief'), "4: error: This can't be parsed: found unexpected end"),
        (("    system", "\tsystem"), "4: error: This can't be parsed"),
        (("name: Ada", "name: 产品经理"), "5: error: Two roles are called"),
        (("  - 产品", "    model: fast\n  - 产品"), "5: error: There is no model 'fast'"),
        (("  - 产品", "    tools: [ops.x]\n  - 产品"), "5: error: There is no source 'ops'"),
        (("  - 产品", "    tools: [web_fech]\n  - 产品"), "5: error: There is no tool 'web_fech'"),
        (("rule_sets", "limits: {tokens: 500}\nrule_sets"), "6: warning: 2 rounds need about"),
        ((SPACE, ""), "1: error: This must be keys with values"),
        ((SPACE, "- a\n- b"), "1: error: This must be keys with values"),
    ],
)
def test_a_mistake_is_reported_once_with_its_line_and_fix(folder, change, problem):
    folder.write("spaces/a.yaml", SPACE.replace(*change))
    [found] = problems(folder)
    assert found.startswith(f"a.yaml:{problem}")


def test_every_mistake_is_reported_in_its_own_file(folder):
    folder.write("spaces/a.yaml", SPACE + "minuts: false\n")
    folder.write("roles/pm.json", '{\n"name": "产品经理",\n"system_prompt": []\n}')
    folder.write("roles/unused.yaml", "name: X\nsystem_prompt: 中文".encode("gbk"))
    folder.write("greenroom.yaml", "approvals:\n  approvers: [kim]\nmodels:\n  default: {nme: x}")
    assert [problem.split(": ")[0] for problem in problems(folder)] == [
        "greenroom.yaml:2",
        "greenroom.yaml:4",
        "pm.json:3",
        "unused.yaml:1",
        "a.yaml:7",
    ]


def test_a_broken_space_does_not_stop_another(folder):
    folder.write("spaces/broken.yaml", "name: [")
    assert problems(folder, "expert-meeting") == []
    with pytest.raises(UserError, match=r"broken\.yaml:1"):
        folder.project().spaces.get("broken")


def test_two_files_with_one_name_are_not_chosen_between(folder):
    folder.write("spaces/a.yaml", SPACE)
    folder.write("spaces/b.yaml", SPACE)
    assert problems(folder) == ["b.yaml:1: error: a.yaml also holds a space '评审'. Rename one."]


def test_built_in_roles_have_a_boundary_and_keep_it_short(folder):
    project = folder.project()
    assert problems(folder) == []
    for name in project.spaces.names:
        space = project.spaces.get(name)
        if space.mode in ("assistant", "council"):  # each of their roles answers the whole question
            continue
        assert all(role.boundary and "\n" not in role.boundary for role in space.roles)
        assert space.mode == "role_play" or any("150 words" in rule.content for rule in space.rules)


def test_after_a_bad_edit_the_last_good_files_stay_in_force_until_they_are_mended(folder):
    folder.config(minutes_to_channel=True)
    file = folder.write("spaces/file.yaml", {"name": "评审", "roles": [role("Ada")]})
    project = folder.project()
    good = project.spaces.get("评审")
    for broken in ("name: [", "name: 评审\nroles: [Nobody]"):
        folder.write("greenroom.yaml", "approvals: [")
        file.write_text(broken)
        assert (project.config.minutes_to_channel, project.spaces.get("评审")) == (True, good)
        assert ["greenroom.yaml" in fault for fault in project.spaces.bad_edits("评审")] == [
            True,
            False,
        ]
    folder.config()
    file.unlink()
    with pytest.raises(UserError, match="There is no space"):
        project.spaces.get("评审")
    folder.space("评审")
    assert project.spaces.bad_edits("评审") == []


def test_the_environment_wins_over_an_env_file_saved_on_windows(tmp_path):
    text = 'GREENROOM_MODEL="a"\r\nexport OPENAI_BASE_URL=http://b # note\r\nREDIS_URL=\r\n'
    (tmp_path / ".env").write_bytes(text.encode("utf-8-sig"))
    settings = Project({"GREENROOM_CONFIG": str(tmp_path), "OPENAI_BASE_URL": "http://c"}).settings
    assert (settings.greenroom_model, settings.openai_base_url, settings.redis_url) == (
        "a",
        "http://c",
        "",
    )


@pytest.mark.parametrize(
    ("declared", "typed", "value"),
    [
        ("number", " 12 ", 12),
        ("number", "2.5", 2.5),
        (3, "4", 4),
        ("string", "007=x", "007=x"),
        ("boolean", "Yes", True),
        ({"type": "list"}, '["甲"]', ["甲"]),
        ("number", "1,500", None),
        ("number", "nan", None),
        ("object", "[]", None),
    ],
)
def test_a_value_is_read_by_its_type(folder, declared, typed, value):
    folder.space(shared_variables={"预算": declared})
    space = folder.project().spaces.get("duo")
    if value is None:
        with pytest.raises(UserError, match="'预算' must be"):
            read_values(space, [f"预算={typed}"])
    else:
        assert read_values(space, [f"预算={typed}"]) == {"预算": value}


@pytest.mark.parametrize(
    "edit", ["", None, "caps: {meeting: {cost: 1}}", "channels: {slack:C1: nowhere}"]
)
def test_no_slip_lifts_the_caps_of_a_running_service(folder, edit):
    file = folder.write("greenroom.yaml", "caps: {meeting: {tokens: 5000}}")
    project = folder.project()
    assert project.config.caps.meeting.tokens == 5000
    file.unlink() if edit is None else file.write_text(edit)
    assert (project.config.caps.meeting.tokens, len(project.spaces.bad_edits("debate"))) == (
        5000,
        1,
    )


def test_an_edit_comes_into_force_once_the_space_that_it_names_is_saved(folder):
    project = folder.project()
    assert project.config.channels == {}
    folder.config(channels={"slack:C1": "duo"})
    assert project.config.channels == {}
    folder.space()
    assert project.config.channels == {"slack:C1": "duo"}


@pytest.mark.parametrize(
    "content", ["! vars.ok", "!vars.ok", '!message.contains("x")', "!(round > 1)"]
)
def test_an_unquoted_not_is_never_dropped(folder, content):
    folder.write("rules/no.yaml", f"type: logic\ncontent: {content}\n")
    [problem] = folder.project().check([])
    assert (problem.line, "in quotes" in problem.message) == (2, True)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("name:\u00a0a\nroles: [staff-engineer]\n", 1, "no-break space"),
        ("name: a\nmode:\u00a0panel\nroles: [staff-engineer]\n", 2, "no-break space"),
        ("```yaml\nname: a\nroles: [staff-engineer]\n```\n", 1, "backticks"),
    ],
)
def test_what_a_paste_from_chat_brings_along_is_named(folder, text, line, cause):
    folder.write("spaces/a.yaml", text)
    [problem] = folder.project().check([])
    assert problem.line == line
    assert cause in problem.message
