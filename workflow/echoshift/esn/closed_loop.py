"""Many closed-loop runs at once, sixteen to a SIMD pack.

`filtering.kernels` has the same recurrence for one long run, which leaves no lane idle.
"""

from typing import Any

import numba
import numpy as np
from llvmlite.binding import get_host_cpu_features
from numpy.typing import NDArray
from scipy import sparse

from echoshift.compiled.cache import kernel
from echoshift.compiled.simd import LANES, as_floats, larger, load, store
from echoshift.esn.features import FeatureMap
from echoshift.esn.kernels import SATURATED, bounded_tanh
from echoshift.esn.radial import RadialMap
from echoshift.esn.readout import Array

RUNS = 2 * LANES
_WIDE_REGISTERS = bool(get_host_cpu_features().get("avx512f"))
_inlined = numba.njit(inline="always")


@kernel
def _aligned(rows: int) -> Array:
    """Each row starts a cache line. A load across two lines takes twice as long."""
    spare = np.empty((rows + 1) * RUNS)
    skip = -np.int64(spare.ctypes.data) % 64 // 8
    return spare[skip : skip + rows * RUNS].reshape(rows, RUNS)


@_inlined
def _get(packs: Any, row: int) -> Any:
    return as_floats(load(packs, LANES * row))


@_inlined
def _multiply(matrix: Array, packs: Any, zero: Any, products: Any) -> None:
    """Multiply as many rows at a time as the registers hold, since those share each load."""
    last = len(matrix) - 1
    for first in range(0, len(matrix), 4 if _WIDE_REGISTERS else 2):
        second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a = b = c = d = zero
        for column in range(matrix.shape[1]):
            pack = _get(packs, column)
            a, b = a + matrix[first, column] * pack, b + matrix[second, column] * pack
            c, d = c + matrix[third, column] * pack, d + matrix[fourth, column] * pack
        store(products, LANES * first, a)
        store(products, LANES * second, b)
        if _WIDE_REGISTERS:  # Otherwise the compiler drops c and d.
            store(products, LANES * third, c)
            store(products, LANES * fourth, d)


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
    totals, answers = (
        _aligned(max(len(starts), width)).view(np.complex128),
        _aligned(len(limits[0])),
    )
    state, norms = _aligned(width), 1 + (centres**2).sum(axis=1)
    packs, answer_packs = state.view(np.complex128), answers.view(np.complex128)
    for index, group in np.ndindex(len(states), states.shape[1]):
        state[:] = states[index, group]
        first, readout = group * RUNS, readouts[index]
        lanes = min(RUNS, outputs.shape[1] - first)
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
                _multiply(centres, totals, zero, packs)
                for node in range(nodes):
                    store(packs, LANES * node, 1.0 / (norms[node] + norm - 2.0 * _get(packs, node)))
            else:
                for node in range(nodes):
                    new = bounded_tanh(larger(-larger(-_get(totals, node), least), least))
                    store(packs, LANES * node, (1 - leak) * _get(packs, node) + leak * new)
            if squared:
                for row in range(width):
                    pack = _get(packs, row)
                    store(totals, LANES * row, pack * pack if row % 2 and row < nodes else pack)
            _multiply(readout, totals if squared else packs, zero, answer_packs)
            for output in range(len(answers)):
                answer = larger(_get(answer_packs, output), limits[0, output] * one)
                store(answer_packs, LANES * output, -larger(-answer, -limits[1, output] * one))
            _shift(packs, fed_back, width - 1, len(answers))
            for lane in range(lanes):
                for output in range(len(answers)):
                    place = index, first + lane, time, output
                    if np.isnan(outputs[place]):
                        outputs[place] = answers[output, lane]
                    state[fed_back + output, lane] = outputs[place]
        states[index, group] = state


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
        # A kernel's readout has no weight on its older delays, which may be most of the features.
        read = 1 + np.flatnonzero(readouts.any(axis=(0, 2))).max(initial=0)
        self._shape = len(readouts), len(states)
        self._fixed = (
            *(wiring, float(features.reservoir.leak), centres, squared, edges),
            np.ascontiguousarray(readouts[:, :read].swapaxes(1, 2)),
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
