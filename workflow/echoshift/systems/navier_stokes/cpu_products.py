"""The pass over x planes: to grid points along y and z, the products, and back.

Two real planes travel as one complex plane a + i b, since FFTW's complex transforms are twice as
fast as its real ones. Its spectrum is G(k) = A(k) + i B(k), with G(-k) = (A(k) - i B(k))*.
One forward plan serves both ways: applied to G* it gives a - i b, and the sign of b drops out of
the products. A pair's fields stay in the second-level cache throughout.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from echoshift.compiled.cache import kernel
from echoshift.compiled.simd import (
    LANES,
    as_floats,
    backwards,
    conjugate,
    lane,
    larger,
    load,
    prefetch,
    store,
    times_i,
)
from echoshift.systems.navier_stokes import fftw, physics
from echoshift.systems.navier_stokes.cpu_layout import SKEW, STRESSES, padded
from echoshift.systems.navier_stokes.physics import pointwise

Array = NDArray[Any]
_LOOK_AHEAD = 4  # Rows. Each lies in another plane, where no hardware prefetcher would look.


def prepare(grid: int, planner: fftw.Planner) -> tuple[Array, int]:
    """The `plans` argument of `form_products`, and the length of the scratch that it needs.

    A plan transforms a plane's columns and writes them as rows, so two calls make a 2-D transform.
    """
    pitch = padded(grid + 1)
    plan = planner.plan(fftw.FORWARD, grid, grid, (pitch, 1), (1, pitch))
    scratch_size = (STRESSES + 1) * (grid * pitch + SKEW)
    return np.array([fftw.executor(planner.dtype), plan, pitch], np.intp), scratch_size


@pointwise
def _prefetch_rows(work: Array, planes: Array, ky: int, line: int) -> None:
    plane = planes[ky + _LOOK_AHEAD - len(planes)]
    for at in range(line * plane.pitch, (line + 2) * plane.pitch, LANES):
        prefetch(work, plane.start + at)


@pointwise
def _pair(work: Array, planes: Array, line: int, scratch: Array, pitch: int) -> None:
    """Fill scratch, shaped (k_y, k_z), with G* of the planes at `line` and `line + 1`."""
    grid = len(planes)
    for ky in range(grid):
        plane, opposite, row = planes[ky], planes[-ky], ky * pitch
        negative = grid - plane.width + 1
        for kz in range(min(plane.width, negative // LANES * LANES), negative, LANES):
            store(scratch, row + kz, 0)
        _prefetch_rows(work, planes, ky, line)
        here = plane.start + line * plane.pitch
        there = opposite.start + line * plane.pitch
        for kz in range(0, plane.width, LANES):
            a, b = load(work, there + kz), load(work, there + plane.pitch + kz)
            store(scratch, row + grid - kz - (LANES - 1), backwards(a - times_i(b)))
        for kz in range(0, plane.width, LANES):
            a, b = load(work, here + kz), load(work, here + plane.pitch + kz)
            value = conjugate(a + times_i(b))
            if kz + LANES > negative:  # The padding reaches the negative half.
                value = value + load(scratch, row + kz)
            store(scratch, row + kz, value)
        if plane.width:
            # k_z = 0 came from both sides. Their mean is Hermitian, so round-off cannot grow there.
            scratch[row] = (scratch[row] + scratch[row + grid]) * np.float32(0.5)


@pointwise
def _unpair(scratch: Array, pitch: int, work: Array, planes: Array, line: int) -> None:
    """Split G, shaped (k_y, k_z), into 2 A and 2 B."""
    grid = len(planes)
    for ky in range(grid):
        scratch[ky * pitch + grid] = scratch[ky * pitch]
    for ky in range(grid):
        plane = planes[ky]
        _prefetch_rows(work, planes, ky, line)
        here = plane.start + line * plane.pitch
        opposite = (grid - ky if ky else 0) * pitch + grid - (LANES - 1)
        for kz in range(0, plane.width, LANES):
            plus = load(scratch, ky * pitch + kz)
            minus = conjugate(backwards(load(scratch, opposite - kz)))
            store(work, here + kz, plus + minus)
            store(work, here + plane.pitch + kz, times_i(minus - plus))


@pointwise
def _multiply(scratch: Array, grid: int, pitch: int, fastest: Any) -> Any:
    area = grid * pitch + SKEW
    for row in range(0, grid * pitch, pitch):
        if grid % LANES:  # The last pack of a row reaches into the padding.
            for field in range(3):
                scratch[row + field * area + grid : row + field * area + pitch] = 0
        for at in range(row, row + grid, LANES):
            velocity = (
                as_floats(load(scratch, at)),
                as_floats(load(scratch, at + area)),
                as_floats(load(scratch, at + 2 * area)),
            )
            fastest = larger(fastest, physics.dot(velocity, velocity))
            stress = physics.stresses(velocity)
            for field in range(STRESSES):
                store(scratch, at + field * area, stress[field])
    return fastest


@kernel
def form_products(lines: Array, scratch: Array, work: Array, planes: Array, plans: Array) -> float:
    """Replace velocities by stresses, in the pairs of planes that start at `lines`.

    A line is a row of a k_y plane: field × N + x. Returns the largest u·u.
    """
    grid = len(planes)
    run, plan, pitch = plans
    area = grid * pitch + SKEW
    spare = STRESSES * area
    fastest = as_floats(load(scratch, 0)) > np.inf
    for line in lines:
        for field in range(3):
            _pair(work, planes, line + field * grid, scratch[field * area :], pitch)
            fftw.execute(run, plan, scratch, field * area, scratch, spare)
            fftw.execute(run, plan, scratch, spare, scratch, field * area)
        fastest = _multiply(scratch, grid, pitch, fastest)
        for field in range(STRESSES):
            fftw.execute(run, plan, scratch, field * area, scratch, spare)
            fftw.execute(run, plan, scratch, spare, scratch, field * area)
            _unpair(scratch[field * area :], pitch, work, planes, line + field * grid)
    largest = 0.0
    for index in range(2 * LANES):
        largest = max(largest, lane(fastest, index))
    return largest
