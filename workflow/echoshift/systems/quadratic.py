"""Systems with a quadratic nonlinearity, which keep their form under Galerkin projection."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@numba.njit(cache=True)
def _slope(state: Array, operators: tuple[Array, Array, Array]) -> Array:
    stacked, mix, constant = operators
    size, pairs = mix.shape
    terms = stacked @ state
    for pair in range(size, size + pairs):
        for run in range(state.shape[1]):
            terms[pair, run] *= terms[pair + pairs, run]
    slope = mix @ terms[size : size + pairs]
    for row in range(size):
        for run in range(state.shape[1]):
            slope[row, run] += terms[row, run] + constant[row]
    return slope


@numba.njit(cache=True)
def _combine(a: Array, x: Array, b: Array, y: Array) -> Array:
    """a x + b y, with one factor for each row."""
    result = np.empty_like(x)
    for row in range(x.shape[0]):
        for run in range(x.shape[1]):
            result[row, run] = a[row] * x[row, run] + b[row] * y[row, run]
    return result


@numba.njit(cache=True, nogil=True)
def _etdrk4(
    state: Array, operators: tuple[Array, Array, Array], factors: Array, steps: int, samples: Array
) -> None:
    """Cox and Matthews' scheme, on states shaped (component, run), with a diagonal stiff part."""
    whole, half, kick = factors[0], factors[1], factors[2]
    first, middle, last, one = factors[3], factors[4], factors[5], np.ones(len(state))
    for sample in range(len(samples)):
        for _ in range(steps):
            start = _slope(state, operators)
            a = _combine(half, state, kick, start)
            at_a = _slope(a, operators)
            at_b = _slope(_combine(half, state, kick, at_a), operators)
            at_c = _slope(_combine(half, a, kick, 2 * at_b - start), operators)
            early = _combine(whole, state, first, start)
            state = _combine(one, early, one, _combine(middle, at_a + at_b, last, at_c))
        for row in range(state.shape[0]):
            for run in range(state.shape[1]):
                samples[sample, run, row] = state[row, run]


def _factors(rates: Array, dt: float) -> Array:
    """The scheme's weights, as means over a circle round each rate, which avoids cancellation."""
    z = dt * rates[:, None] + np.exp(1j * np.pi * (np.arange(32) + 0.5) / 32)
    weights = (
        (np.exp(z / 2) - 1) / z,
        (-4 - z + np.exp(z) * (4 - 3 * z + z**2)) / z**3,
        2 * (2 + z + np.exp(z) * (z - 2)) / z**3,
        (-4 - 3 * z - z**2 + np.exp(z) * (4 - z)) / z**3,
    )
    means = [dt * weight.mean(axis=1).real for weight in weights]
    return np.array([np.exp(dt * rates), np.exp(dt * rates / 2), *means])


@dataclass(frozen=True, eq=False)
class QuadraticSystem:
    """du/dt = stiff u + linear u + constant + mix ((left u) ∘ (right u)), sampled every `interval`.

    `stiff` is symmetric and is integrated exactly (ETDRK4). Where it is zero, the scheme is
    classical Runge-Kutta. Calling the system advances states shaped (run, component) by one
    interval, which makes it a one-step model for a hybrid forecaster.
    """

    stiff: Array
    linear: Array
    constant: Array
    left: Array
    right: Array
    mix: Array
    dt: float
    interval: float

    def galerkin(self, basis: Array) -> "QuadraticSystem":
        """The reduced model for a = basisᵀ u, where `basis` has orthonormal columns."""
        return replace(
            self,
            stiff=basis.T @ self.stiff @ basis,
            linear=basis.T @ self.linear @ basis,
            constant=basis.T @ self.constant,
            left=self.left @ basis,
            right=self.right @ basis,
            mix=basis.T @ self.mix,
        )

    @cached_property
    def _diagonalised(self) -> tuple[Array, tuple[tuple[Array, Array, Array], Array, int]]:
        rates, axes = np.linalg.eigh(self.stiff)
        turned = self.galerkin(axes)
        stacked = np.vstack([turned.linear, turned.left, turned.right])
        operators = stacked, np.ascontiguousarray(turned.mix), turned.constant
        steps = max(1, ceil(self.interval / self.dt - 1e-6))
        return axes, (operators, _factors(rates, self.interval / steps), steps)

    def trajectories(self, states: Array, count: int) -> Array:
        """The next `count` samples, shaped (sample, run, component)."""
        axes, scheme = self._diagonalised
        samples = np.empty((count, *states.shape))
        _etdrk4(axes.T @ states.T, *scheme, samples)
        with np.errstate(all="ignore"):
            return (samples.reshape(-1, len(axes)) @ axes.T).reshape(samples.shape)

    def __call__(self, states: Array) -> Array:
        return self.trajectories(states, 1)[0]
