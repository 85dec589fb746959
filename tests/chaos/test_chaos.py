"""Short runs of the driver, each in processes of its own."""

import subprocess
import sys

from tests.chaos.nursery import ROOT


def drive(*flags):
    command = [sys.executable, "-m", "tests.chaos", *flags]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_every_promise_holds_while_everything_goes_wrong():
    run = drive()
    assert run.returncode == 0, run.stdout + run.stderr


def test_the_driver_fails_when_a_guard_is_taken_out():
    run = drive("--without", "cap")
    assert run.returncode == 1
    assert "BROKEN cap" in run.stdout
