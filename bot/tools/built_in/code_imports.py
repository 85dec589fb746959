"""Lets sandboxed code import the meeting's Python files, which Monty itself can't do.

Each such import is rewritten as a call that runs the file's text inside the sandbox.
"""

import ast
from collections.abc import Mapping
from contextlib import suppress
from itertools import accumulate

PRELUDE = """
class _Module:
    pass

_modules = {}

def _import(name):
    if name not in _modules:
        _modules[name] = _Module()
        names = {"__name__": name, "_import": _import}
        exec("\\n" * _offsets[name] + _sources[name], names)
        for key, value in names.items():
            setattr(_modules[name], key, value)
    return _modules[name]
"""
RUN_TESTS = """
for _name, _test in [{tests}]:
    _test()
    print(_name, "passed")
"""

_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)  # Monty will say what is wrong


def modules_in(texts: Mapping[str, str]) -> dict[str, str]:
    """The text of each Python file, by the name that imports it."""
    return {name.removesuffix(".py"): text for name, text in texts.items() if name.endswith(".py")}


def with_own_imports(code: str, modules: Mapping[str, str]) -> str:
    """The code with its imports of these modules rewritten. Every line keeps its number."""
    code = code.removeprefix("\ufeff")  # a module's text follows blank lines, where no BOM may be
    with suppress(*_UNREADABLE):
        nodes = ast.walk(ast.parse(code))
        imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
        source = code.encode()  # `ast` counts columns in bytes
        starts = [0, *accumulate(map(len, source.splitlines(keepends=True)))]
        for node in sorted(imports, key=lambda each: (each.lineno, each.col_offset), reverse=True):
            if statements := _statements_for(node, modules):
                assert node.end_lineno
                assert node.end_col_offset
                start = starts[node.lineno - 1] + node.col_offset
                end = starts[node.end_lineno - 1] + node.end_col_offset
                blank_lines = "\n" * (node.end_lineno - node.lineno)
                rewritten = "; ".join([*statements, f"({blank_lines}None)"])
                source = source[:start] + rewritten.encode() + source[end:]
        return source.decode()
    return code


def with_test_calls(code: str) -> str:
    """The code, followed by a call of each test that it defines and never mentions again.

    Otherwise a file of tests would succeed without running any.
    """
    with suppress(*_UNREADABLE):
        tree = ast.parse(code)
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        defined = (node.name for node in tree.body if isinstance(node, ast.FunctionDef))
        if tests := [name for name in defined if name.startswith("test_") and name not in used]:
            return code + RUN_TESTS.format(tests=", ".join(f"({n!r}, {n})" for n in tests))
    return code


def _statements_for(node: ast.Import | ast.ImportFrom, modules: Mapping[str, str]) -> list[str]:
    """What replaces an import, or nothing if it names none of these modules."""
    if isinstance(node, ast.Import):
        if not any(each.name in modules for each in node.names):
            return []
        return [
            f"{each.asname or each.name} = _import({each.name!r})"
            if each.name in modules
            else f"import {ast.unparse(each)}"
            for each in node.names
        ]
    if (module := node.module or "") not in modules:
        return []
    names = {each.asname or each.name: each.name for each in node.names}
    if "*" in names:
        names = {name: name for name in _public_names(modules[module])}
    loaded = f"_import({module!r})"
    return [loaded, *(f"{new} = {loaded}.{old}" for new, old in names.items())]


def _public_names(code: str) -> list[str]:
    names = []
    with suppress(*_UNREADABLE):
        for node in ast.parse(code).body:
            match node:
                case ast.FunctionDef(name) | ast.ClassDef(name) | ast.AnnAssign(ast.Name(name)):
                    names.append(name)
                case ast.Assign([ast.Name(name)]):
                    names.append(name)
    return [name for name in names if not name.startswith("_")]
