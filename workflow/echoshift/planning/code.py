"""Digests of the code that a rule runs, since Snakemake does not notice edits to imports."""

import ast
import hashlib
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

_ROOT = Path(__file__).parents[2]


def source_of(module: str) -> Path | None:
    stem = _ROOT.joinpath(*module.split("."))
    return next(filter(Path.is_file, (stem.with_suffix(".py"), stem / "__init__.py")), None)


def _drop_wording(node: ast.AST) -> None:
    """Docstrings, and the text of errors and log lines, cannot alter a result."""
    if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
        node.body = [
            s
            for s in node.body
            if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))
        ]
    elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
        node.exc.args = [
            a for a in node.exc.args if not isinstance(a, ast.Constant | ast.JoinedStr)
        ]
    elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("info", "warning"):
        node.args = []


class _FStringsAsLists(ast.NodeTransformer):
    """Python's versions print f-strings differently, and a recorded digest must hold on all."""

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.List:
        parts = (part for part in node.values if getattr(part, "value", None) != "")
        return ast.List([self.visit(part) for part in parts])

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.List:
        parts = node.value, ast.Constant(node.conversion), node.format_spec
        return ast.List([self.visit(part) for part in parts if part])


@cache
def _parse(module: str) -> tuple[ast.Module, frozenset[str]]:
    """A module's code without its wording, and what it imports of ours."""
    path = source_of(module)
    if path is None:
        raise ValueError(f"there is no module {module}")
    tree = ast.parse(path.read_bytes())
    package, imported = ".".join(path.parent.relative_to(_ROOT).parts), set()
    for node in ast.walk(tree):
        _drop_wording(node)
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names} - {"echoshift"}
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            imported |= {origin} | {f"{origin}.{alias.name}" for alias in node.names}
    ours = (name for name in imported if name.split(".")[0] == "echoshift" and source_of(name))
    return _FStringsAsLists().visit(tree), frozenset(ours)


def closure(*modules: str) -> set[str]:
    """These modules of the package, and all that they import from it."""
    reached: set[str] = set()
    waiting = {f"echoshift.{module}" for module in modules}
    while waiting:
        reached |= waiting
        waiting = {name for module in waiting for name in _parse(module)[1]} - reached
    return reached


@cache
def _code(module: str) -> str:
    return ast.unparse(_parse(module)[0])


@cache
def digest(*modules: str) -> str:
    code = "\n".join(f"{name}\n{_code(name)}" for name in sorted(closure(*modules)))
    return hashlib.sha256(code.encode()).hexdigest()[:16]


def arguments(module: str) -> dict[str, list[str]]:
    """The argument names of each function of a module, without importing it."""
    return {
        node.name: [argument.arg for argument in (*node.args.args, *node.args.kwonlyargs)]
        for node in _parse(f"echoshift.{module}")[0].body
        if isinstance(node, ast.FunctionDef)
    }


def constant(module: str, name: str) -> Any:
    """A module's literal constant, or None, without importing it."""
    for node in _parse(f"echoshift.{module}")[0].body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name:
            return ast.literal_eval(node.value)
    return None
