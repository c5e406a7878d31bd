"""The reservoir's inner loops, compiled. `extended` is the vector [state; input; 1]."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from echoshift.compiled.cache import kernel

Array = NDArray[np.float64]
_inlined = numba.njit(inline="always")


SATURATED = 20.0  # Beyond this, tanh is ±1 to the last bit.


@_inlined
def bounded_tanh(x: Any) -> Any:
    """tanh within ±SATURATED, to a few units in the last place, in arithmetic that vectorises.

    p / q is ten terms of Lambert's continued fraction for tanh(x / 4), which is then doubled twice.
    """
    y = 0.25 * x
    s = y * y
    p = y * (654729075 + s * (91891800 + s * (2837835 + s * (25740 + s * 55))))
    q = 654729075 + s * (310134825 + s * (18918900 + s * (315315 + s * (1485 + s))))
    p, q = 2 * p * q, p * p + q * q
    return 2 * p * q / (p * p + q * q)


@kernel
def relax(total: Array, previous: Array, leak: float) -> None:
    """total ← (1 - leak) previous + leak tanh(total), on flat arrays."""
    for node in range(len(total)):
        x = total[node]
        x = SATURATED if x > SATURATED else -SATURATED if x < -SATURATED else x
        total[node] = (1 - leak) * previous[node] + leak * bounded_tanh(x)


@_inlined
def _read_input(extended: Array, size: int, inputs: Array, time: int) -> None:
    for channel in range(inputs.shape[1]):
        extended[size + channel] = inputs[time, channel]


@_inlined
def _keep_state(extended: Array, state: Array, leak: float) -> None:
    relax(state, extended, leak)
    for node in range(len(state)):
        extended[node] = state[node]


@kernel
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


@kernel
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


@kernel
def multiply_sparse(
    starts: NDArray[Any], columns: NDArray[Any], values: Array, extended: Array, total: Array
) -> None:
    """A matrix in compressed rows times a batch, which lies along the second axis."""
    for row in range(len(total)):
        total[row] = 0
        for entry in range(starts[row], starts[row + 1], 2):  # In pairs, to save passes.
            other = min(entry + 1, starts[row + 1] - 1)
            a, b = values[entry], values[other] * (other > entry)
            first, second = columns[entry], columns[other]
            for run in range(total.shape[1]):
                total[row, run] += a * extended[first, run] + b * extended[second, run]
