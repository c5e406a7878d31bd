"""A numba cache that notices edits to the modules that a kernel inlines."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:12]


def kernel(function: Callable[..., Any]) -> Any:
    """Compile without the GIL, and cache under a name that covers this whole package.

    numba alone would keep serving old machine code after an edit to `physics`.
    """
    function.__qualname__ += f"_{_DIGEST}"
    return numba.njit(function, cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
