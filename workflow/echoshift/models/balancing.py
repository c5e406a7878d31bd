"""A few states that behave as a long linear filter does, by balanced truncation."""

import numpy as np

from echoshift.esn.features import FeatureMap
from echoshift.esn.readout import Array
from echoshift.models.network import Network
from echoshift.models.state_space import StateSpace

DOUBLINGS = 7  # A state is judged by its effect on the next 2**7 outputs.


def _root(matrix: Array) -> Array:
    values, vectors = np.linalg.eigh(matrix)
    return vectors * np.sqrt(values.clip(min=0))


def truncated(features: FeatureMap, readout: Array, moments: Array, order: int) -> StateSpace:
    """Reduce a linear filter to the `order` states that the data excite and the outputs show.

    `moments` is the mean of the features' products in the data. If the filter has fewer such
    states, each further one is a running mean of the inputs, which training may put to use.
    """
    network, width = Network.of(features, readout, np.inf), features.width
    count = len(network.transition.values)
    inputs, delays = width - 1 - count, slice(-1 - count, -1)
    transition = np.vstack([np.eye(width), network.readout])[network.transition.columns]
    power = transition[:, delays] / max(abs(np.linalg.eigvals(transition[:, delays])).max(), 1)
    observed = network.readout[:, delays].T @ network.readout[:, delays]
    for _ in range(DOUBLINGS):
        observed, power = observed + power.T @ observed @ power, power @ power
    mean = moments[-1, delays]
    excited, observed = _root(moments[delays, delays] - np.outer(mean, mean)), _root(observed)
    left, values, right = np.linalg.svd(observed.T @ excited)
    rank = min(order, int((values > 1e-5 * values[0]).sum()))
    # The delays are mean + expand x, and x is reduce (delays - mean).
    expand, reduce = excited @ right[:rank].T, (observed @ left[:, :rank] / values[:rank]).T
    full = np.vstack([reduce @ transition, network.readout])
    full[:, -1] += full[:, delays] @ mean
    full[:rank, -1] -= reduce @ mean
    weights = np.zeros((order + readout.shape[1], inputs + order + 1))
    kept = np.ix_(np.r_[:rank, order : len(weights)], np.r_[: inputs + rank, -1])
    weights[kept] = np.column_stack([full[:, :inputs], full[:, delays] @ expand, full[:, -1]])
    for state in range(rank, order):
        share = 0.5 ** (1 + state - rank)
        weights[state, [state % inputs, inputs + state]] = share, 1 - share
    return StateSpace.linear(weights, order).stabilised()
