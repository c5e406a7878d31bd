"""The GPU engine: whole 3-D transforms by cuFFT, and one kernel between each two."""

from importlib.util import find_spec
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from echoshift.systems.navier_stokes.engine import wavenumbers
from echoshift.systems.navier_stokes.modes import Modes, Velocity

BLOCKS, THREADS = 1024, 256
PROBE_SHARES = 1024  # Threads that sum the modes of one probe.
_AXES = (1, 2, 3)
_FORWARD, _INVERSE = -1, 1


def _import_cupy() -> Any:
    if find_spec("cupy") is None:
        raise OSError("the GPU needs CuPy: install the gpu extra, or use --device cpu")
    import cupy

    try:
        cupy.cuda.runtime.getDeviceCount()
    except cupy.cuda.runtime.CUDARuntimeError as error:
        raise OSError(f"no usable NVIDIA GPU was found ({error}): use --device cpu") from None
    return cupy


def _flat(*arrays: Any) -> list[Any]:
    """As numba's arrays. Given CuPy's, it would convert them, and wait, at every launch."""
    from numba import cuda

    shapes = [(len(array), -1) if array.ndim > 1 else -1 for array in arrays]
    return [cuda.as_cuda_array(a.reshape(s)) for a, s in zip(arrays, shapes, strict=True)]


class GpuEngine:
    """Implements `engine.Engine`."""

    def __init__(self, modes: Modes, evaluations: int, dtype: np.dtype[Any]) -> None:
        self._cupy = cupy = _import_cupy()
        from cupyx.scipy.fftpack import get_fft_plan

        from echoshift.systems.navier_stokes import gpu_kernels

        grid, real = modes.grid, np.finfo(dtype).dtype
        box = (grid, grid, grid)
        self.gain, self.wisdom = 2.0 * grid**3, ""
        self._shifted = cupy.zeros((3 * evaluations, *modes.dense_shape), dtype)
        self._velocities = cupy.zeros((3 * evaluations, *box), real)
        self._stresses = cupy.zeros((5 * evaluations, *box), real)
        self._spectra = cupy.zeros((5 * evaluations, *modes.dense_shape), dtype)
        self._inverse = get_fft_plan(self._shifted, box, _AXES, "C2R")
        self._forward = get_fft_plan(self._stresses, box, _AXES, "R2C")
        self._bases = cupy.zeros((3, len(modes)), dtype)
        self._fastest = cupy.zeros(BLOCKS * THREADS)
        self._totals = cupy.zeros((3, BLOCKS * THREADS))
        self._host_tables = np.zeros((3 + 6 * evaluations, grid), dtype)
        self._host_tables[0] = wavenumbers(grid)
        self._tables = cupy.asarray(self._host_tables)

        index = modes.k % grid
        place = np.ravel_multi_index(tuple(index), modes.dense_shape)
        mirror = np.ravel_multi_index(tuple(-modes.k), modes.dense_shape, mode="wrap")
        mode_table = np.array([place, np.where(index[2] == 0, mirror, -1), *index])

        by_square = np.argsort(modes.squares, kind="stable")
        edges = np.searchsorted(modes.squares[by_square], np.arange(modes.largest_square + 2))
        self._sums = cupy.zeros((3, modes.largest_square + 1))
        self._sum_arguments = _flat(*map(cupy.asarray, (modes.k, by_square, edges)), self._sums)
        self._sum_by_square = gpu_kernels.sum_by_square[BLOCKS, THREADS]
        self._sum_at_points = gpu_kernels.sum_at_points[BLOCKS, THREADS]

        self._products = gpu_kernels.form_products[BLOCKS, THREADS]
        self._product_arguments = _flat(self._velocities, self._stresses, self._fastest)
        self._update = gpu_kernels.update_modes[BLOCKS, THREADS]
        self._update_arguments = _flat(
            self._spectra,
            self._shifted,
            self._bases,
            cupy.zeros((3, len(modes)), dtype),
            cupy.asarray(mode_table),
            self._tables,
            self._totals,
        )

    def write(self, velocity: Velocity) -> None:
        self._bases[...] = self._cupy.asarray(velocity)

    def read(self) -> Velocity:
        return self._bases.copy()

    def to_host(self, velocity: Velocity) -> Velocity:
        return np.asarray(self._cupy.asnumpy(velocity))

    def budget_by_square(self, velocity: Velocity, push: complex) -> NDArray[np.float64]:
        self._sum_by_square(*_flat(self._cupy.asarray(velocity)), *self._sum_arguments, push)
        return np.asarray(self._cupy.asnumpy(self._sums))

    def at_points(self, velocity: Velocity, tables: NDArray[Any]) -> NDArray[np.float64]:
        cupy, points = self._cupy, tables.shape[2]
        shares = cupy.zeros((3, points, PROBE_SHARES))
        arrays = _flat(cupy.asarray(velocity), cupy.asarray(tables), shares)
        self._sum_at_points(*arrays, self._sum_arguments[0], points)
        return np.asarray(cupy.asnumpy(shares.sum(axis=2))).T

    def form_products(self) -> None:
        self._inverse.fft(self._shifted, self._velocities, _INVERSE)
        self._shifted.fill(0)  # cuFFT has overwritten it, and `update` sets only the kept modes.
        self._products(*self._product_arguments)
        self._forward.fft(self._stresses, self._spectra, _FORWARD)

    def largest_speed(self) -> float:
        return sqrt(float(self._fastest.max()))

    def update(
        self,
        kind: int,
        unshift: NDArray[Any],
        shift: NDArray[Any],
        decay: NDArray[Any],
        push: Any,
        weights: NDArray[Any],
    ) -> None:
        tables = self._host_tables
        tables[1], tables[2, :4] = decay, weights[:4]
        tables[3:] = np.concatenate([unshift, shift]).reshape(-1, len(decay))
        self._tables[...] = self._cupy.asarray(tables)
        self._update(*self._update_arguments, kind, push)

    def totals(self) -> NDArray[np.float64]:
        return np.asarray(self._cupy.asnumpy(self._totals.sum(axis=1)))
