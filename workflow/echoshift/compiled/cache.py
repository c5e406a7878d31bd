"""A numba cache that notices edits to whatever a kernel imports."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from echoshift\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _imported(path: Path) -> set[Path]:
    """Return the package's modules that a module imports at its top level."""
    found = set()
    for origin, names in _IMPORT.findall(path.read_text("utf-8")):
        stem = _PACKAGE.joinpath(*origin.split("."))
        found |= {stem, *(stem / name for name in re.findall(r"\w+", names))}
    return {file for stem in found if (file := stem.with_suffix(".py")).is_file()}


@cache
def _digest(path: Path) -> str:
    reached, waiting = set[Path](), {path}
    while waiting:
        reached |= waiting
        waiting = {each for module in waiting for each in _imported(module)} - reached
    return hashlib.sha256(b"".join(each.read_bytes() for each in sorted(reached))).hexdigest()[:12]


def cached(function: Callable[..., Any], **options: Any) -> Any:
    """Compile without the GIL, and cache under a name that covers all that the module imports.

    numba alone would keep serving old machine code after an edit to another module.
    """
    function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename))}"
    try:
        return numba.njit(function, cache=True, nogil=True, **options)
    except RuntimeError:  # Neither the installation nor the user's home can be written.
        return numba.njit(function, nogil=True, **options)


def kernel(function: Callable[..., Any]) -> Any:
    """As `cached`, with NumPy's division by zero, and with products and sums that may be fused."""
    return cached(function, error_model="numpy", fastmath={"contract"})
