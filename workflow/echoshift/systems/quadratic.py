"""Systems with a quadratic nonlinearity, which keep their form under Galerkin projection."""

from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from echoshift.compiled.cache import cached
from echoshift.systems.portable import DIGITS, Array, matmul, product


class _Operators(NamedTuple):
    """In the eigenvectors of the stiff part. Matrices are transposed."""

    stacked: Array  # left; right, unless it is the same; linear, unless it is zero.
    right_at: int
    linear_at: int
    mix: Array
    constant: Array
    axes: Array
    portable: bool


@cached
def _apply(transposed: Array, states: Array, portable: bool) -> Array:
    if portable:
        return np.ascontiguousarray(product(np.ascontiguousarray(states.T), transposed).T)
    return transposed.T @ states


@cached
def _slope(state: Array, operators: _Operators) -> Array:
    stacked, right_at, linear_at, mix, constant, _, portable = operators
    pairs, size = mix.shape
    terms = _apply(stacked, state, portable)
    for pair in range(pairs):
        left, right = terms[pair], terms[right_at + pair]
        for run in range(len(left)):
            left[run] *= right[run]
    slope = _apply(mix, terms[:pairs], portable)
    for row in range(size):
        for run in range(state.shape[1]):
            slope[row, run] += constant[row]
    for row in range(len(terms) - linear_at):
        for run in range(state.shape[1]):
            slope[row, run] += terms[linear_at + row, run]
    return slope


@cached
def _combine(a: Array, x: Array, b: Array, y: Array) -> Array:
    """a x + b y, with one factor for each row."""
    result = np.empty_like(x)
    for row in range(x.shape[0]):
        for run in range(x.shape[1]):
            result[row, run] = a[row] * x[row, run] + b[row] * y[row, run]
    return result


@cached
def _etdrk4(
    state: Array, operators: _Operators, factors: Array, steps: int, samples: Array
) -> None:
    """Cox and Matthews' scheme, on states shaped (component, run), with a diagonal stiff part."""
    whole, half, kick = factors[0], factors[1], factors[2]
    first, middle, last, one = factors[3], factors[4], factors[5], np.ones(len(state))
    state = _apply(np.ascontiguousarray(operators.axes.T), state, operators.portable)
    for sample in range(samples.shape[1]):
        for _ in range(steps):
            start = _slope(state, operators)
            a = _combine(half, state, kick, start)
            at_a = _slope(a, operators)
            at_b = _slope(_combine(half, state, kick, at_a), operators)
            at_c = _slope(_combine(half, a, kick, 2 * at_b - start), operators)
            early = _combine(whole, state, first, start)
            state = _combine(one, early, one, _combine(middle, at_a + at_b, last, at_c))
        values = _apply(operators.axes, state, operators.portable)
        for run in range(state.shape[1]):
            for row in range(state.shape[0]):
                samples[run, sample, row] = values[row, run]


def _factors(rate: float, dt: float) -> list[float]:
    """The scheme's weights for one rate, with digits enough to survive the cancellation near 0."""
    with localcontext(prec=DIGITS):
        h = Decimal(dt)
        z = Decimal(rate) * h if abs(rate * dt) > 1e-18 else Decimal("1e-18")
        whole, half = z.exp(), (z / 2).exp()
        weights = (
            (half - 1) / z,
            (-4 - z + whole * (4 - 3 * z + z**2)) / z**3,
            2 * (2 + z + whole * (z - 2)) / z**3,
            (-4 - 3 * z - z**2 + whole * (4 - z)) / z**3,
        )
        return [float(each) for each in (whole, half, *(h * weight for weight in weights))]


@dataclass(frozen=True, eq=False)
class QuadraticSystem:
    """du/dt = stiff u + linear u + constant + mix ((left u) ∘ (right u)), sampled every `interval`.

    `stiff` is symmetric and is integrated exactly (ETDRK4). Where it is zero, the scheme is
    classical Runge-Kutta. Calling the system advances states shaped (run, component) by one
    interval, which makes it a one-step model for a hybrid forecaster.

    `spectrum` holds the eigenvalues and eigenvectors of `stiff`. With it, or if `stiff` is zero,
    `trajectories` gives the same bits on any processor.
    """

    stiff: Array
    linear: Array
    constant: Array
    left: Array
    right: Array
    mix: Array
    dt: float
    interval: float
    spectrum: tuple[Array, Array] | None = None

    def galerkin(self, basis: Array) -> "QuadraticSystem":
        """The reduced model for a = basisᵀ u, where `basis` has orthonormal columns."""
        return replace(
            self,
            stiff=matmul(basis.T, self.stiff, basis),
            linear=matmul(basis.T, self.linear, basis),
            constant=matmul(self.constant[None], basis)[0],
            left=matmul(self.left, basis),
            right=matmul(self.right, basis),
            mix=matmul(basis.T, self.mix),
            spectrum=None,
        )

    @cached_property
    def _diagonalised(self) -> tuple[_Operators, Array, int]:
        rates, axes = self.spectrum or np.linalg.eigh(self.stiff)
        turned = self.galerkin(axes)
        right_at = 0 if np.array_equal(self.left, self.right) else len(self.left)
        parts = [turned.left] + [turned.right] * bool(right_at)
        parts += [turned.linear] * bool(self.linear.any())
        stacked, mix, back = (each.T.copy() for each in (np.vstack(parts), turned.mix, axes))
        linear_at = right_at + len(self.left)
        operators = _Operators(stacked, right_at, linear_at, mix, turned.constant, back, True)
        steps = max(1, ceil(self.interval / self.dt - 1e-6))
        factors = np.array([_factors(rate, self.interval / steps) for rate in rates.tolist()])
        return operators, factors.T.copy(), steps

    def trajectories(self, states: Array, count: int, portable: bool = True) -> Array:
        """The next `count` samples, shaped (sample, run, component). If not `portable`, by BLAS."""
        operators, factors, steps = self._diagonalised
        samples = np.empty((len(states), count, states.shape[1]))
        columns = np.array(states.T, np.float64, order="C")
        _etdrk4(columns, operators._replace(portable=portable), factors, steps, samples)
        return samples.swapaxes(0, 1)

    def __call__(self, states: Array) -> Array:
        return self.trajectories(states, 1, portable=False)[0]
