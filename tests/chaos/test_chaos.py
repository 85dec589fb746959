"""Short runs of the driver, each in processes of its own."""

import os
import subprocess
import sys

import pytest

from tests.chaos.nursery import ROOT

CAUGHT_BY = {
    "conditional-append": "turns",
    "write-once": "write-once",
    "approval": "approval",
    "cap": "cap",
    "looking": "posts",
    "deletion": "posts",
    "first-answer": "questions",
    "blind-drafts": "councils",
    "stored-images": "pictures",
    "save-once": "spaces",
    "grouping": "incidents",
    "following": "failover",
}


def drive(*flags):
    command = [sys.executable, "-m", "tests.chaos", *flags]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_every_promise_holds_while_everything_goes_wrong():
    run = drive()
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.chaos
def test_every_promise_holds_through_a_failover():
    run = drive("--failover")
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.chaos
def test_every_promise_holds_through_a_rolling_upgrade():
    run = drive("--upgrade-from", os.environ["EARLIER_GREENROOM"])
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.chaos
@pytest.mark.parametrize(("guard", "check"), CAUGHT_BY.items())
def test_a_check_fails_when_its_guard_is_taken_out(guard, check):
    failover = ["--failover"] if check == "failover" else []
    run = drive("--without", guard, "--seconds", "100", *failover)
    assert run.returncode == 1
    assert f"BROKEN {check}" in run.stdout, run.stdout + run.stderr
