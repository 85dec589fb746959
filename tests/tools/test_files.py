import os

import pytest

from bot.errors import UserError
from bot.tools.built_in.files import MAX_BYTES, file_reader


@pytest.fixture
def shelf(tmp_path):
    shelf = tmp_path / "shelf"
    for name in ("notes/plan.md", ".env", ".git/config", "../outside/secret.txt"):
        (shelf / name).parent.mkdir(parents=True, exist_ok=True)
        (shelf / name).write_text(f"text of {name}")
    (shelf / "link.txt").symlink_to(tmp_path / "outside/secret.txt")
    (shelf / "env.txt").symlink_to(shelf / ".env")
    (shelf / "door").symlink_to(tmp_path / "outside")
    os.mkfifo(shelf / "pipe")
    return shelf


@pytest.fixture
def read(shelf):
    async def memo():
        return b"a memo"

    async def gone():
        raise UserError("It was deleted.")

    tool = file_reader(shelf, {"memo.txt": memo, "gone.txt": gone, ".env": memo})
    return lambda **arguments: tool.run(arguments)


async def test_lists_only_what_may_be_read(read):
    listing = "Attachments:\n- memo.txt\n- gone.txt\n\nIn the folder:\n- notes/plan.md"
    assert (await read()).text == listing
    assert (await file_reader(None, {}).run({})).text == "There are no files."


async def test_reads_attachments_and_files(read):
    assert (await read(name="Memo.txt")).text == "a memo"
    assert (await read(name="notes/plan.md")).text == "text of notes/plan.md"


async def test_nothing_hidden_or_outside_is_read(read, shelf):
    outside = ["../outside/secret.txt", f"{shelf.parent}/outside/secret.txt", "door/secret.txt"]
    for name in [*outside, "link.txt", "env.txt", ".env", ".git/config", "pipe", "a\0"]:
        assert (await read(name=name)).code == "not_found", name


async def test_a_long_file_comes_in_pages(read, shelf):
    (shelf / "long.txt").write_text("a" * 7_000 + "end")
    first = (await read(name="long.txt")).text
    assert first.startswith("a" * 7_000 + "\n")
    assert "offset=7000" in first
    assert (await read(name="long.txt", offset=7_000)).text == "end"
    assert (await read(name="long.txt", offset=7_003)).code == "bad_arguments"


async def test_failures_help_the_model_adapt(read, shelf):
    (shelf / "a.bin").write_bytes(b"\0")
    with (shelf / "big.txt").open("wb") as big:
        big.truncate(MAX_BYTES + 1)
    assert "Did you mean 'notes/plan.md'?" in (await read(name="plan.md")).text
    assert (await read(name="gone.txt")).text == "It was deleted."
    assert (await read(name="a.bin")).code == "unsupported"
    assert (await read(name="big.txt")).code == "too_large"
