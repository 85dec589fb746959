"""What `check` says of modes, critics and prompts."""

import pytest

from bot.errors import Mistake
from tests.support import Folder, role

PAIR = [role("Trader", boundary="Judges."), role("Programmer", boundary="Builds.")]
SOLVER = "You are {{ role.name }}. Deliver one step at a time. Output format: a list."
INSTRUCTOR = "You are {{ role.name }}. Give one instruction. Finish with {{ done_token }}."


def problems(tmp_path, **keys):
    folder = Folder(tmp_path, {})
    folder.space(**{"mode": "role_play", "roles": PAIR} | keys)
    return [f"{each.severity}: {each.message}" for each in folder.project().check(["duo"])]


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
        ({"limits": {"output_tokens": 150}}, "warning: No turn begins"),
    ],
)
def test_a_fault_is_named(tmp_path, keys, problem):
    [found] = problems(tmp_path, **keys)
    assert found.startswith(problem)


def test_a_failed_check_refuses_the_start(tmp_path):
    problems(tmp_path, prompts={"solver": "Just do it."})
    with pytest.raises(Mistake, match="lacks an output format"):
        Folder(tmp_path, {}).project().space("duo")


def test_a_critic_that_is_listed_among_the_roles_stands_apart(tmp_path):
    assert problems(tmp_path, roles=[*PAIR, role("Judge")], critic="judge") == []
    space, _ = Folder(tmp_path, {}).project().space("duo")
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
def test_under_a_misspelt_policy_nobody_can_approve(tmp_path, entry):
    folder = Folder(tmp_path, {})
    folder.ops()
    folder.config(approvals={"approvers": ["slack:U1"]})
    project = folder.project()
    assert project.config.approvals.approvers
    folder.config(approvals={"approvers": ["slack:U1"], **entry})
    assert project.config.approvals.approvers == ()
    assert "Did you mean" in project.check([])[0].message
