"""Many closed-loop runs at once, sixteen to a SIMD pack.

`kernels.run_freely` is the same recurrence for one long run, which leaves no lane idle.
"""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from echoshift.compiled.cache import kernel
from echoshift.compiled.simd import LANES, as_floats, larger, load, store
from echoshift.esn.features import FeatureMap
from echoshift.esn.kernels import SATURATED, bounded_tanh
from echoshift.esn.radial import RadialMap
from echoshift.esn.readout import Array

RUNS = 2 * LANES
_inlined = numba.njit(inline="always")


@_inlined
def _get(packs: Any, row: int) -> Any:
    return as_floats(load(packs, LANES * row))


@_inlined
def _dot(weights: Array, packs: Any, zero: Any) -> Any:
    a = b = c = d = zero  # Four sums, so that none waits for the one before.
    whole = len(weights) // 4 * 4
    for i in range(0, whole, 4):
        a = a + weights[i] * _get(packs, i)
        b = b + weights[i + 1] * _get(packs, i + 1)
        c = c + weights[i + 2] * _get(packs, i + 2)
        d = d + weights[i + 3] * _get(packs, i + 3)
    for i in range(whole, len(weights)):
        a = a + weights[i] * _get(packs, i)
    return (a + b) + (c + d)


@_inlined
def _shift(packs: Any, start: int, stop: int, by: int) -> None:
    for row in range(stop - 1, start + by - 1, -1):
        store(packs, LANES * row, _get(packs, row - by))


@kernel
def _advance(
    wiring: tuple[NDArray[Any], NDArray[Any], Array],
    leak: float,
    centres: Array,
    squared: bool,
    edges: tuple[int, int],
    readouts: Array,
    limits: Array,
    states: Array,
    inputs: Array,
    outputs: Array,
) -> None:
    """`states` is (readout, group, feature, lane). Outputs that are not NaN are fed back."""
    (starts, columns, values), (nodes, fed_back), width = wiring, edges, states.shape[2]
    totals = np.empty((max(len(starts), width), RUNS)).view(np.complex128)
    answers, norms = np.empty((readouts.shape[1], RUNS)), 1 + (centres**2).sum(axis=1)
    answer_packs = answers.view(np.complex128)
    for index, group in np.ndindex(states.shape[:2]):
        state, first = states[index, group], group * RUNS
        packs, lanes = state.view(np.complex128), min(RUNS, outputs.shape[1] - first)
        one = _get(packs, width - 1)
        zero, least = 0.0 * one, -SATURATED * one
        for time in range(outputs.shape[2]):
            _shift(packs, nodes, fed_back, inputs.shape[3])
            for channel in range(inputs.shape[3]):
                for lane in range(lanes):
                    state[nodes + channel, lane] = inputs[index, first + lane, time, channel]
            norm = zero
            for row in range(len(starts) - 1):
                total = zero
                for entry in range(starts[row], starts[row + 1]):
                    total = total + values[entry] * _get(packs, columns[entry])
                store(totals, LANES * row, total)
                norm = norm + total * total
            if len(centres):
                for node in range(nodes):
                    across = _dot(centres[node], totals, zero)
                    store(packs, LANES * node, 1.0 / (norms[node] + norm - 2.0 * across))
            else:
                for node in range(nodes):
                    new = bounded_tanh(larger(-larger(-_get(totals, node), least), least))
                    store(packs, LANES * node, (1 - leak) * _get(packs, node) + leak * new)
            if squared:
                for row in range(width):
                    value = _get(packs, row)
                    store(totals, LANES * row, value * value if row % 2 and row < nodes else value)
            for output in range(len(answers)):
                answer = _dot(readouts[index, output], totals if squared else packs, zero)
                answer = larger(answer, limits[0, output] * one)
                store(answer_packs, LANES * output, -larger(-answer, -limits[1, output] * one))
            _shift(packs, fed_back, width - 1, len(answers))
            for lane in range(lanes):
                given = outputs[index, first + lane, time]
                for output in range(len(answers)):
                    if np.isnan(given[output]):
                        given[output] = answers[output, lane]
                    state[fed_back + output, lane] = given[output]


class Runs:
    """Every readout of a feature map, run from every start, with outputs held within `limits`.

    readouts: (readout, feature, output).
    states: (start, feature), with the latest outputs already among the delays.
    squared: whether the readout sees the square of every second node, as in Lesjak & Doan.
    """

    def __init__(
        self,
        features: FeatureMap,
        readouts: Array,
        states: Array,
        limits: Array,
        squared: bool = False,
    ) -> None:
        weights, centres = sparse.csr_array(features.reservoir.weights), np.empty((0, 0))
        columns = weights.indices
        if isinstance(features, RadialMap):
            weights, centres = features.projection, np.ascontiguousarray(features.centres)
            columns = weights.indices + features.nodes
        wiring = weights.indptr.astype(np.uint32), columns.astype(np.uint32), weights.data
        edges = features.nodes, features.width - 1 - readouts.shape[2] * features.output_lags
        groups = np.resize(states, (-(-len(states) // RUNS), RUNS, features.width))
        self._shape = len(readouts), len(states)
        self._fixed = (
            *(wiring, float(features.reservoir.leak), centres, squared, edges),
            np.ascontiguousarray(readouts.swapaxes(1, 2)),
            np.ascontiguousarray(limits, np.float64),
            np.array([groups.swapaxes(1, 2)] * len(readouts), order="C"),
        )

    def advance(self, inputs: Array, known: Array) -> Array:
        """`known` outputs, with the forecast where they are NaN.

        Both arguments are shaped (..., start, time, column), and the result (readout, ...).
        """
        inputs, outputs = (
            np.array(np.broadcast_to(each, (*self._shape, *each.shape[-2:])), order="C")
            for each in (inputs, known)
        )
        _advance(*self._fixed, inputs, outputs)
        return outputs
