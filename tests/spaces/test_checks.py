"""What `check` says of modes, critics and prompts."""

import pytest

from bot.errors import UserError
from tests.support import Folder, role

PAIR = [role("Trader", boundary="Judges."), role("Programmer", boundary="Builds.")]
SOLVER = "You are {{ role.name }}. Deliver one step at a time. Output format: a list."
INSTRUCTOR = "You are {{ role.name }}. Give one instruction. Finish with {{ done_token }}."


def problems(tmp_path, **keys):
    folder = Folder(tmp_path, {})
    folder.space(**{"mode": "role_play", "roles": PAIR} | keys)
    return [f"{each.severity}: {each.message}" for each in folder.project().check(["duo"])]


def logic(content, **more):
    rule = {"type": "logic", "content": content, **more}
    return {"rule_sets": [rule], "shared_variables": {"spend": 0}}


@pytest.mark.parametrize(
    "keys",
    [
        {"language": "en"},
        {"language": "zh"},
        {"prompts": {"solver": SOLVER, "instructor": INSTRUCTOR}},
        {
            "prompts": {
                "solver": "每次只做一步。输出格式：列表。",
                "instructor": "请下达指令，完成后说 CAMEL_TASK_DONE",
            }
        },
    ],
)
def test_sound_prompts_pass(tmp_path, keys):
    assert problems(tmp_path, **keys) == []


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        (
            {"prompts": {"solver": "Deliver one step at a time."}},
            "error: The solver's prompt lacks an output",
        ),
        (
            {"prompts": {"solver": "输出格式：列表。"}},
            "error: The solver's prompt lacks the one-step",
        ),
        (
            {"prompts": {"instructor": "Say {{ done_token }}."}},
            "error: The instructor's prompt lacks the rule",
        ),
        (
            {"prompts": {"instructor": "请下达指令。{# CAMEL_TASK_DONE #}"}},
            "error: The instructor's prompt lacks the done",
        ),
        (
            {"prompts": {"solvr": SOLVER}},
            "error: There is no prompt 'solvr'. Did you mean 'solver'?",
        ),
        (
            {"prompts": {"solver": "{{ rol.name }}"}},
            "error: The prompt 'solver' is given no 'rol'.",
        ),
        ({"prompts": {"solver": "{% if %}"}}, "error: This is not a valid Jinja template"),
        (
            {"prompts": {"solver": "{{ role.__class__.__mro__ }}"}},
            "error: The prompt 'solver' can't be filled",
        ),
        ({"roles": [role("助手", boundary="x"), PAIR[1]]}, "warning: '助手' is a generic role."),
        ({"roles": [PAIR[0], role("Poet")]}, "warning: 'Poet' has no 'boundary'."),
        ({"roles": PAIR[:1]}, "error: 'role_play' takes two roles"),
        ({"mode": "debate"}, "error: 'debate' takes at least two debaters"),
        ({"mode": "panel", "plan_task": True}, "error: 'plan_task' is for role-play."),
        ({"candidates": 2}, "error: Nobody would choose"),
        ({"critic": "humans"}, "error: There is no role 'humans'. Did you mean 'human'?"),
        (
            {"critic": role("Judge", critera=["x"])},
            "error: Unknown key 'critera'. Did you mean 'criteria'?",
        ),
        (
            logic("vars.spnd < 5"),
            "error: There is no shared variable 'spnd'. Did you mean 'spend'?",
        ),
        (logic('vars["预算"] < 5'), "error: There is no shared variable '预算'."),
        (logic("spend < 5"), "error: The expression is given no 'spend'. Write vars.spend."),
        (logic("vars.预算 < 5"), "error: This is not valid CEL: write a name like this one in"),
        (logic("round > 1 and true"), "error: This is not valid CEL: write && for 'and'"),
        (logic("speaker == “Ada”"), "error: This is not valid CEL: use plain quotes"),
        (logic("__import__('os')"), "error: There is no function '__import__'."),
        (logic("tool.args.n < 5"), "error: A tool call has no 'args'."),
        (logic("private.floor < 5"), "error: No role has a private variable 'floor'."),
        (logic("vars.spend"), "error: This can never be evaluated: it gives neither"),
        (logic("message.contains(vars.spend)"), "error: This can never be evaluated"),
        (logic('vars.spend < "5"'), "error: This can never be evaluated"),
        (logic('speaker == "trader"'), "warning: Nobody in"),
        (logic("vars.spend < 5", type="natural_language"), "error: Agents would only be told"),
        (logic("true", when="rond > 1"), "error: The expression is given no 'rond'."),
        ({"until": "tool.write"}, "error: The expression is given no 'tool'."),
        ({"rule_sets": [{"content": "Be kind.", "on_breach": "stop"}]}, "warning: Nobody judges"),
        ({"roles": [role("Ada", capabilities="memry")]}, "error: There is no capability 'memry'."),
        (
            {"shared_variables": {"n": {"set_by": "Trader"}}},
            "warning: 'Trader' can't set it without",
        ),
        ({"review": {"revisions": 1}}, "warning: Nobody reviews anything here."),
        (
            {"mode": "panel", "roles": [role("Ada", criteria="Short")]},
            "warning: 'Ada' is not the critic",
        ),
        ({"limits": {"cost": 5}}, "error: Money is capped, but the model 'default' has no price."),
        ({"limits": {"output_tokens": 150}}, "warning: No turn begins"),
    ],
)
def test_a_fault_is_named(tmp_path, keys, problem):
    [found] = problems(tmp_path, **keys)
    assert found.startswith(problem)


