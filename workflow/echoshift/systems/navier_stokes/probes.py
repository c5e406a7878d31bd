"""The velocity at any points, as the exact sum of its Fourier series."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from echoshift.compiled.cache import kernel
from echoshift.compiled.simd import LANES, load, store, times_i
from echoshift.systems.navier_stokes import physics
from echoshift.systems.navier_stokes.engine import wavenumbers
from echoshift.systems.navier_stokes.modes import Modes, Velocity


def phase_tables(grid: int, points: Sequence[Sequence[float]]) -> NDArray[np.complex128]:
    """exp(i k x), shaped (axis, k, point), in whole packs. A mode with k_z > 0 counts twice."""
    padded = np.resize(points, (-(-len(points) // LANES) * LANES, 3))
    tables = np.exp(1j * wavenumbers(grid)[:, None] * padded.T[:, None])
    tables[2, 1:] *= 2
    return np.ascontiguousarray(tables)


@kernel
def _sum_modes(k: NDArray[np.int32], velocity: Velocity, tables: Any, sums: Any) -> None:
    _, grid, points = tables.shape
    for first in range(0, points, LANES):
        zero = 0.0 * load(tables, first)
        total, mode = (zero, zero, zero), 0
        while mode < k.shape[1]:  # A row of k_z at a time, which shares its phase in x and y.
            along_x = load(tables, k[0, mode] % grid * points + first)
            along_y = load(tables, (grid + k[1, mode] % grid) * points + first)
            real = imaginary = (zero, zero, zero)
            while True:
                along_z = load(tables, (2 * grid + k[2, mode]) * points + first)
                u, v, w = velocity[0, mode], velocity[1, mode], velocity[2, mode]
                real = physics.add(real, physics.scale(along_z, (u.real, v.real, w.real)))
                imaginary = physics.add(imaginary, physics.scale(along_z, (u.imag, v.imag, w.imag)))
                mode += 1
                if mode == k.shape[1] or k[2, mode] == 0:
                    break
            phase = along_x * along_y
            total = physics.add(total, physics.scale(phase, real))
            total = physics.add(total, physics.scale(times_i(phase), imaginary))
        for component in range(3):
            store(sums, component * points + first, total[component])


def at_points(modes: Modes, velocity: Velocity, tables: Any) -> NDArray[np.float64]:
    """Shaped (point, component), for the points of `phase_tables`."""
    sums = np.empty((3, tables.shape[2]), complex)
    _sum_modes(modes.k, velocity, tables, sums)
    return sums.real.T
