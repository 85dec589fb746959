"""A saved space gets nothing that the project withholds from its channel."""

from dataclasses import replace

import pytest

from bot.app import spaces
from bot.app.space_preview import from_file, preview
from bot.errors import UserError
from bot.meeting.values import Place
from bot.spaces.form_fields import with_role_fields, with_space_fields
from bot.spaces.raw_space import as_yaml
from tests.saved_spaces.conftest import HERE, KIM, LEE, review, save
from tests.support import Folder, role

ELSEWHERE = "slack:C0ELSE000"


def with_cy(**keys):
    return review(roles=[role("Cy", **keys)])


@pytest.fixture
def project(tmp_path):
    folder = Folder(tmp_path, {})
    server = {"command": "unused", "read_only": ["status"]}
    folder.config(
        mcp_servers={"ops": server, "wiki": server, "hr": server | {"channels": [ELSEWHERE]}},
        knowledge_bases={"salaries": {"channels": [ELSEWHERE]}},
        file_reader={"folder": "contracts"},
        caps={"on_call_spaces": ["pager"]},
        approvals={"approvers": [KIM.person.id, LEE.person.id], "spaces": {"prod": {"quorum": 2}}},
    )
    folder.space("prod", tools=["ops.restart", "ops.status"])
    folder.space("legal", roles=["Counsel"], channels=[ELSEWHERE])
    folder.write("roles/counsel.yaml", role("Counsel", tools=["file_reader"]))
    folder.write("roles/buyer.yaml", role("Buyer", variables={"ceiling": 900}))
    folder.write("roles/broken.yaml", role("Broken", temperature="my floor is 900"))
    folder.write("capabilities/people.yaml", {"name": "people", "tools": ["hr.*"]})
    return folder.project()


@pytest.mark.parametrize(
    ("written", "error"),
    [
        (with_cy(tools=["hr.look_up"]), "withholds it from this channel"),
        (with_cy(capabilities=["people"]), "withholds it from this channel"),
        (review(critic=role("Ed", tools="hr.*")), "withholds it from this channel"),
        (with_cy(tools=["file_reader"]), "only to spaces of other channels"),
        (with_cy(knowledge_bases=["Salaries"]), "not for this channel"),
        (with_cy(model="gpt-dear"), "There is no model"),
        (with_cy(tools=["ops.restart"]), "stricter approval policy in 'prod'"),
        (with_cy(tools=["ops.*"]), "stricter approval policy in 'prod'"),
        (with_cy(tools=["*"]), "stricter approval policy in 'prod'"),
        (review(prompts={"system": "{{ 1 / 0 }}"}), "can have 'prompts'"),
        (review(name="PROD"), "The project has a space called"),
        (review(name="debate"), "The project has a space called"),
        (review(name="pager"), "has settings for 'pager'"),
        (review(name="a: b"), "only letters and digits"),
        (review(channels=[ELSEWHERE]), "leaves this channel out"),
        (review(roles=["Buyer"]), "has private variables"),
        (review(supervisor="Buyer"), "has private variables"),
        (review(roles=["Counsel"]), "is for other channels"),
        (review(roles=["Broken"]), "The project's broken.yaml has an error."),
        (review(roles=[role(f"R{n}") for n in range(13)]), "up to 12 roles"),
        (review(background="x" * 30_000), "up to 30,000 characters"),
    ],
)
def test_what_is_withheld_is_refused(project, written, error):
    checked = preview(project, HERE, written)
    assert checked.space is None
    assert error in " ".join(checked.problems)


def test_what_the_channel_has_is_allowed_but_not_in_a_direct_message(project):
    written = with_cy(tools=["ops.status", "ops.other", "wiki.*"], knowledge_bases=["handbook"])
    assert preview(project, HERE, written).problems == []
    borrowed = preview(project, Place("slack", "C0ELSE000"), review(roles=["Counsel"]))
    assert borrowed.cast == (("Counsel", "(file_reader) One of the project's roles."),)
    assert "withholds" in preview(project, replace(HERE, direct=True), written).problems[0]


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (b"", "line 1: This is empty"),
        (b"- a\n- b\n", "This must be keys with values"),
        (b"name: a\nroles:\n\t- Risk analyst\n", "line 3: .* Indent with spaces"),
        (b"name: a\nroles: !!set {b}\n", "no tags"),
        ("name: é\n".encode("latin-1"), "Save it again as UTF-8"),
    ],
)
def test_a_bad_file_is_explained(project, content, error):
    with pytest.raises(UserError, match=error):
        from_file(project, HERE, "a.yaml", content)


def test_a_file_from_windows_reads_the_same_and_its_text_is_written_back_unchanged(project):
    written = with_cy(
        system_prompt="评审\nyes: 3.10", variables={"on": "3.10", "day": "2026-01-02"}
    )
    saved = as_yaml(written).replace("\n", "\r\n").encode("utf-8-sig")
    assert from_file(project, HERE, "a.yaml", saved) == written


def test_a_forms_mark_stands_only_for_the_value_that_was_there():
    written = with_cy(variables={"floor": 1}) | {"critic": role("Ed", variables={"bar": 2})}
    critic = "critic: {name: Ed, system_prompt: Judge., variables: {bar: (private)}}"
    assert with_space_fields(written, {"other": critic})["critic"]["variables"] == {"bar": 2}
    with pytest.raises(UserError, match="Give the private variable 'bar' a value"):
        with_role_fields(written, 0, {"other": "variables: {bar: (private)}"})
    with pytest.raises(UserError, match="Other settings, line 2"):
        with_space_fields(written, {"other": "background: a\nlimits: a: b"})


async def test_a_later_config_or_file_binds_a_saved_space(app, folder):
    folder.ops()
    await save(app, with_cy(tools=["ops.echo"]))
    assert (await spaces.find(app, HERE, "review")).cast == ["Cy"]
    folder.ops(channels=[ELSEWHERE])
    with pytest.raises(UserError, match=r"can't have 'ops\.echo'.* /greenroom space edit review"):
        await spaces.find(app, HERE, "review")
    folder.space("review")
    assert (await spaces.project_in(app, HERE)).spaces.get("review").cast == ["Ada", "Bob"]
