"""The extended Kalman filter and smoother of a differential equation, and its free run.

    ds/dt = weights φ([1; s; u]),    y = the first entries of s, plus white noise

Time counts rows, and one classical Runge-Kutta step crosses a row. The features φ are products of
three entries of [1; s; u], and then radial nodes 1 / (1 + |[s; u] - centre|² / width²).
"""

from functools import partial
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from echoshift.compiled.cache import cached, kernel
from echoshift.esn.readout import Array

TAILS = 8.0  # Degrees of freedom of the innovations, so that no one surprise rules a fit.
FORGETTING, BIASED = 0.05, 3.5  # The innovations' running mean: its rate, and its limit in errors.
FARTHEST = 50.0  # Deviations. A state that diverges is held here, and stays finite.

_inlined = numba.njit(inline="always")
_summing = partial(cached, error_model="numpy", fastmath={"contract", "reassoc"})  # In any order.


class Features(NamedTuple):
    """What the right-hand side is made of."""

    products: NDArray[np.int64]  # (term, 3): the entries of [1; s; u] that each term multiplies.
    centres: Array  # (state + input, node)
    width: float


class Passage(NamedTuple):
    """What the filter found in each row. Outputs update the state one after the other."""

    states: Array  # (row, state), after the row's measurements.
    covariances: Array  # (row, state, state), likewise.
    tangents: Array  # (row, state, state): the derivative of the step into that row.
    gains: Array  # (row, output, state)
    innovations: Array  # (row, output), and 0 where nothing was measured.
    variances: Array  # (row, output): of those, and infinite where nothing was measured.


class _Stages(NamedTuple):
    """The four stages of the latest step, and room for its derivative. No row allocates any."""

    points: Array  # (stage, entry): [1; s; u]
    terms: Array  # (stage, term): φ
    rates: Array  # (stage, state): ds/dt
    slopes: Array  # (entry, term): the derivative of φ
    squares: Array  # (3, state, state)


@kernel
def _stages(order: int, inputs: int, count: int) -> _Stages:
    entries = 1 + order + inputs
    parts = np.ones((4, entries)), np.zeros((4, count)), np.zeros((4, order))
    return _Stages(*parts, np.zeros((entries, count)), np.zeros((3, order, order)))


@_inlined
def _times_transposed(left: Array, right: Array, product: Array) -> None:
    """Write `left` times the transpose of `right`. At these sizes, calling BLAS would cost more."""
    for row in range(len(left)):
        for column in range(len(right)):
            total = 0.0
            for index in range(left.shape[1]):
                total += left[row, index] * right[column, index]
            product[row, column] = total


@_inlined
def _terms(features: Features, point: Array, terms: Array) -> None:
    """Write φ for a `point` [1; s; u]."""
    products, centres, width = features
    for term in range(len(products)):
        first, second, third = products[term, 0], products[term, 1], products[term, 2]
        terms[term] = point[first] * point[second] * point[third]
    nodes = terms[len(products) :]
    nodes[:] = width**2
    for axis in range(len(centres)):
        for node in range(len(nodes)):
            nodes[node] += (point[axis + 1] - centres[axis, node]) ** 2
    for node in range(len(nodes)):
        nodes[node] = width**2 / nodes[node]


@_inlined
def _slopes(features: Features, point: Array, terms: Array, slopes: Array) -> None:
    """Write the derivative of φ by each entry of a `point`, given the `terms` there."""
    products, centres, width = features
    slopes[:, : len(products)] = 0
    for term in range(len(products)):
        first, second, third = products[term, 0], products[term, 1], products[term, 2]
        slopes[first, term] += point[second] * point[third]
        slopes[second, term] += point[first] * point[third]
        slopes[third, term] += point[first] * point[second]
    nodes, factor = terms[len(products) :], 2 / width**2
    for axis in range(len(centres)):
        own = slopes[axis + 1, len(products) :]
        for node in range(len(nodes)):
            own[node] = factor * nodes[node] ** 2 * (centres[axis, node] - point[axis + 1])


