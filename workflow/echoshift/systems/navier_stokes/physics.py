"""The Navier-Stokes equations, one grid point or one Fourier mode at a time.

    ∂û/∂t = P(k) [-i k·τ̂ + f̂] - ν k² û,    τ = u u - w² I,    P(k) = I - k k / k²

Subtracting w² from the diagonal of τ changes only the pressure, which P removes, and leaves five
stresses to transform instead of six. The curl of this is the vorticity equation, mode for mode.

Every function here uses arithmetic alone, so the same source runs on SIMD packs (CPU), on scalars
(GPU) and on NumPy arrays. Vectors are 3-tuples. A comparison counts as 0 or 1.
"""

from typing import Any

from numba.extending import register_jitable

Number = Any
Vector = tuple[Number, Number, Number]
Stresses = tuple[Number, Number, Number, Number, Number]

pointwise = register_jitable(forceinline=True, error_model="numpy", fastmath={"contract"})


@pointwise
def dot(a: Vector, b: Vector) -> Number:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@pointwise
def scale(factor: Number, a: Vector) -> Vector:
    return factor * a[0], factor * a[1], factor * a[2]


@pointwise
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@pointwise
def inner(a: Number, b: Number) -> Number:
    """Re(a b*)."""
    return a.real * b.real + a.imag * b.imag


@pointwise
def stresses(velocity: Vector) -> Stresses:
    """τ_xx, τ_yy, τ_xy, τ_xz and τ_yz at a grid point."""
    u, v, w = velocity
    return u * u - w * w, v * v - w * w, u * v, u * w, v * w


@pointwise
def advection(k: Vector, stress: Stresses, unshift: Number) -> Vector:
    """-i k·τ̂, where `unshift` carries the -i, the transform's scale and the inverse shift."""
    xx, yy, xy, xz, yz = stress
    return scale(unshift, (dot(k, (xx, xy, xz)), dot(k, (xy, yy, yz)), k[0] * xz + k[1] * yz))


@pointwise
def force(k: Vector, push: Number) -> tuple[Number, Number]:
    """The x and y modes of A (-sin x cos y, cos x sin y, 0), given push = i A / 4."""
    forced = scale(k[2] == 0, scale(dot(k, k) == 2, k))
    return forced[0] * push, -(forced[1] * push)


@pointwise
def project(k: Vector, a: Vector) -> Vector:
    """The part of a mode that has no divergence."""
    squared = dot(k, k)
    return add(a, scale(-dot(k, a), scale((squared > 0) / (squared + (squared == 0)), k)))


@pointwise
def joint_decay(a: Number, b: Number) -> Number:
    """(1 + a)(1 + b) - 1. Viscous factors are held less one, which float32 resolves far better."""
    return a + b + a * b


@pointwise
def advance(
    k: Vector,
    advected: Vector,
    base: Vector,
    increment: Vector,
    decay: Number,
    push: Number,
    weights: tuple[Number, Number, Number, Number],
) -> tuple[Vector, Vector, Vector]:
    """One Runge-Kutta stage of one mode: the next stage's velocity, and both registers.

    `schemes.Stage` explains the weights; the last three arrive multiplied by the step.
    The force joins only here, after the shift is undone.
    """
    recall, to_stage, to_base, to_increment = weights
    force_x, force_y = force(k, push)
    slope = (advected[0] + force_x, advected[1] + force_y, advected[2])
    velocity = project(k, add(base, add(scale(recall, increment), scale(to_stage, slope))))
    base = add(base, scale(to_base, slope))
    increment = add(increment, scale(to_increment, slope))
    return (
        add(velocity, scale(decay, velocity)),
        add(base, scale(decay, base)),
        add(increment, scale(decay, increment)),
    )


@pointwise
def budget(k: Vector, velocity: Vector, push: Number) -> Vector:
    """A mode's share of ⟨u·u⟩, ⟨ω·ω⟩ and ⟨f·u⟩. One with k_z > 0 stands for its conjugate too."""
    u, v, w = velocity
    power = inner(u, u) + inner(v, v) + inner(w, w)
    power = power + (k[2] > 0) * power
    force_x, force_y = force(k, push)
    return power, dot(k, k) * power, inner(force_x, u) + inner(force_y, v)
