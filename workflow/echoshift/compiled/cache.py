"""A numba cache that notices edits to the modules that a kernel inlines."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba

_INLINED = "compiled/simd.py", "esn/kernels.py"  # What kernels of other packages call.


@cache
def _digest(package: Path) -> str:
    sources = [*sorted(package.glob("*.py")), *(Path(__file__).parents[1] / p for p in _INLINED)]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


def kernel(function: Callable[..., Any]) -> Any:
    """Compile without the GIL, and cache under a name that covers the function's whole package.

    numba alone would keep serving old machine code after an edit to another module.
    """
    function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename).parent)}"
    return numba.njit(function, cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
