"""The CPU engine: two cache-sized passes a stage, each divided between threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from echoshift.compiled.simd import LANES
from echoshift.systems.navier_stokes import cpu_products, cpu_update, diagnostics, fftw, probes
from echoshift.systems.navier_stokes.cpu_layout import SKEW, STRESSES, Layout
from echoshift.systems.navier_stokes.engine import wavenumbers
from echoshift.systems.navier_stokes.modes import Modes, Velocity

POINTS_PER_THREAD = 40**3  # With fewer, waking a thread costs more than it saves.


class CpuEngine:
    """Implements `engine.Engine`. The result does not depend on the number of threads."""

    def __init__(
        self, modes: Modes, evaluations: int, dtype: np.dtype[Any], threads: int, wisdom: str | None
    ) -> None:
        grid = modes.grid
        threads = max(1, min(threads, grid**3 // POINTS_PER_THREAD, grid // 2))
        self._modes, self.gain = modes, 2.0 * grid**3
        with fftw.planning(dtype, grid, wisdom) as planner:
            layout = Layout(modes, evaluations, planner)
            plans, scratch_size = cpu_products.prepare(grid, planner)
        self.wisdom = planner.wisdom or ""
        self._slots = layout.slots
        self._bases = fftw.zeros(layout.register_size, dtype)
        self._totals = np.zeros((grid, 3))
        self._speed_squared = 0.0
        work = fftw.zeros(layout.work_size, dtype)
        tile_size = evaluations * STRESSES * (grid * int(layout.planes["pitch"].max()) + SKEW)
        self._scratch = [fftw.zeros(max(scratch_size, tile_size), dtype) for _ in range(threads)]
        self._pool = ThreadPoolExecutor(max(1, threads - 1))

        lines = np.add.outer(np.arange(evaluations) * STRESSES * grid, np.arange(0, grid, 2))
        self._lines = np.array_split(lines.ravel(), threads)
        in_use = np.flatnonzero(layout.planes["width"])
        self._planes = [in_use[thread::threads].copy() for thread in range(threads)]
        self._product_arguments = (work, layout.planes, plans)
        self._update_arguments = (
            work,
            layout.planes,
            layout.packs,
            self._bases,
            fftw.zeros(layout.register_size, dtype),
            wavenumbers(grid).astype(work.real.dtype),
            np.arange(grid, dtype=work.real.dtype),
            modes.largest_square,
            fftw.executor(dtype),
            self._totals,
        )

    def _divide(self, kernel: Callable[..., Any], shares: list[Any], *arguments: Any) -> list[Any]:
        others = [
            self._pool.submit(kernel, share, scratch, *arguments)
            for share, scratch in zip(shares[1:], self._scratch[1:], strict=True)
        ]
        own = kernel(shares[0], self._scratch[0], *arguments)
        return [own, *(other.result() for other in others)]

    def write(self, velocity: Velocity) -> None:
        for component, values in enumerate(velocity):
            self._bases[component * LANES :][self._slots] = values

    def read(self) -> Velocity:
        return np.array([self._bases[part * LANES :].take(self._slots) for part in range(3)])

    def to_host(self, velocity: Velocity) -> Velocity:
        return velocity

    def budget_by_square(self, velocity: Velocity, push: complex) -> NDArray[np.float64]:
        return diagnostics.budget_by_square(self._modes, velocity, push)

    def at_points(self, velocity: Velocity, tables: NDArray[Any]) -> NDArray[np.float64]:
        return probes.at_points(self._modes, velocity, tables)

    def form_products(self) -> None:
        largest = self._divide(cpu_products.form_products, self._lines, *self._product_arguments)
        self._speed_squared = max(largest)

    def largest_speed(self) -> float:
        return sqrt(self._speed_squared)

    def update(self, *stage: Any) -> None:
        self._divide(cpu_update.update_modes, self._planes, *self._update_arguments, *stage)

    def totals(self) -> NDArray[np.float64]:
        return np.asarray(self._totals.sum(axis=0))
