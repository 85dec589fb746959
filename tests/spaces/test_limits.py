"""Files past a limit are refused by the real command, under a cap on its memory and CPU time."""

import os
import resource
import subprocess
from pathlib import Path

import pytest

from adapters.cli.handlers.batch import topics_in
from bot.errors import UserError
from bot.spaces import cel
from bot.spaces.files import InvalidFileError, read
from tests.support import Folder

MEMORY, CPU_SECONDS = 400 << 20, 20
HEAD = "name: big\nroles: [Product lead]\n"


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def multiplied(first, each):
    """Ten times as much on each of twelve lines."""
    levels = (f"a{n + 1}: &a{n + 1} {each.format(', '.join([f'*a{n}'] * 10))}" for n in range(12))
    return "\n".join([f"a0: &a0 {first}", *levels])


def sparse(path):
    with path.open("wb") as file:
        file.truncate(8 << 30)


def endless(path):
    path.symlink_to("/dev/zero")


ALIASES = multiplied("[x]", "[{}]")
EXCESSES = {
    "size": (sparse, "larger than 1 MB"),
    "pipe": (os.mkfifo, "a pipe"),
    "device": (endless, "a device"),
    "folder": (Path.mkdir, "a folder"),
    "values": ("a: [" + "1," * 400_000 + "]", "over 20,000 keys and values"),
    "brackets": ("a: " + "[" * 500_000, "over 50 levels"),
    "dashes": ("- " * 400_000, "over 50 levels"),
    "aliases": (ALIASES, "aliases"),
    "merges": (multiplied("{k: v}", "{{<<: [{}]}}"), "aliases"),
    "aliased-text": (f"a: &a {'x' * 100_000}\nb: [{'*a,' * 10_000}]", "aliases"),
    "aliased-depth": (
        "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(2000)),
        "over 50 levels",
    ),
    "cycle": ("a: &a [*a]", "alias (*name) to itself"),
    "merged-cycle": ("a: &a {<<: *a}", "alias (*name) to itself"),
    "integer": (HEAD + "limits: {rounds: " + "9" * 4000 + "}", "over 100 digits"),
}


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path, {})


def put(folder, name, content):
    path = folder.path / name
    path.parent.mkdir(exist_ok=True)
    content(path) if callable(content) else path.write_text(content)
    return path


async def test_check_names_the_excess_of_each_space(folder):
    for name, (content, _) in EXCESSES.items():
        put(folder, f"spaces/{name}.yaml", content)
    done = await folder.cli("check", preexec_fn=cap)
    assert done.status == 2
    said = {line.partition(":")[0]: line for line in done.out.splitlines()}
    for name, (_, cause) in EXCESSES.items():
        assert cause in said[f"spaces/{name}.yaml"].partition("error:")[2]


async def test_roles_rules_and_the_config_have_the_same_limits(folder):
    put(folder, "greenroom.yaml", os.mkfifo)
    put(folder, "roles/big.json", sparse)
    put(folder, "rules/big.yaml", ALIASES)
    done = await folder.cli("check", preexec_fn=cap)
    config, role, rule, _ = done.out.splitlines()
    assert (done.status, "a pipe" in config, "1 MB" in role, "aliases" in rule) == (2, *[True] * 3)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (endless, "over 10,000,000 characters"),
        (os.mkfifo, "0 topics"),
        ("ab\n" * 3_000_000, "over 10,000 topics"),
    ],
    ids=["device", "pipe", "count"],
)
async def test_a_topics_file_is_refused_before_any_meeting(folder, content, cause):
    put(folder, "topics.txt", content)
    done = await folder.cli("run", "debate", "--topics", "topics.txt", preexec_fn=cap)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


async def test_thousands_of_mistakes_each_get_their_line(folder):
    put(folder, "spaces/big.yaml", HEAD + "".join(f"k{n}: 1\n" for n in range(3000)))
    done = await folder.cli("check", "big", preexec_fn=cap)
    assert "spaces/big.yaml:3002: error: Unknown key 'k2999'" in done.out


def test_a_topic_that_is_too_long_is_named_by_its_line(folder):
    assert topics_in(put(folder, "t.txt", f" {'字' * 40_000} \r\n")) == ["字" * 40_000]
    with pytest.raises(UserError, match=r"t\.txt:3: A topic holds up to 40,000"):
        topics_in(put(folder, "t.txt", f"One\n\n{'x' * 40_001}\n"))


def test_topics_may_come_from_a_slow_pipe():
    with subprocess.Popen("echo A; sleep 0.1; echo B", shell=True, stdout=subprocess.PIPE) as shell:
        assert topics_in(Path(f"/dev/fd/{shell.stdout.fileno()}")) == ["A", "B"]


def test_anchors_and_merge_keys_work(folder):
    roles = """\
name: big
roles:
  - &ada {name: Ada, system_prompt: &brief Be brief., boundary: Costs.}
  - {<<: *ada, name: Bob}
  - {name: Cy, system_prompt: *brief}
"""
    put(folder, "spaces/big.yaml", roles)
    space = folder.project().spaces.get("big")
    assert [(role.name, role.system_prompt, role.boundary) for role in space.roles] == [
        ("Ada", "Be brief.", "Costs."),
        ("Bob", "Be brief.", "Costs."),
        ("Cy", "Be brief.", ""),
    ]


@pytest.mark.parametrize(
    "of_size",
    [
        lambda more: "x" * (1_000_000 + more),
        lambda more: "[" * (50 + more) + "x" + "]" * (50 + more),
        lambda more: "9" * (100 + more),
    ],
    ids=["bytes", "levels", "digits"],
)
def test_a_file_at_a_limit_is_read_and_one_past_it_is_not(folder, of_size):
    assert read(put(folder, "a.yaml", of_size(0))).data
    with pytest.raises(InvalidFileError):
        read(put(folder, "a.yaml", of_size(1)))


@pytest.mark.parametrize("value", ["!!str [a]", "!!int {a: b}", "!!bool maybe", r'"\UFFFFFFFF"'])
def test_a_value_that_cannot_be_built_is_a_problem(folder, value):
    with pytest.raises(InvalidFileError, match="can't be parsed"):
        read(put(folder, "a.yaml", f"name: {value}"))


def test_a_huge_env_file_is_refused(tmp_path):
    folder = Folder(tmp_path, {})
    folder.write(".env", "A=1\n" * 25_001)
    with pytest.raises(UserError, match=r"\.env is larger than 100 kB"):
        folder.project()


TEN = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"


@pytest.mark.parametrize(
    ("expression", "is_refused"),
    [
        (f"{TEN}.all(a, " * 3 + "true" + ")" * 3, False),
        (" && ".join([f"{TEN}.all(a, a < 10)"] * 20), False),
        (f"{TEN}.all(a, " * 9 + "true" + ")" * 9, True),
        ("size([[1]]" + ".map(a, a + a)" * 40 + ") > 0", True),
    ],
    ids=range(4),
)
def test_an_expression_that_would_run_for_long_is_refused_unevaluated(expression, is_refused):
    assert list(cel.problems_in(expression, [], [])) == ([cel.TOO_COSTLY] if is_refused else [])
    if is_refused:
        with pytest.raises(cel.EvaluationError, match="too many loops"):
            cel.holds(expression, {})