@_summing
def _step(features: Features, weights: Array, state: Array, stages: _Stages) -> None:
    """Advance `state` by a row. The stages' points hold u already."""
    points, terms, rates, _, _ = stages
    for stage, reach in enumerate((0.0, 0.5, 0.5, 1.0)):
        for axis in range(len(state)):
            points[stage, axis + 1] = state[axis] + (reach * rates[stage - 1, axis] if stage else 0)
        _terms(features, points[stage], terms[stage])
        _times_transposed(terms[stage : stage + 1], weights, rates[stage : stage + 1])
    for axis in range(len(state)):
        change = (rates[0, axis] + 2 * (rates[1, axis] + rates[2, axis]) + rates[3, axis]) / 6
        state[axis] = np.fmin(np.fmax(state[axis] + change, -FARTHEST), FARTHEST)


@_summing
def _tangent(features: Features, weights: Array, stages: _Stages, tangent: Array) -> None:
    """Write the derivative of the step that left these stages."""
    points, terms, _, slopes, squares = stages
    order, jacobian, of_point, of_rate = len(weights), squares[0], squares[1], squares[2]
    for stage, reach in enumerate((0.0, 0.5, 0.5, 1.0)):
        for row, column in np.ndindex(order, order):
            of_point[column, row] = (row == column) + (reach * of_rate[row, column] if stage else 0)
        _slopes(features, points[stage], terms[stage], slopes)
        _times_transposed(weights, slopes[1 : order + 1], jacobian)
        _times_transposed(jacobian, of_point, of_rate)
        for row, column in np.ndindex(order, order):
            earlier = tangent[row, column] if stage else row == column
            tangent[row, column] = earlier + of_rate[row, column] / (3 if 0 < stage < 3 else 6)


@kernel
def _carry(sensitivity: Array, tangent: Array, terms: Array) -> Array:
    """Return the derivative of the state by the weights, one step on, by Simpson's rule."""
    found, count = tangent @ sensitivity, terms.shape[1]
    for row in range(len(tangent)):
        for equation in range(len(tangent)):
            own = found[row, equation * count : (equation + 1) * count]
            early, late = tangent[row, equation] / 6, (row == equation) / 6
            for term in range(count):
                middle = terms[1, term] + terms[2, term]
                own[term] += early * (terms[0, term] + middle) + late * (middle + terms[3, term])
    return found