def test_a_failed_check_refuses_the_start(tmp_path):
    problems(tmp_path, prompts={"solver": "Just do it."})
    with pytest.raises(UserError, match="lacks an output format"):
        Folder(tmp_path, {}).project().spaces.get("duo")


def test_a_critic_that_is_listed_among_the_roles_stands_apart(tmp_path):
    assert problems(tmp_path, roles=[*PAIR, role("Judge")], critic="judge") == []
    space = Folder(tmp_path, {}).project().spaces.get("duo")
    assert (space.cast, space.critic.name) == (["Trader", "Programmer"], "Judge")


def test_a_number_in_text_stays_as_it_was_typed(tmp_path):
    folder = Folder(tmp_path, {})
    folder.write(
        "greenroom.yaml",
        "mcp_servers: {a: {command: x, args: [3.10, 007, 8, 0x_], timeout_seconds: 2.50}}",
    )
    server = folder.project().config.mcp_servers["a"]
    assert (server.args, server.timeout_seconds) == (("3.10", "007", "8", "0x_"), 2.5)


@pytest.mark.parametrize("entry", [{"tools": {"opps.drop": {}}}, {"spaces": {"on-cal": {}}}])
def test_an_edit_with_a_misspelt_policy_is_not_in_force(tmp_path, entry):
    folder = Folder(tmp_path, {})
    folder.ops()
    folder.config(approvals={"approvers": ["slack:U1"]})
    project = folder.project()
    assert project.config.approvals.approvers
    folder.config(approvals={"approvers": ["slack:U2"], **entry})
    assert project.config.approvals.approvers == ("slack:U1",)
    assert "Did you mean" in project.check([])[0].message


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"access": {"workspaces": ["slack:C012AB3CD"]}}, "as in slack:T012AB3CD"),
        ({"access": {"workspaces": []}}, "workspaces"),
        ({"image_reader": "eyes"}, "no model 'eyes'"),
        ({"image_reader": "eyes", "models": {"eyes": {"images": False}}}, "a model that can see"),
        ({"models": {"eyes": "seeing", "image_reader": "eyes"}}, "Move it out of 'models'"),
    ],
)
def test_a_setting_that_would_lock_people_out_or_hide_images_is_an_error(tmp_path, config, cause):
    (folder := Folder(tmp_path, {})).config(**config)
    [problem] = folder.project().check([])
    assert (problem.severity, cause in str(problem)) == ("error", True)
