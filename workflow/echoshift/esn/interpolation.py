"""Local polynomial interpolation between unevenly spaced samples."""

import numpy as np

from echoshift.compiled.cache import cached
from echoshift.esn.readout import Array

LONGEST_STEP = 4.5
"""In grid intervals. Up to three lost samples are bridged; a longer step is a gap."""

WIDEST_STENCIL = 6  # Readouts differentiate their inputs, so a cubic is not smooth enough.
LARGEST_GAIN = 4.0  # Σ weight²: interpolation may at most double the noise's deviation.
COINCIDENT = 1e-6  # In grid intervals: round-off in the times.


@cached
def _lagrange(nodes: Array, at: float, weights: Array) -> float:
    gain = 0.0
    for i in range(len(nodes)):
        weights[i] = 1.0
        for j in range(len(nodes)):
            if j != i:
                weights[i] *= (at - nodes[j]) / (nodes[i] - nodes[j])
        gain += weights[i] ** 2
    return gain


@cached
def interpolate(nodes: Array, values: Array, at: Array, beyond: float = 0.0) -> Array:
    """`values`, shaped (node, column), at other positions. `nodes` rise, in grid intervals.

    Each result is the polynomial through the nearest 6, 4 or 2 nodes: the most that do not amplify
    noise. It is exact at a node, and NaN in a gap or more than `beyond` outside the nodes.
    """
    result, weights = np.full((len(at), values.shape[1]), np.nan), np.empty(WIDEST_STENCIL)
    lefts = np.searchsorted(nodes, at + COINCIDENT) - 1
    for row, left in enumerate(lefts):
        near = left
        if left + 1 < len(nodes) and (
            left < 0 or nodes[left + 1] - at[row] < at[row] - nodes[left]
        ):
            near = left + 1
        if near < 0 or np.isnan(at[row]):
            continue
        distance = abs(at[row] - nodes[near])
        if distance < COINCIDENT:
            result[row] = values[near]
            continue
        first, last = near, near  # The nodes within reach on this side of any gap.
        while (
            max(near - WIDEST_STENCIL, 0) < first
            and nodes[first] - nodes[first - 1] <= LONGEST_STEP
        ):
            first -= 1
        while (
            last < min(near + WIDEST_STENCIL, len(nodes) - 1)
            and nodes[last + 1] - nodes[last] <= LONGEST_STEP
        ):
            last += 1
        if not (nodes[first] < at[row] < nodes[last] or distance < beyond):
            continue
        for order in range(WIDEST_STENCIL, 0, -2):
            width = min(order, last - first + 1)
            start = min(max(left + 1 - order // 2, first), last + 1 - width)
            if _lagrange(nodes[start : start + width], at[row], weights) <= LARGEST_GAIN:
                break
        result[row] = 0.0
        for node in range(width):
            for column in range(values.shape[1]):
                result[row, column] += weights[node] * values[start + node, column]
    return result
