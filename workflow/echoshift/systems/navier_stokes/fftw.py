"""FFTW plans that compiled kernels can execute, with no interpreter and no lock in between.

pyFFTW supplies the library; the calls are FFTW's public C interface. The plan that FFTW finds by
timing is up to a third faster, but timings vary, and so would the round-off. So a machine times
each grid once and keeps that wisdom, and a run keeps the wisdom that it began with.
"""

import ctypes
import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pyfftw
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from echoshift.compiled.simd import element_pointer
from echoshift.files import provenance
from echoshift.files.atomic import replacing

FORWARD, INVERSE = -1, 1
_DESTROY_INPUT, _PATIENT, _ESTIMATE = 1, 32, 64
_PLANNING = Lock()  # FFTW's planner and its wisdom belong to the whole process.


def _function(name: str, dtype: np.dtype[Any]) -> Any:
    prefix = "fftwf_" if dtype == np.complex64 else "fftw_"
    return getattr(ctypes.CDLL(pyfftw.pyfftw.__file__), prefix + name)


def zeros(size: int, dtype: np.dtype[Any]) -> Any:
    """A flat array that starts on a cache line."""
    return pyfftw.zeros_aligned(size, dtype, n=64)


def executor(dtype: np.dtype[Any]) -> int:
    """The address of the function that `execute` calls."""
    return ctypes.cast(_function("execute_dft", dtype), ctypes.c_void_p).value or 0


@cache
def _plan(
    dtype: np.dtype[Any],
    wisdom: str | None,
    sign: int,
    length: int,
    count: int,
    source: tuple[int, int],
    target: tuple[int, int],
) -> int:
    """`count` unscaled, out-of-place transforms, which may overwrite their source.

    `source` and `target` are the strides along a transform and between two of them.
    `wisdom` is what FFTW holds now. It is empty for an estimate, and None while it is gathered.
    """
    arrays = [zeros(length * along + count * apart, dtype) for along, apart in (source, target)]
    dimensions = ctypes.c_int * 3
    create = _function("plan_guru_dft", dtype)
    create.restype = ctypes.c_void_p
    handle = create(
        1,
        dimensions(length, source[0], target[0]),
        1,
        dimensions(count, source[1], target[1]),
        *(ctypes.c_void_p(array.ctypes.data) for array in arrays),
        sign,
        (_ESTIMATE if wisdom == "" else _PATIENT) | _DESTROY_INPUT,
    )
    if not handle:
        raise RuntimeError(f"FFTW cannot plan a transform of length {length}")
    return int(handle)


@dataclass
class Planner:
    dtype: np.dtype[Any]
    wisdom: str | None

    def plan(self, sign: int, length: int, count: int, *strides: tuple[int, int]) -> int:
        create = _plan.__wrapped__ if self.wisdom is None else _plan
        return create(self.dtype, self.wisdom, sign, length, count, *strides)


def _wisdom_file(dtype: np.dtype[Any], grid: int) -> Path:
    build = ctypes.string_at(ctypes.cast(_function("version", dtype), ctypes.c_void_p))
    machine = hashlib.sha256(build + provenance.processor().encode()).hexdigest()[:12]
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "echoshift")
    return folder / f"fftw-{machine}-{dtype.name}-{grid}.txt"


@contextmanager
def planning(dtype: np.dtype[Any], grid: int, wisdom: str | None) -> Iterator[Planner]:
    """With this `wisdom`, or else the machine's. Afterwards the planner has what was used.

    Plans are estimated if that is empty, and where no wisdom can be kept.
    """

    def learn(text: str) -> bool:
        return bool(_function("import_wisdom_from_string", dtype)(text.encode()))

    with _PLANNING, ExitStack() as stack:
        stack.callback(pyfftw.import_wisdom, pyfftw.export_wisdom())
        stack.callback(pyfftw.forget_wisdom)
        pyfftw.forget_wisdom()
        planner, partial = Planner(dtype, wisdom if wisdom and learn(wisdom) else ""), None
        # Up to 32 and at 64, one routine does a whole transform, and the estimate finds it.
        if planner.wisdom != wisdom and grid > 32 and grid != 64:
            with suppress(ImportError, OSError, RuntimeError):
                from filelock import FileLock  # A run in memory does without it.

                file = _wisdom_file(dtype, grid)
                stack.enter_context(FileLock(file.with_suffix(".lock")))
                if file.exists() and learn(text := file.read_text(errors="replace")):
                    planner.wisdom = text
                else:
                    partial, planner.wisdom = stack.enter_context(replacing(file)), None
        yield planner
        if partial:
            planner.wisdom = pyfftw.export_wisdom()[dtype == np.complex64].decode()
            partial.write_text(planner.wisdom)


@intrinsic
def execute(
    typing_context: Any, function: Any, handle: Any, source: Any, start: Any, target: Any, to: Any
) -> Any:
    """Run a plan from source[start:] to target[to:]. Both must lie on a 16-byte boundary."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * 3)
        arrays = [element_pointer(context, builder, signature, values, first) for first in (2, 4)]
        builder.call(
            builder.inttoptr(values[0], kind.as_pointer()),
            [builder.inttoptr(values[1], cgutils.voidptr_t)]
            + [builder.bitcast(array, cgutils.voidptr_t) for array in arrays],
        )

    return types.void(types.intp, types.intp, source, types.intp, target, types.intp), lower
