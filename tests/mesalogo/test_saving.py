"""An import stays in its folders, and harms nothing that is there."""

import errno
from pathlib import Path

import pytest

from bot.errors import UserError
from bot.text import normalize
from tests.support import role

EDITED = "name: 农艺师\nsystem_prompt: 我改过了。\n"


def test_a_second_import_changes_nothing(site, capsys):
    site.run()
    site.write("rules/简短.yaml", "# Ours.\n" + site.files["rules/简短.yaml"])
    before = site.files
    assert site.run() == site.run(overwrite=True) == 0
    assert site.files == before
    assert "roles/: 3 unchanged" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("农艺师.yaml", EDITED),
        ("农艺师.yml", "name: [broken"),
        ("farmer.json", '{"name": "农艺师", "system_prompt": "我改过了。"}'),
    ],
    ids=["edited", "broken", "named otherwise"],
)
def test_a_file_of_the_users_is_kept_unless_they_ask(site, capsys, file, content):
    site.write(f"roles/{file}", content)
    site.run()
    assert site.files[f"roles/{file}"] == content
    assert f"add --overwrite:\n    roles/{file}\n" in capsys.readouterr().out
    site.run(overwrite=True)
    assert "看天" in site.files[f"roles/{file}"]
    assert site.project().check([]) == []


def test_a_link_is_replaced_and_not_written_through(site):
    outside = site.write("elsewhere.yaml", EDITED)
    (site.path / "roles").mkdir()
    (site.path / "roles/农艺师.yaml").symlink_to(outside)
    site.run(overwrite=True)
    assert (outside.read_text(), "看天" in site.files["roles/农艺师.yaml"]) == (EDITED, True)


def test_no_name_leaves_its_folder_or_takes_the_file_of_another(site, capsys):
    names = [
        "../up",
        "/root",
        "a/b",
        "a\\b",
        "a-b",
        "QA",
        "qa",
        "ＱＡ",
        ".",
        "..",
        "~x",
        "CON",
        "007",
    ]
    names += ["nul\0\x1b[2J", "😀" * 90, "😀" * 91]
    site.seed(
        roles=[{"name": name, "system_prompt": f"Number {n}."} for n, name in enumerate(names)],
        action_space=[{"name": "../../all"}],
        space_roles={"../../all": names},
    )
    assert site.run() == 0
    files = [Path(name) for name, text in site.files.items() if text]
    assert {str(file.parent) for file in files} == {"spaces", "roles", "rules"}
    assert len({normalize(file.name) for file in files if file.parent.name == "roles"}) == len(
        names
    )
    briefs = [each.system_prompt for each in site.loaded("../../all").roles]
    assert briefs == [f"Number {n}." for n in range(len(names))]
    before = site.files
    site.run(overwrite=True)
    assert site.files == before
    assert "\x1b" not in capsys.readouterr().out


def test_taking_the_place_of_a_built_in_role_is_reported(site, capsys):
    site.seed(roles=[role("Staff engineer")])
    site.run("seed_data_roles.json")
    assert "built-in one:\n    roles/Staff-engineer.yaml" in capsys.readouterr().out


def test_a_folder_that_cannot_be_made_leaves_nothing_behind(site):
    site.write("spaces", "a file")
    with pytest.raises(UserError, match="spaces can't be written"):
        site.run()
    assert site.files == {"spaces": "a file"}


@pytest.mark.parametrize("step", ["write_text", "replace"])
def test_a_failure_at_the_last_file_undoes_all(site, monkeypatch, step):
    site.write("roles/农艺师.yaml", EDITED)
    before, real = site.files, getattr(Path, step)

    def failing(path, *arguments, **options):
        if path.stem == "港口调度空间":
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, step, failing)
    with pytest.raises(UserError, match="No space left on device"):
        site.run(overwrite=True)
    assert site.files == before
