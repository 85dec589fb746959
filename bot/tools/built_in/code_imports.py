"""Lets sandboxed code import the meeting's Python files, which Monty itself can't do.

Each such import is rewritten as a call that runs the file's text inside the sandbox. Monty's
objects can't share a module's variables, so `module.name` is rewritten to reach them too.
"""

import ast
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import accumulate

PRELUDE = """
class _Module:
    pass

_modules = {}

def _import(name):
    if name not in _modules:
        module = _modules[name] = _Module()
        module._names = {"__name__": name, "_import": _import, "_get": _get, "_star": _star}
        exec("\\n" * _offsets[name] + _sources[name], module._names)
        for key, value in module._names.items():
            setattr(module, key, value)
    return _modules[name]

def _get(module, name, error):
    if name not in module._names:
        raise error(f"module {module._names['__name__']!r} has no attribute {name!r}")
    return module._names[name]

def _star(name):
    names = _import(name)._names
    public = names.get("__all__", [key for key in names if not key.startswith("_")])
    return "\\n".join(f"{key} = _get(_import({name!r}), {key!r}, ImportError)" for key in public)
"""
RUN_TESTS = """
for _name, _test in [{tests}]:
    _test()
    print(_name, "passed")
"""

_Edit = tuple[ast.stmt | ast.expr, str]  # a part of the code, and the text that replaces it
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)  # Monty will say what is wrong


def modules_in(texts: Mapping[str, str]) -> dict[str, str]:
    """The text of each Python file, by the name that imports it."""
    return {name.removesuffix(".py"): text for name, text in texts.items() if name.endswith(".py")}


def with_own_imports(code: str, modules: Mapping[str, str]) -> str:
    """The code with its uses of these modules rewritten. Every line keeps its number."""
    code = code.removeprefix("\ufeff")  # a module's text follows blank lines, where no BOM may be
    with suppress(*_UNREADABLE):
        nodes = list(ast.walk(ast.parse(code)))
        edits: list[_Edit] = [*_import_edits(nodes, modules), *_attribute_edits(nodes, modules)]
        edits.sort(key=lambda edit: (edit[0].lineno, edit[0].col_offset), reverse=True)
        source = code.encode()  # `ast` counts columns in bytes
        starts = [0, *accumulate(map(len, source.splitlines(keepends=True)))]
        for node, text in edits:
            start = starts[node.lineno - 1] + node.col_offset
            end = starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
            # Python 3.11 can give a wrong place for what is inside an f-string.
            if isinstance(node, ast.stmt) or source[start:end] == ast.unparse(node).encode():
                source = source[:start] + text.encode() + source[end:]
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


def _import_edits(nodes: list[ast.AST], modules: Mapping[str, str]) -> Iterator[_Edit]:
    """Each import of one of these modules, and the text of as many lines that replaces it."""
    for node in nodes:
        if isinstance(node, ast.Import) and any(each.name in modules for each in node.names):
            statements = [
                f"{each.asname or each.name} = _import({each.name!r})"
                if each.name in modules
                else f"import {ast.unparse(each)}"
                for each in node.names
            ]
        elif isinstance(node, ast.ImportFrom) and node.module in modules:
            module = f"_import({node.module!r})"
            statements = [
                f"exec(_star({node.module!r}))"
                if each.name == "*"
                else f"{each.asname or each.name} = _get({module}, {each.name!r}, ImportError)"
                for each in node.names
            ]
        else:
            continue
        blank_lines = "\n" * ((node.end_lineno or node.lineno) - node.lineno)
        yield node, "; ".join([*statements, f"({blank_lines}None)"])


def _attribute_edits(nodes: list[ast.AST], modules: Mapping[str, str]) -> Iterator[_Edit]:
    """Each `module.name` and what replaces it, unless the module's name has a second meaning."""
    imported, others, in_patterns = set(), set(), set()
    for node in nodes:
        match node:
            case ast.Import(names):
                imported |= {each.asname or each.name for each in names if each.name in modules}
            case ast.ImportFrom(names=names):
                others |= {each.asname or each.name for each in names}
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name):
                others.add(name)
            case ast.MatchValue(value) | ast.MatchClass(value):
                in_patterns.add(value)  # where no call may stand
    for node in (each for each in nodes if each not in in_patterns):
        match node:
            case ast.Attribute(ast.Name(module), name, context) if module in imported - others:
                read = f"_get({module}, {name!r}, AttributeError)"
                yield node, read if isinstance(context, ast.Load) else f"{module}._names[{name!r}]"
