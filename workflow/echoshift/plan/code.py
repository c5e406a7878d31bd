"""Digests of the code that a rule runs, so that editing a module reruns exactly its users."""

import ast
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

_ROOT = Path(__file__).parents[2]


def source_of(module: str) -> Path | None:
    stem = _ROOT.joinpath(*module.split("."))
    return next(filter(Path.is_file, (stem.with_suffix(".py"), stem / "__init__.py")), None)


@cache
def _parse(module: str) -> tuple[str, frozenset[str]]:
    """A module's code without comments, docstrings or layout, and what it imports of ours."""
    path = source_of(module)
    if path is None:
        raise ValueError(f"there is no module {module}")
    tree = ast.parse(path.read_bytes())
    imported = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            imported |= {node.module} | {f"{node.module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            node.body = node.body[1:]
    ours = (name for name in imported if name.startswith("echoshift.") and source_of(name))
    return ast.unparse(tree), frozenset(ours)


def closure(*modules: str) -> set[str]:
    """These modules of the package, and all that they import from it."""
    reached: set[str] = set()
    waiting = {f"echoshift.{module}" for module in modules}
    while waiting:
        reached |= waiting
        waiting = {name for module in waiting for name in _parse(module)[1]} - reached
    return reached


@cache
def digest(*modules: str) -> str:
    code = "\n".join(f"{name}\n{_parse(name)[0]}" for name in sorted(closure(*modules)))
    return hashlib.sha256(code.encode()).hexdigest()[:16]


def arguments(module: str) -> dict[str, list[str]]:
    """The argument names of each function of a module, without importing it."""
    return {
        node.name: [argument.arg for argument in (*node.args.args, *node.args.kwonlyargs)]
        for node in ast.parse(_parse(f"echoshift.{module}")[0]).body
        if isinstance(node, ast.FunctionDef)
    }


def constant(module: str, name: str) -> Any:
    """A module's literal constant, or None, without importing it."""
    for node in ast.parse(_parse(f"echoshift.{module}")[0]).body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name:
            return ast.literal_eval(node.value)
    return None
