"""The reservoir's inner loops, compiled. `extended` is the vector [state; input; 1]."""

from math import copysign, factorial
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
_compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
_inlined = numba.njit(inline="always")

_HALVINGS = 7
_TAYLOR = tuple(1 / factorial(power) for power in range(12, 0, -1))


@_inlined
def _tanh(x: float) -> float:
    """tanh to a few units in the last place, in plain arithmetic so that loops over it vectorise.

    It is -e / (2 + e) with e = exp(-2|x|) - 1, from a series at a halved argument, doubled back.
    """
    small = (20.0 if abs(x) > 20.0 else abs(x)) * (-2 / 2**_HALVINGS)
    e = 0.0
    for coefficient in _TAYLOR:
        e = e * small + coefficient
    e *= small
    for _ in range(_HALVINGS):
        e *= e + 2
    return copysign(e / (2 + e), x)


@_compiled
def relax(total: Array, previous: Array, leak: float) -> None:
    """total ← (1 - leak) previous + leak tanh(total), on flat arrays."""
    for node in range(len(total)):
        total[node] = (1 - leak) * previous[node] + leak * _tanh(total[node])


@_inlined
def _read_input(extended: Array, size: int, inputs: Array, time: int) -> None:
    for channel in range(inputs.shape[1]):
        extended[size + channel] = inputs[time, channel]


@_inlined
def _keep_state(extended: Array, state: Array, leak: float) -> None:
    relax(state, extended, leak)
    for node in range(len(state)):
        extended[node] = state[node]


@_compiled
def drive_dense(columns: Array, leak: float, extended: Array, inputs: Array, states: Array) -> None:
    """`columns` is the transposed weight matrix. `extended` is advanced in place."""
    size, grouped = states.shape[1], len(columns) // 4 * 4
    for time in range(len(inputs)):
        _read_input(extended, size, inputs, time)
        total = states[time]
        total[:] = 0
        for j in range(0, grouped, 4):  # Four columns at once save loads and stores of `total`.
            a, b, c, d = extended[j], extended[j + 1], extended[j + 2], extended[j + 3]
            for i in range(size):
                total[i] += (a * columns[j, i] + b * columns[j + 1, i]) + (
                    c * columns[j + 2, i] + d * columns[j + 3, i]
                )
        for j in range(grouped, len(columns)):
            a = extended[j]
            for i in range(size):
                total[i] += a * columns[j, i]
        _keep_state(extended, total, leak)


@_compiled
def drive_sparse(
    entries: tuple[NDArray[Any], NDArray[Any], Array],
    leak: float,
    extended: Array,
    inputs: Array,
    states: Array,
) -> None:
    """`entries` holds the weights' rows, columns and values."""
    rows, columns, values = entries
    for time in range(len(inputs)):
        _read_input(extended, states.shape[1], inputs, time)
        total = states[time]
        total[:] = 0
        for entry in range(len(values)):
            total[rows[entry]] += values[entry] * extended[columns[entry]]
        _keep_state(extended, total, leak)