@kernel
def filtered(
    features: Features,
    weights: Array,
    noises: tuple[Array, Array],
    start: tuple[Array, Array],
    inputs: Array,
    outputs: Array,
    slopes: Array,
    watchful: bool,
) -> Passage:
    """Run the filter from a `start`, which is a mean and its variances. NaN is not measured.

    `noises` are the variances that each row adds to each state, and those of the measurements.
    Unless it is empty, `slopes` (row, output, weight) gets the derivative of each predicted output.
    A `watchful` filter adds process noise while its innovations keep one sign, to regain the state.
    """
    (rows, measured), (order, count) = outputs.shape, weights.shape
    found = Passage(
        np.empty((rows, order)),
        np.empty((rows, order, order)),
        np.zeros((rows, order, order)),
        np.zeros((rows, measured, order)),
        np.zeros((rows, measured)),
        np.full((rows, measured), np.inf),
    )
    stages = _stages(order, inputs.shape[1], count)
    spare = stages.squares[0]
    state, covariance = start[0].copy(), np.diag(start[1])
    sensitivity, biases = np.zeros((order, slopes.shape[2])), np.zeros(measured)
    for row in range(rows):
        if row:
            stages.points[:, order + 1 :], tangent = inputs[row], found.tangents[row]
            _step(features, weights, state, stages)
            _tangent(features, weights, stages, tangent)
            _times_transposed(tangent, covariance, spare)
            _times_transposed(spare, tangent, covariance)
            if not np.trace(covariance) < FARTHEST**2:  # It has lost the state, and starts afresh.
                tangent[:], covariance[:], state[:] = 0.0, np.eye(order), 0.0
                sensitivity[:], stages.terms[:] = 0.0, 0.0
            added = 0.0
            if watchful and np.abs(biases).max() > BIASED * np.sqrt(FORGETTING / 2):
                added = FORGETTING * (biases**2 * noises[1]).max()
            for axis in range(order):
                covariance[axis, axis] += noises[0][axis] + added
                for other in range(axis):  # Chaos would amplify an asymmetry from round-off.
                    covariance[axis, other] = covariance[other, axis]
            if slopes.size:
                sensitivity = _carry(sensitivity, tangent, stages.terms)
        for output in range(measured):
            innovation = outputs[row, output] - state[output]
            if np.isnan(innovation):
                continue
            variance = covariance[output, output] + noises[1][output]
            gain = found.gains[row, output]
            for axis in range(order):
                gain[axis] = covariance[output, axis] / variance
            biases[output] += FORGETTING * (innovation / np.sqrt(variance) - biases[output])
            found.innovations[row, output], found.variances[row, output] = innovation, variance
            for weight in range(slopes.shape[2]):
                slopes[row, output, weight] = sensitivity[output, weight]
            for axis in range(order):
                state[axis] += gain[axis] * innovation
                for other in range(order):
                    covariance[axis, other] -= gain[axis] * gain[other] * variance
                for weight in range(slopes.shape[2]):
                    sensitivity[axis, weight] -= gain[axis] * slopes[row, output, weight]
        found.states[row], found.covariances[row] = state, covariance
    return found


@kernel
def smoothed(passage: Passage) -> tuple[Array, Array, Array]:
    """Return the states given all rows, by Durbin & Koopman's backward recursion.

    Also returned, for the process noise and then the measurements' noise, are the sums of squares
    that were observed and expected, shaped (2, column). They agree at the greatest likelihood.
    """
    (rows, measured), order = passage.innovations.shape, passage.states.shape[1]
    states, process, noise = passage.states.copy(), np.zeros((2, order)), np.zeros((2, measured))
    pull, spread = np.zeros(order), np.zeros((order, order))
    for row in range(rows - 1, -1, -1):
        states[row] += passage.covariances[row] @ pull
        for output in range(measured - 1, -1, -1):
            gain, variance = passage.gains[row, output], passage.variances[row, output]
            carried = spread @ gain
            surprise = passage.innovations[row, output] / variance - gain @ pull
            expected = 1 / variance + gain @ carried
            noise[0, output] += surprise**2
            noise[1, output] += expected
            pull[output] += surprise
            spread[output] -= carried
            spread[:, output] -= carried
            spread[output, output] += expected
        if row:
            process[0] += pull**2
            process[1] += np.diag(spread)
        tangent = passage.tangents[row]
        pull, spread = pull @ tangent, tangent.T @ spread @ tangent
        spread = (spread + spread.T) / 2  # Chaos would amplify an asymmetry from round-off.
    return states, process, noise


@kernel
def free_runs(
    features: Features, weights: Array, starts: Array, inputs: Array, shocks: Array
) -> Array:
    """Return states shaped like `shocks`, (run, row, state), which are added after each step.

    The runs take their weights in turn from `weights`, shaped (draw, state, feature).
    """
    _, order, count = weights.shape
    found, stages = np.empty_like(shocks), _stages(order, inputs.shape[2], count)
    for run in range(len(starts)):
        state, own = starts[run].copy(), weights[run % len(weights)]
        for row in range(shocks.shape[1]):
            stages.points[:, order + 1 :] = inputs[run, row]
            _step(features, own, state, stages)
            for axis in range(order):
                found[run, row, axis] = state[axis] = state[axis] + shocks[run, row, axis]
    return found
