"""FFTW plans that compiled kernels can execute, with no interpreter and no lock in between.

pyFFTW supplies the library; the calls are FFTW's public C interface. Plans are estimated, never
measured, so that a machine always picks the same algorithm and a run repeats bit for bit.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np
import pyfftw
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from echoshift.compiled.simd import element_pointer

FORWARD, INVERSE = -1, 1
_DESTROY_INPUT, _ESTIMATE = 1, 64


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
def plan(
    dtype: np.dtype[Any],
    sign: int,
    length: int,
    count: int,
    source: tuple[int, int],
    target: tuple[int, int],
) -> int:
    """`count` unscaled, out-of-place transforms, which may overwrite their source.

    `source` and `target` are the strides along a transform and between two of them.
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
        _ESTIMATE | _DESTROY_INPUT,
    )
    if not handle:
        raise RuntimeError(f"FFTW cannot plan a transform of length {length}")
    return int(handle)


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
