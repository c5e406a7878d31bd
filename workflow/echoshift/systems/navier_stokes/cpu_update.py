"""The pass over k_y planes: transform along x, advance every mode by a stage, transform back."""

from typing import Any

from numpy.typing import NDArray

from echoshift.compiled.cache import kernel
from echoshift.compiled.simd import LANES, lane, load, prefetch, store
from echoshift.systems.navier_stokes import fftw, physics
from echoshift.systems.navier_stokes.cpu_layout import REGISTER, SKEW, STRESSES
from echoshift.systems.navier_stokes.engine import FIRST, LAST, LOAD
from echoshift.systems.navier_stokes.physics import Vector, pointwise

Array = NDArray[Any]
_LOOK_AHEAD = 16 * REGISTER


@pointwise
def _load_vector(array: Array, at: int, apart: int) -> Vector:
    return load(array, at), load(array, at + apart), load(array, at + 2 * apart)


@pointwise
def _store_vector(array: Array, at: int, apart: int, vector: Vector) -> None:
    store(array, at, vector[0])
    store(array, at + apart, vector[1])
    store(array, at + 2 * apart, vector[2])


@pointwise
def _phase(phases: Array, evaluation: int, kx: int, ky: int, kz: int) -> Any:
    along_z = load(phases, (3 * evaluation + 2) * phases.shape[2] + kz)
    return phases[evaluation, 0, kx] * phases[evaluation, 1, ky] * along_z


@pointwise
def _advection(k: Vector, tile: Array, at: int, area: int, unshift: Any) -> Vector:
    xx, yy, xy = _load_vector(tile, at, area)
    stress = (xx, yy, xy, load(tile, at + 3 * area), load(tile, at + 4 * area))
    return physics.advection(k, stress, unshift)


@kernel
def update_modes(
    chosen: Array,
    tile: Array,
    work: Array,
    planes: Array,
    packs: Array,
    bases: Array,
    increments: Array,
    wavenumbers: Array,
    kz_values: Array,
    largest_square: int,
    run: int,
    totals: Array,
    kind: int,
    unshift: Array,
    shift: Array,
    decay: Array,
    push: complex,
    weights: Array,
) -> None:
    """Run one stage on the `chosen` planes. `engine.Engine.update` describes the last arguments.

    The last stage leaves each plane's share of `physics.budget` in `totals`.
    """
    grid, evaluations = len(planes), len(shift)
    stage_weights = (weights[0], weights[1], weights[2], weights[3])
    nothing = 0 * load(wavenumbers, 0)
    zero = nothing * push
    for turn, ky in enumerate(chosen):
        plane = planes[ky]
        stored = grid * plane.pitch
        area = stored + SKEW
        if kind != LOAD:
            for field in range(evaluations * STRESSES):
                source = plane.start + field * stored
                fftw.execute(run, plane.forward, work, source, tile, field * area)
        register = plane.register
        upcoming = planes[chosen[(turn + 1) % len(chosen)]].start
        totals[ky, 0] = totals[ky, 1] = totals[ky, 2] = 0
        for kx in range(grid):
            row, length = kx * plane.pitch, packs[ky, kx] * LANES
            sums = (nothing, nothing, nothing)
            for kz in range(0, length, LANES):
                at = row + kz
                for part in range(0, REGISTER, LANES):
                    prefetch(bases, register + _LOOK_AHEAD + part)
                    prefetch(increments, register + _LOOK_AHEAD + part)
                for _ in range(6):  # Fetch the next plane while this one is being computed.
                    prefetch(work, upcoming)
                    upcoming += LANES
                k = (nothing + wavenumbers[kx], nothing + wavenumbers[ky], load(kz_values, kz))
                velocity = _load_vector(bases, register, LANES)
                if kind != LOAD:
                    advected = _advection(k, tile, at, area, _phase(unshift, 0, kx, ky, kz))
                    for other in range(1, evaluations):
                        phase = _phase(unshift, other, kx, ky, kz)
                        more = _advection(k, tile, at + other * STRESSES * area, area, phase)
                        advected = physics.add(advected, more)
                    kept = physics.dot(k, k) <= largest_square
                    increment = (zero, zero, zero)
                    if kind != FIRST:
                        increment = _load_vector(increments, register, LANES)
                    velocity, base, increment = physics.advance(
                        k,
                        physics.scale(kept, advected),
                        velocity,
                        increment,
                        physics.joint_decay(
                            physics.joint_decay(decay[kx], decay[ky]), load(decay, kz)
                        ),
                        push,
                        stage_weights,
                    )
                    if kind == LAST:
                        _store_vector(bases, register, LANES, velocity)
                        sums = physics.add(sums, physics.budget(k, velocity, push))
                    else:
                        _store_vector(bases, register, LANES, base)
                        _store_vector(increments, register, LANES, increment)
                for evaluation in range(evaluations):
                    shifted = physics.scale(_phase(shift, evaluation, kx, ky, kz), velocity)
                    _store_vector(tile, at + evaluation * STRESSES * area, area, shifted)
                register += REGISTER
            for evaluation in range(evaluations):
                for at in range(row + length, row + plane.width, LANES):
                    _store_vector(tile, at + evaluation * STRESSES * area, area, (zero, zero, zero))
            if kind == LAST and length:
                for index in range(0, 2 * LANES, 2):
                    totals[ky, 0] += lane(sums[0], index)
                    totals[ky, 1] += lane(sums[1], index)
                    totals[ky, 2] += lane(sums[2], index)
        for evaluation in range(evaluations):
            for component in range(3):
                field = evaluation * STRESSES + component
                target = plane.start + field * stored
                fftw.execute(run, plane.inverse, tile, field * area, work, target)
