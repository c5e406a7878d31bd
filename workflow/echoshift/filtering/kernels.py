"""The compiled loops of `models.network`'s equation and of its ensemble Kalman filter.

A network's vector [z; y] is stored flat, with the values of all its particles side by side.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.typed import List

from echoshift.compiled.cache import kernel
from echoshift.esn.kernels import SATURATED, bounded_tanh
from echoshift.esn.readout import Array

PARTICLES = 32  # The filter is exact for a linear model with fewer states than this.
AGREED = 1e-3  # Of the noise's variance. Once the particles are this close, one stands for all.
PATIENCE = 0.95  # A disagreement is remembered by this factor a row, as it may pass through zero.

_inlined = numba.njit(inline="always")


def _for_lanes(lanes: int) -> tuple[Callable[..., None], Callable[..., None]]:
    """Compile the two halves of a row for a fixed number of particles, so that they vectorise."""

    @_inlined
    def multiply(matrix: Any, vector: Array, product: Array) -> None:
        rows, columns, values = matrix
        product[:] = 0
        for entry in range(len(values)):
            row, column = np.uint64(rows[entry] * lanes), np.uint64(columns[entry] * lanes)
            value = values[entry]
            for lane in range(np.uint64(lanes)):
                product[row + np.uint64(lane)] += value * vector[column + np.uint64(lane)]

    @numba.njit(error_model="numpy", fastmath={"contract", "reassoc"}, forceinline=True)
    def answer(network: Any, seen: Array, z: Array, spare: Array) -> None:
        nodes, (outputs, width) = network.nodes * lanes, network.readout.shape
        for column in range(len(seen)):
            for lane in range(lanes):
                z[nodes + column * lanes + lane] = seen[column]
        multiply(network.node_weights, z, spare[:nodes])
        for node in range(nodes):
            total = min(max(spare[node], -SATURATED), SATURATED)
            z[node] = (1 - network.leak) * z[node] + network.leak * bounded_tanh(total)
        for output in range(outputs):
            weights, y = network.readout[output], z[(width + output) * lanes :]
            if lanes == 1:
                total = 0.0
                for index in range(width):
                    total += weights[index] * z[index]
                y[0] = total
            else:
                spare[:lanes] = 0
                for index in range(width):
                    for lane in range(lanes):
                        spare[lane] += weights[index] * z[index * lanes + lane]
                for lane in range(lanes):
                    y[lane] = spare[lane]

    @numba.njit(error_model="numpy", fastmath={"contract"}, forceinline=True)
    def move_on(network: Any, inputs: int, z: Array, spare: Array) -> None:
        (outputs, width), bound = network.readout.shape, network.bound
        first, last = (network.nodes + inputs) * lanes, (width - 1) * lanes
        multiply(network.transition, z, spare[: last - first])
        state = z[first:last]
        for index in range(len(state)):
            state[index] = spare[index]
        for index in range(width * lanes, (width + outputs) * lanes):
            if not abs(z[index]) <= bound:
                z[index] = bound if z[index] > 0 else -bound
                for lost in range(network.restart_from, width - 1):
                    z[lost * lanes + index % lanes] = 0

    return answer, move_on


_answer_one, _move_one_on = _for_lanes(1)
_answer_all, _move_all_on = _for_lanes(PARTICLES)


@_inlined
def _moments(values: Array) -> tuple[float, float]:
    mean = variance = 0.0
    for value in values:
        mean += value / PARTICLES
    for value in values:
        variance += (value - mean) ** 2 / PARTICLES
    return mean, variance


@numba.njit(error_model="numpy", fastmath={"contract", "reassoc"})
def _assimilate(particles: Array, row: int, measured: float, noise: float) -> None:
    """Apply Whitaker & Hamill's square-root update for a measurement of one row of `particles`."""
    mean, variance = _moments(particles[row])
    shrink = 1 / (1 + np.sqrt(noise / (variance + noise)))
    deviations = np.empty(PARTICLES)
    for lane in range(PARTICLES):
        deviations[lane] = particles[row, lane] - mean
    for values in particles:
        gain = 0.0
        for lane in range(PARTICLES):
            gain += (values[lane] - values[0]) * deviations[lane]
        gain /= PARTICLES * (variance + noise)
        for lane in range(PARTICLES):
            values[lane] += gain * (measured - mean - shrink * deviations[lane])


@kernel
def advance(filters: Any, age: int, inputs: Array, measured: Array, found: Array) -> None:
    """Write each network's mean and variance to `found`, shaped (2, network, row, output).

    `inputs` may begin with earlier rows, for the dead times. `age` counts the rows so far.
    """
    rows, outputs = measured.shape
    earlier = len(inputs) - rows
    for index in range(len(filters)):
        network, view, particles, single, spare, disagreement = filters[index]
        columns, dead_times, (input_mean, input_scale), (output_mean, output_scale) = view
        width, seen, flat = network.readout.shape[1], np.empty(len(columns)), particles.reshape(-1)
        wait = -age
        for dead_time in dead_times:
            wait = max(wait, dead_time - age)
        for row in range(rows):
            if row < wait:
                for output in range(outputs):
                    found[0, index, row, output] = output_mean[output]
                    found[1, index, row, output] = output_scale[output] ** 2
                continue
            for place, column in enumerate(columns):
                value = inputs[earlier + row - dead_times[place], column]
                seen[place] = (value - input_mean[column]) / input_scale[column]
            agreed = disagreement[0] < AGREED
            if agreed:
                _answer_one(network, seen, single, spare)
                _move_one_on(network, len(seen), single, spare)
            else:
                _answer_all(network, seen, flat, spare)
                for output in range(outputs):
                    value = (measured[row, output] - output_mean[output]) / output_scale[output]
                    if not np.isnan(value):
                        _assimilate(particles, width + output, value, network.noise[output])
                _move_all_on(network, len(seen), flat, spare)
                disagreement[0] *= PATIENCE
            for output in range(outputs):
                mean, variance = single[width + output], 0.0
                if not agreed:
                    mean, variance = _moments(particles[width + output])
                    disagreement[0] = max(disagreement[0], variance / network.noise[output])
                found[0, index, row, output] = mean * output_scale[output] + output_mean[output]
                found[1, index, row, output] = variance * output_scale[output] ** 2
            if not agreed and disagreement[0] < AGREED:
                for place in range(len(single)):
                    single[place] = particles[place, 0]


@kernel
def listed(first: Any) -> Any:
    """Start a typed list. Made from Python, it would be compiled anew in every process."""
    found = List()
    found.append(first)
    return found


@kernel
def append(filters: Any, another: Any) -> None:
    filters.append(another)
