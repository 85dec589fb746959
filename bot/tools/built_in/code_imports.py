"""Lets sandboxed code import the meeting's Python files, which Monty itself can't do.

Each such import is rewritten as a call that runs the file's text inside the sandbox.
"""

import ast
from collections.abc import Mapping
from contextlib import suppress

PRELUDE = """
class _Module:
    pass

_modules = {}

def _import(name):
    if name not in _modules:
        _modules[name] = _Module()
        names = {"__name__": name, "_import": _import}
        exec(_sources[name], names)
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
    """The code with its imports of these modules rewritten. Other code stays as it is."""
    with suppress(*_UNREADABLE):
        rewriter = _Rewriter(modules)
        tree = rewriter.visit(ast.parse(code))
        return ast.unparse(tree) if rewriter.has_changed else code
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


class _Rewriter(ast.NodeTransformer):
    def __init__(self, modules: Mapping[str, str]) -> None:
        self._modules, self.has_changed = modules, False

    def visit_Import(self, node: ast.Import) -> list[ast.stmt]:
        own = [each for each in node.names if each.name in self._modules]
        others = [each for each in node.names if each not in own]
        lines = [f"{each.asname or each.name} = _import({each.name!r})" for each in own]
        return [*([ast.Import(others)] if others else []), *self._parsed(lines)]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        if (module := node.module or "") not in self._modules:
            return [node]
        names = {each.asname or each.name: each.name for each in node.names}
        if "*" in names:
            names = {name: name for name in _public_names(self._modules[module])}
        loaded = f"_import({module!r})"
        return self._parsed([loaded, *(f"{new} = {loaded}.{old}" for new, old in names.items())])

    def _parsed(self, lines: list[str]) -> list[ast.stmt]:
        self.has_changed |= bool(lines)
        return ast.parse("\n".join(lines)).body


def _public_names(code: str) -> list[str]:
    names = []
    for node in ast.parse(code).body:
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.AnnAssign(ast.Name(name)):
                names.append(name)
            case ast.Assign([ast.Name(name)]):
                names.append(name)
    return [name for name in names if not name.startswith("_")]
