import pytest

from bot.tools.built_in import monty_executor
from bot.tools.built_in.monty_executor import code_executor


async def run(program):
    return await code_executor().run({"code": program})


@pytest.mark.parametrize(
    ("program", "text"),
    [
        ("print('总计')\n6 * 7", "总计\n42"),
        ("{'a': [1, 2.5, None]}", "{'a': [1, 2.5, None]}"),
        ("0", "0"),
        ("x = 1", "The code ran, with no output. Print what you want to see."),
    ],
)
async def test_gives_what_was_printed_and_the_last_value(program, text):
    result = await run(program)
    assert (result.outcome, result.text) == ("ok", text)


async def test_an_error_keeps_the_output_and_the_traceback():
    result = await run("print('so far')\n1 / 0")
    assert result.code == "tool_error"
    assert all(part in result.text for part in ("so far", "line 2", "ZeroDivisionError"))


@pytest.mark.parametrize(
    ("program", "error"),
    [
        ("def (", "tool_error"),
        ("import socket", "tool_error"),
        ("while True: pass", "timeout"),
        ("import time; time.sleep(5)", "timeout"),
        ("'a' * 10**9", "too_large"),
    ],
)
async def test_failures_have_codes(program, error, monkeypatch):
    if error == "timeout":
        monkeypatch.setattr(monty_executor, "SECONDS", 0.1)
    assert (await run(program)).code == error


async def test_files_are_out_of_reach(tmp_path):
    (tmp_path / "note").write_text("private")
    assert "PermissionError" in (await run(f"open('{tmp_path}/note').read()")).text


async def test_long_output_keeps_its_start_its_end_and_the_value():
    result = await run("for _ in range(1000): print('a' * 999)\nprint('END')\n42")
    start, end = result.text.split("\n[… 980,004 characters are left out …]\n")
    assert (len(start), len(end), end[-9:]) == (10_000, 10_002, "aa\nEND\n42")


@pytest.mark.parametrize(
    "program", ["len = 0\n'a' * 10**5 + 'END'", "raise ValueError('a' * 10**5 + 'END')"]
)
async def test_a_long_value_or_error_keeps_its_end(program):
    text = (await run(program)).text
    end = text.split('\n  File "<code>"')[0][-9:]  # an error's place follows it
    assert (len(text) < 20_100, "left out" in text, "aEND" in end) == (True, True, True)


async def test_output_up_to_the_limit_is_whole():
    assert (await run("print('ab' * 10_000, end='')")).text == "ab" * 10_000


@pytest.mark.parametrize("program", ["10**5000", "a = [1]\nfor _ in range(22): a = [a, a]\na"])
async def test_a_vast_value_stays_in_the_sandbox(program, monkeypatch):
    monkeypatch.setattr(monty_executor, "MEGABYTES", 2)
    assert "can't be shown" in (await run(program)).text


async def test_the_modules_that_the_description_promises_are_there():
    promised = monty_executor.DESCRIPTION.split("You can import ")[1].split(", but")[0]
    assert (await run(f"import {promised.replace(' and', ',')}")).outcome == "ok"
