"""Greenroom as users install it: outside the checkout, and with no Redis on PATH."""

import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr


def wheel(source):
    run(
        find_uv_bin(),
        "build",
        "--offline",
        "--no-build-isolation",
        "-p",
        sys.executable,
        cwd=source,
    )
    return str(*(source / "dist").glob("*.whl"))


def git_url(source):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
        run("git", *step, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.fixture(params=[wheel, git_url])
def installed(request, tmp_path_factory):
    """To reach no index, the new environment borrows this one's libraries, but not the checkout."""
    source, venv = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("venv")
    for name in ("bot", "adapters"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    flags = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache", "-p", venv]
    run(find_uv_bin(), "pip", "install", *flags, request.param(source))
    shutil.rmtree(source)
    return venv / "bin"


async def test_it_holds_a_meeting(installed, folder):
    del folder.env["REDIS_URL"]
    folder.env["PATH"] = str(installed)
    command = [installed / "greenroom"]
    assert (await folder.cli("init", command=command)).status == 0
    done = await folder.cli("run", "expert-meeting", "Shard?", "--json", command=command)
    assert (done.ending["reason"], len(done.turns)) == ("completed", 6)
    assert (folder.path / ".env").exists()
    where = await folder.cli(
        "-c", "import bot; print(bot.__file__)", command=[installed / "python"]
    )
    assert where.out.startswith(str(installed.parent))
