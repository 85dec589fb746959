"""The meeting's files, and code that uses them in the real sandbox."""

import sys

import pytest

from bot.tools.built_in.meeting_files import file_tool
from bot.tools.built_in.monty_executor import code_executor
from bot.tools.tool import MeetingFiles

FILES = {
    "sums.py": "import math\nRATE = 2\ndef double(n):\n    return RATE * n\n"
    "if __name__ == '__main__':\n    print('as a script')\n",
    "more.py": "\ufefffrom sums import double\ndef quadruple(n):\n    return double(double(n))\n",
    "data.csv": "a,1\nb,2\n",
}


async def run(writable=True, files=FILES, **arguments):
    return await code_executor(MeetingFiles(files, writable)).run(arguments)


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ({"code": "import json, sums as s\ns.double(4)"}, "8"),
        ({"code": "from more import quadruple as q\nq(1)"}, "4"),
        ({"code": "from sums import *\ndouble(RATE)"}, "4"),
        ({"code": "é = 2; import sums; import math as m, more\nmore.quadruple(é)"}, "8"),
        ({"code": "if 1:\r\n    if 2: from sums import \\\r\n RATE\r\nRATE"}, "2"),
        ({"code": "open('data.csv').read().count(',')"}, "2"),
        ({"code": "def test_it():\n    assert 1"}, "test_it passed"),
        ({"file": "sums.py"}, "as a script"),
    ],
)
async def test_code_uses_the_files(arguments, text):
    result = await run(**arguments)
    assert (result.outcome, result.text, result.written) == ("ok", text, {})


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ({"code": "def test_it():\n    assert 1 == 2"}, "AssertionError"),
        ({"code": "from sums import triple"}, "triple"),
        ({"code": "open('/etc/hostname').read()"}, "FileNotFoundError"),
        ({"code": "open('out.txt', 'w').write('x')\n1 / 0"}, "ZeroDivisionError"),
        ({"code": "import sums\ndef ("}, "SyntaxError"),
        ({"file": "sum.py"}, "Did you mean 'sums.py'?"),
        ({"code": "import re\nre.findall(r'\bcat\b', 'a cat')"}, "backspace"),
        ({}, "Give one"),
        ({"code": "1", "file": "sums.py"}, "not both"),
    ],
)
async def test_a_failed_run_says_why_and_changes_nothing(arguments, why):
    result = await run(**arguments)
    assert (result.outcome, why in result.text, result.written) == ("error", True, {})


MODULES = {
    "counter.py": "n, step = 0, 1\ndef add():\n    global n\n    n += step\n",
    "some.py": "__all__ = ['f']\ndef f(): return 1\ndef g(): return 'some'\n",
    "passed_on.py": "from some import *\ndef h(): return f() + 1\n",
}


@pytest.mark.parametrize(
    "code",
    [
        "import counter\ncounter.add()\nprint(counter.n, f'{counter.n:>3} {counter.step!r}')",
        "import counter as c\nc.step = 5\nc.n += 1\nc.add()\nfrom counter import n\nprint(n)",
        "import counter\ncounter.add()\nprint(f'''a\n  é {counter.n}\n{counter.n + 1}''')",
        "import counter\ncounter.add()\nprint('n' f' {counter.n}'\n  f'{counter.n}')",
        "import counter\ndef f(counter): return counter.upper()\nprint(f('a'), counter.n)",
        "import counter\nmatch 1:\n    case counter.step: print('one')",
        "def g(): return 'main'\nfrom some import *\nprint(f(), g())",
        "from passed_on import *\ndef both(): return f(), h()\nprint(both())",
        "try:\n    from some import z\nexcept ImportError:\n    print('none')",
        "import some\ntry:\n    some.z\nexcept AttributeError as error:\n    print(error)",
    ],
)
async def test_imports_give_what_real_python_gives(folder, code):
    for name, text in MODULES.items():
        folder.write(name, text)
    real = await folder.cli("-c", code, command=[sys.executable])
    assert (await run(files=MODULES, code=code)).text == real.out.rstrip()


async def test_a_traceback_has_the_names_and_lines_of_the_files():
    files = {
        "first.py": "A = 1",
        "slug.py": "# Slugs\nfrom first import A\n\n\ndef slug(text):\n    return text + A\n",
        "broken.py": "B = 1\n\ndef f(:\n",
        "test_slug.py": "from slug import (\n    slug,\n)\n\n\ndef test_it():\n    slug('a')\n",
    }
    assert (await run(files=files, file="test_slug.py")).text.splitlines() == [
        'TypeError: can only concatenate str (not "int") to str',
        '  File "slug.py", line 6, in slug',
        "    return text + A",
        '  File "test_slug.py", line 7, in test_it',
        "    slug('a')",
    ]
    for code in "import broken", "from broken import *":
        assert "(broken.py, line 3)" in (await run(files=files, code=code)).text
    assert '"<code>", line 2' in (await run(files=files, code="import first\nexec('1 / 0')")).text


async def test_what_code_writes_is_kept_within_the_limits():
    code = """
from pathlib import Path
Path('out.txt').write_text('Done')
Path('data.csv').unlink()
Path('big.txt').write_text('x' * 100_001)
Path('logo.png').write_bytes(b'\\x89PNG')
"""
    result = await run(code=code)
    assert result.written == {"data.csv": None, "out.txt": "Done"}
    assert result.text.count("is not kept") == 2
    assert (await run(writable=False, code=code)).written == {}


@pytest.mark.parametrize(
    ("tool", "arguments", "why"),
    [
        ("write_file", {"name": "../up.py", "text": "x"}, "no folder"),
        ("write_file", {"name": ".env", "text": "x"}, "no folder"),
        ("edit_file", {"name": "sums.py", "old": "RATE", "new": "R"}, "it matches 2"),
        ("write_file", {"name": "words.py", "text": "WORD = r'\bcat\b'"}, "backspace"),
        ("edit_file", {"name": "data.csv", "old": "1", "new": "\frac{1}{2}"}, "form feed"),
        ("write_file", {"name": "data.txt", "text": ""}, "there is no file 'data.txt'"),
        ("read_file", {"name": "data.txt"}, "Did you mean 'data.csv'?"),
    ],
)
async def test_a_file_tool_refuses_with_the_cause(tool, arguments, why):
    result = await file_tool(tool, FILES).run(arguments)
    assert (result.outcome, why in result.text, result.written) == ("error", True, {})


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("write_file", {"text": FILES["data.csv"]}), ("edit_file", {"old": "a,1", "new": "a,1"})],
)
async def test_the_same_text_is_no_change(tool, arguments):
    result = await file_tool(tool, FILES).run({"name": "data.csv", **arguments})
    assert (result.outcome, "Nothing changed" in result.text, result.written) == ("ok", True, {})
