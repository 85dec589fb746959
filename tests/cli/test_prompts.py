import re

import pytest

from tests.support import role

RULES = [{"name": "money", "rules": [{"content": "Give figures with their source."}]}]


def printed(done):
    parts = re.split(r"(?m)^=== (.*) ===\n", done.out)[1:]
    return {title: text.strip() for title, text in zip(parts[::2], parts[1::2], strict=True)}


@pytest.mark.parametrize(("mode", "topic"), [("sequential", "Price?"), ("role_play", "怎么定价？")])
async def test_the_prompts_are_those_that_a_meeting_sends(folder, model, mode, topic):
    others = {"critic": role("Cy"), "supervisor": role("Sue")}
    own = {"system": "You are {{ role.name }}. {{ topic }} Spend {{ space.limits.tokens }}."}
    folder.config(caps={"meeting": {"tokens": 90_000}})
    folder.space(mode=mode, rule_sets=RULES, prompts=own, **others)
    done = await folder.cli("check", "--prompts", "duo", "--topic", topic)
    assert (done.status, model.requests) == (0, [])
    prompts = printed(done)
    titles = ["Ada (role)", "Bob (role)", "Cy (critic)", "Sue (supervisor)"]
    assert list(prompts) == [f"duo: {title}" for title in titles]

    await folder.cli("run", "duo", topic)
    sent = {request.speaker: request.messages[0]["content"] for request in model.requests}
    assert list(prompts.values()) == [sent[name] for name in ("Ada", "Bob", "Cy", "Sue")]


async def test_text_stays_text_and_secrets_are_hidden(folder):
    folder.env["GREENROOM_API_TOKEN"] = "not-for-the-screen"
    folder.space(mode="role_play", background="\x1b[2J[red]Use not-for-the-screen[/red]")
    done = await folder.cli("check", "--prompts", "duo")
    assert "\ufffd[2J[red]Use " in done.out
    assert "Goal: <topic>" in done.out
    assert "\x1b" not in done.out + done.err
    assert "not-for-the-screen" not in done.out + done.err


async def test_a_broken_space_is_reported_once_and_the_others_are_printed(folder):
    folder.space(critic="human")
    folder.write("spaces/a.yaml", "name: a\nroles: [Staff enginer]\n")
    done = await folder.cli("check", "--prompts")
    assert (done.status, done.err.count("There is no role")) == (2, 1)
    assert {"duo", "expert-meeting"} <= {title.partition(":")[0] for title in printed(done)}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("--prompts", "duo"), "can't be filled in"),
        (("--prompts", "dou"), "duo"),
        (("--topic", "Price?"), "Add --prompts"),
    ],
)
async def test_what_cannot_be_printed_is_an_error(folder, arguments, said):
    folder.space(prompts={"system": "{{ role.salary }}"})
    done = await folder.cli("check", *arguments)
    assert (done.status, done.out, done.err.count(said)) == (2, "", 1)
