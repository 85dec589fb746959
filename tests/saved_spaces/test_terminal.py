"""`greenroom space`, and saved spaces in a backup."""

import sys

from bot.app import saved_spaces, spaces
from bot.meeting.values import HERE as TERMINAL
from bot.upkeep import backups, restoring
from tests.cli.terminal import terminal
from tests.saved_spaces.conftest import DRAFTED, HERE, WISH, review, save
from tests.support import role

EDITOR = """
import pathlib, sys
file = pathlib.Path(sys.argv[1])
file.write_text(file.read_text().replace("Privacy lawyer", "Auditor"))
"""


async def test_a_draft_is_edited_saved_and_run(folder, model, app):
    folder.env["EDITOR"] = f"{sys.executable} {folder.write('editor.py', EDITOR)}"
    model.script = [DRAFTED]
    async with terminal(folder, "space", "new", WISH) as screen:
        await screen.expect("Likely cost")
        await screen.answer("[s]ave", "e")
        await screen.expect("Auditor")
        await screen.answer("[s]ave", "s")
        await screen.expect("Saved security-review, version 1.")
    run = await folder.cli("run", "security-review", "The login", "--json")
    assert [name for name, _ in run.turns] == ["Appsec engineer", "Auditor"]
    file = folder.write("next.yaml", review(name="security-review"))
    refused = await folder.cli("space", "edit", "security-review", "--file", file)
    assert (refused.status, "It would replace" in refused.out) == (2, True)
    assert len(await saved_spaces.history(app, TERMINAL, "security-review")) == 1


async def test_a_channels_space_is_kept_and_written_out_for_that_channel(folder, app):
    async def space(*arguments):
        done = await folder.cli("space", *arguments, "--channel", HERE.channel_id)
        assert done.status == 0, done.err
        return done

    await save(app, review(roles=[role("Cy", variables={"floor": 70011007})]))
    assert "70011007" not in (await space("show", "review")).out
    await space("delete", "review")
    await space("revert", "review")
    rows = (await space("history", "review", "--json")).lines
    assert [(row["by"], row["deleted"]) for row in rows] == [("Kim", 0), ("kim", 1), ("kim", 0)]
    saved = await spaces.find(app, HERE, "review")
    await space("export", "review", "-o", "spaces/review.yaml")
    in_file = app.project.spaces.get("review")
    assert in_file.model_dump() == saved.model_dump() | {"channels": (HERE.channel_id,)}
    assert "is used in its place" in (await space("list")).out


async def test_a_backup_holds_every_version(app, db, tmp_path):
    await save(app, review())
    await save(app, review(description="第二"))
    before = await saved_spaces.history(app, HERE, "review")
    with (tmp_path / "backup").open("w+b") as file:
        await backups.write(app.store, file)
        db.flushall()
        file.seek(0)
        await restoring.load(app.store, backups.read(file, "backup")[1])
    assert await saved_spaces.history(app, HERE, "review") == before
    assert (await spaces.find(app, HERE, "review")).description == "第二"
