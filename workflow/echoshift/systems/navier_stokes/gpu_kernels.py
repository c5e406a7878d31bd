"""CUDA kernels, which load a point or a mode, call `physics` on it, and store the result.

Fields are flat here, shaped (field, point). Each thread strides over the points and keeps its own
partial sums, so that no result depends on the order in which threads run.
"""

from typing import Any

from numba import complex128, cuda

from echoshift.systems.navier_stokes import physics
from echoshift.systems.navier_stokes.engine import FIRST, LAST, LOAD
from echoshift.systems.navier_stokes.physics import Stresses, Vector, pointwise

Array = Any


@pointwise
def _load(array: Array, first: int, at: int) -> Vector:
    return array[first, at], array[first + 1, at], array[first + 2, at]


@pointwise
def _store(array: Array, first: int, at: int, vector: Vector) -> None:
    array[first, at], array[first + 1, at], array[first + 2, at] = vector


@pointwise
def _phase(tables: Array, first: int, index: tuple[int, int, int]) -> Any:
    return tables[first, index[0]] * tables[first + 1, index[1]] * tables[first + 2, index[2]]


@pointwise
def _doubled(spectra: Array, field: int, at: int, mirror: int) -> Any:
    """Twice a mode. On k_z = 0 it is summed with its mirror image, which keeps it Hermitian."""
    value = spectra[field, at]
    return value + (value if mirror < 0 else spectra[field, mirror].conjugate())


@pointwise
def _stresses(spectra: Array, first: int, at: int, mirror: int) -> Stresses:
    return (
        _doubled(spectra, first, at, mirror),
        _doubled(spectra, first + 1, at, mirror),
        _doubled(spectra, first + 2, at, mirror),
        _doubled(spectra, first + 3, at, mirror),
        _doubled(spectra, first + 4, at, mirror),
    )


@cuda.jit
def form_products(velocities: Array, stresses: Array, fastest: Array) -> None:
    largest = 0.0
    for evaluation in range(len(velocities) // 3):
        for point in range(cuda.grid(1), velocities.shape[1], cuda.gridsize(1)):
            velocity = _load(velocities, 3 * evaluation, point)
            largest = max(largest, physics.dot(velocity, velocity))
            stress = physics.stresses(velocity)
            for field in range(5):
                stresses[5 * evaluation + field, point] = stress[field]
    fastest[cuda.grid(1)] = largest


@cuda.jit
def update_modes(
    spectra: Array,
    shifted: Array,
    bases: Array,
    increments: Array,
    modes: Array,
    tables: Array,
    totals: Array,
    kind: int,
    push: complex,
) -> None:
    """`modes` has the rows: place in a transform, place of the mirror image, index on each axis.

    `tables` has the rows: wavenumber, decay, the weights, then the unshifts and the shifts.
    """
    evaluations = len(shifted) // 3
    weights = tables[2, 0].real, tables[2, 1].real, tables[2, 2].real, tables[2, 3].real
    zero = push - push
    power = enstrophy = energy_input = 0.0
    for mode in range(cuda.grid(1), modes.shape[1], cuda.gridsize(1)):
        at, mirror, index = modes[0, mode], modes[1, mode], _load(modes, 2, mode)
        k = tables[0, index[0]].real, tables[0, index[1]].real, tables[0, index[2]].real
        velocity = _load(bases, 0, mode)
        if kind != LOAD:
            advected = (zero, zero, zero)
            for evaluation in range(evaluations):
                stress = _stresses(spectra, 5 * evaluation, at, mirror)
                unshift = _phase(tables, 3 + 3 * evaluation, index)
                advected = physics.add(advected, physics.advection(k, stress, unshift))
            decay = physics.joint_decay(tables[1, index[0]].real, tables[1, index[1]].real)
            decay = physics.joint_decay(decay, tables[1, index[2]].real)
            increment = (zero, zero, zero) if kind == FIRST else _load(increments, 0, mode)
            velocity, base, increment = physics.advance(
                k, advected, velocity, increment, decay, push, weights
            )
            if kind == LAST:
                _store(bases, 0, mode, velocity)
                shares = physics.budget(k, velocity, push)
                power += float(shares[0])
                enstrophy += float(shares[1])
                energy_input += float(shares[2])
            else:
                _store(bases, 0, mode, base)
                _store(increments, 0, mode, increment)
        for evaluation in range(evaluations):
            shift = _phase(tables, 3 + 3 * (evaluations + evaluation), index)
            _store(shifted, 3 * evaluation, at, physics.scale(shift, velocity))
    _store(totals, 0, cuda.grid(1), (power, enstrophy, energy_input))


@cuda.jit
def sum_by_square(
    velocity: Array, k: Array, order: Array, edges: Array, sums: Array, push: complex
) -> None:
    """A thread sums the modes of one k², which are `order[edges[k²] : edges[k² + 1]]`."""
    for square in range(cuda.grid(1), sums.shape[1], cuda.gridsize(1)):
        total = (0.0, 0.0, 0.0)
        for place in range(edges[square], edges[square + 1]):
            u, v, w = _load(velocity, 0, order[place])
            value = complex128(u), complex128(v), complex128(w)
            total = physics.add(total, physics.budget(_load(k, 0, order[place]), value, push))
        _store(sums, 0, square, total)


@cuda.jit
def sum_at_points(velocity: Array, tables: Array, shares: Array, k: Array, points: int) -> None:
    """`tables` is (axis, k × point), and `shares` is (component, point × share of the modes)."""
    grid, count = tables.shape[1] // points, shares.shape[1] // points
    for job in range(cuda.grid(1), shares.shape[1], cuda.gridsize(1)):
        point, total = job // count, (0j, 0j, 0j)
        for mode in range(job % count, k.shape[1], count):
            x, y, z = _load(k, 0, mode)
            index = x % grid * points + point, y % grid * points + point, z * points + point
            total = physics.add(
                total, physics.scale(_phase(tables, 0, index), _load(velocity, 0, mode))
            )
        _store(shares, 0, job, (total[0].real, total[1].real, total[2].real))
