"""A state-space model's free run and its derivatives, compiled."""

import numpy as np

from echoshift.compiled.cache import kernel
from echoshift.esn.kernels import SATURATED, bounded_tanh
from echoshift.esn.readout import Array


@kernel
def simulate(
    weights: Array, node_weights: Array, cubic: bool, state: Array, inputs: Array
) -> tuple[Array, Array, Array]:
    """Return z = [h; u; x; 1], the nodes' slopes, and the outputs, for each row of a free run."""
    (rows, count), nodes, order, width = (
        inputs.shape,
        len(node_weights),
        len(state),
        weights.shape[1],
    )
    z, slopes = np.empty((rows, width)), np.empty((rows, nodes))
    outputs = np.empty((rows, len(weights) - order))
    columns, node_columns = weights.T.copy(), node_weights.T.copy()
    totals, after = np.empty(nodes), np.empty(len(weights))
    for index in range(order):
        after[index] = state[index]
    for row in range(rows):
        for index in range(count):
            z[row, nodes + index] = inputs[row, index]
        for index in range(order):
            z[row, nodes + count + index] = after[index]
        z[row, width - 1] = 1
        totals[:] = 0
        for column in range(width - nodes):
            value = z[row, nodes + column]
            for node in range(nodes):
                totals[node] += node_columns[column, node] * value
        if cubic:
            for node in range(nodes):
                z[row, node], slopes[row, node] = totals[node] ** 3, 3 * totals[node] ** 2
        else:
            for node in range(nodes):
                value = bounded_tanh(min(max(totals[node], -SATURATED), SATURATED))
                z[row, node], slopes[row, node] = value, 1 - value**2
        after[:] = 0
        for column in range(width):
            value = z[row, column]
            for index in range(len(after)):
                after[index] += columns[column, index] * value
        for index in range(outputs.shape[1]):
            outputs[row, index] = after[order + index]
    return z, slopes, outputs


@kernel
def differentiate(
    weights: Array, node_weights: Array, z: Array, slopes: Array, scales: Array, carried: Array
) -> Array:
    """Return the derivatives of the outputs by the parameters and the first state, times `scales`.

    There is one row for each scale, (row, output), that is not zero. `carried` holds the same
    derivatives of the state, and is advanced in place. With J = ∂[next x; y]/∂x, the recurrence is

        ∂[next x; y]/∂θ = J ∂x/∂θ + the derivative at a fixed x.
    """
    (order, count), nodes, (height, width) = carried.shape, len(node_weights), weights.shape
    found, filled = np.empty((np.count_nonzero(scales), count), carried.dtype), 0
    now, after = np.zeros((height, count), carried.dtype), np.zeros((height, count), carried.dtype)
    jacobian, through = np.empty(order, carried.dtype), np.empty(nodes, carried.dtype)
    seen, first = np.empty(width, carried.dtype), width - 1 - order
    for index, column in np.ndindex(order, count):
        now[index, column] = carried[index, column]
    for row in range(len(z)):
        for column in range(width):
            seen[column] = z[row, column]
        for index in range(height):
            if index >= order and scales[row, index - order] == 0:
                continue
            for node in range(nodes):
                through[node] = weights[index, node] * slopes[row, node]
            for state in range(order):
                total = weights[index, first + state]
                for node in range(nodes):
                    total += through[node] * node_weights[node, first - nodes + state]
                jacobian[state] = total
            new = after[index]
            new[:] = 0
            for state in range(order):
                factor = jacobian[state]
                for column in range(count):
                    new[column] += factor * now[state, column]
            own = new[index * width :]
            for column in range(width):
                own[column] += seen[column]
            own = new[height * width :]
            for column in range(width - nodes):
                for node in range(nodes):
                    own[column * nodes + node] += through[node] * seen[nodes + column]
            if index >= order:
                for column in range(count):
                    found[filled, column] = scales[row, index - order] * new[column]
                filled += 1
        now, after = after, now
    for index, column in np.ndindex(order, count):
        carried[index, column] = now[index, column]
    return found
