"""The extended Kalman filter and smoother of a differential equation, and its free run.

    ds/dt = weights φ([1; s; u]),    y = the first entries of s, plus white noise

Time counts rows, and one classical Runge-Kutta step crosses a row. The features φ are products of
three entries of [1; s; u], and then radial nodes 1 / (1 + |[s; u] - centre|² / width²).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.compiled.cache import kernel
from echoshift.esn.readout import Array

TAILS = 8.0  # Degrees of freedom of the innovations, so that no one surprise rules a fit.
FORGETTING, BIASED = 0.05, 3.5  # The innovations' running mean: its rate, and its limit in errors.
FARTHEST = 50.0  # Deviations. A state that diverges is held here, and stays finite.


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


@kernel
def _rate(features: Features, weights: Array, point: Array, terms: Array, rate: Array) -> None:
    """Write φ to `terms` and ds/dt to `rate`, for a `point` [1; s; u]."""
    products, centres, width = features
    for term in range(len(products)):
        first, second, third = products[term]
        terms[term] = point[first] * point[second] * point[third]
    nodes = terms[len(products) :]
    nodes[:] = width**2
    for axis in range(len(centres)):
        for node in range(len(nodes)):
            nodes[node] += (point[axis + 1] - centres[axis, node]) ** 2
    for node in range(len(nodes)):
        nodes[node] = width**2 / nodes[node]
    np.dot(weights, terms, rate)


@kernel
def _jacobian(features: Features, weights: Array, point: Array, terms: Array) -> Array:
    """Return the derivative of ds/dt by s, given the `terms` at that point."""
    products, centres, width = features
    slopes = np.zeros((len(point), len(terms)))
    for term in range(len(products)):
        first, second, third = products[term]
        slopes[first, term] += point[second] * point[third]
        slopes[second, term] += point[first] * point[third]
        slopes[third, term] += point[first] * point[second]
    nodes = terms[len(products) :]
    for axis in range(len(weights)):
        own = slopes[axis + 1, len(products) :]
        for node in range(len(nodes)):
            own[node] = 2 / width**2 * nodes[node] ** 2 * (centres[axis, node] - point[axis + 1])
    return weights @ slopes[1 : len(weights) + 1].T


@kernel
def _step(
    features: Features, weights: Array, state: Array, points: Array, terms: Array, rates: Array
) -> None:
    """Advance `state` by a row. The other arrays keep the four stages, and `points` has u."""
    for stage, reach in enumerate((0.0, 0.5, 0.5, 1.0)):
        for axis in range(len(state)):
            points[stage, axis + 1] = state[axis] + (reach * rates[stage - 1, axis] if stage else 0)
        _rate(features, weights, points[stage], terms[stage], rates[stage])
    for axis in range(len(state)):
        change = (rates[0, axis] + 2 * (rates[1, axis] + rates[2, axis]) + rates[3, axis]) / 6
        state[axis] = np.fmin(np.fmax(state[axis] + change, -FARTHEST), FARTHEST)


@kernel
def _tangent(features: Features, weights: Array, points: Array, terms: Array) -> Array:
    """Return the derivative of the step that left these stages."""
    identity = np.eye(len(weights))
    found, slope = identity.copy(), np.zeros_like(identity)
    for stage, (reach, share) in enumerate(((0.0, 1.0), (0.5, 2.0), (0.5, 2.0), (1.0, 1.0))):
        slope = _jacobian(features, weights, points[stage], terms[stage]) @ (
            identity + reach * slope
        )
        found += share / 6 * slope
    return found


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
    points = np.ones((4, 1 + order + inputs.shape[1]))
    terms, rates = np.empty((4, count)), np.empty((4, order))
    state, covariance = start[0].copy(), np.diag(start[1])
    sensitivity, biases = np.zeros((order, slopes.shape[2])), np.zeros(measured)
    for row in range(rows):
        if row:
            points[:, order + 1 :] = inputs[row]
            _step(features, weights, state, points, terms, rates)
            tangent = _tangent(features, weights, points, terms)
            covariance = tangent @ covariance @ tangent.T
            if not np.trace(covariance) < FARTHEST**2:  # It has lost the state, and starts afresh.
                tangent[:], covariance[:], state[:] = 0.0, np.eye(order), 0.0
                sensitivity[:], terms[:] = 0.0, 0.0
            covariance = (covariance + covariance.T) / 2 + np.diag(noises[0])
            if watchful and np.abs(biases).max() > BIASED * np.sqrt(FORGETTING / 2):
                covariance += np.eye(order) * FORGETTING * (biases**2 * noises[1]).max()
            found.tangents[row] = tangent
            if slopes.size:
                sensitivity = _carry(sensitivity, tangent, terms)
        for output in range(measured):
            innovation = outputs[row, output] - state[output]
            if np.isnan(innovation):
                continue
            variance = covariance[output, output] + noises[1][output]
            gain = covariance[output] / variance
            biases[output] += FORGETTING * (innovation / np.sqrt(variance) - biases[output])
            found.gains[row, output] = gain
            found.innovations[row, output], found.variances[row, output] = innovation, variance
            if slopes.size:
                slopes[row, output] = sensitivity[output]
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
    found, points = np.empty_like(shocks), np.ones((4, 1 + order + inputs.shape[2]))
    terms, rates = np.empty((4, count)), np.empty((4, order))
    for run in range(len(starts)):
        state, own = starts[run].copy(), weights[run % len(weights)]
        for row in range(shocks.shape[1]):
            points[:, order + 1 :] = inputs[run, row]
            _step(features, own, state, points, terms, rates)
            state += shocks[run, row]
            found[run, row] = state
    return found
