"""Ways to draw a reservoir. The same seed always gives the same one."""

from dataclasses import dataclass
from functools import lru_cache
from math import isfinite

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigs

from echoshift.esn.reservoir import Array, Reservoir

LARGEST_SIZE = 20_000  # The readout's Gram matrix then takes 3.2 GB.
_DENSE_EIGENVALUES = 400  # Up to here all eigenvalues cost no more than ARPACK's few.


def gaussian_reservoir(
    random: np.random.Generator, size: int, gain: float, input_scale: float, bias_scale: float
) -> Reservoir:
    """Inubushi & Goto's r ← tanh(g (J r + ε u + η ξ)), with J ~ N(0, 1/N) and ξ ~ N(0, 1).

    The one input reaches every node with the same weight, and J is not rescaled.
    """
    connections = random.standard_normal((size, size)) / np.sqrt(size)
    bias = bias_scale * random.standard_normal(size)
    return Reservoir(gain * connections, np.full((size, 1), gain * input_scale), gain * bias)


@dataclass(frozen=True)
class ReservoirSettings:
    """Weights are uniform. Input weights and biases lie within ± their scales."""

    size: int = 500
    degree: float = 3.0  # Mean number of recurrent weights into a node.
    spectral_radius: float = 0.7
    input_scale: float = 0.5
    leak: float = 1.0
    bias_scale: float = 0.0
    inputs_per_node: int = 1

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not (isfinite(value) and value >= 0):
                raise ValueError(f"{name} must be finite and not negative, not {value}")
        if not 1 <= self.size <= LARGEST_SIZE:
            raise ValueError(f"size must be from 1 to {LARGEST_SIZE}, not {self.size}")


def spectral_radius(matrix: sparse.csr_array) -> float:
    """From the strongly connected parts, as the rest adds only zeros that slow ARPACK down."""
    _, labels = connected_components(matrix, connection="strong")
    cyclic = (np.bincount(labels)[labels] > 1) | (matrix.diagonal() != 0)
    core = matrix[cyclic][:, cyclic]
    if (size := core.shape[0]) <= _DENSE_EIGENVALUES:
        return float(abs(np.linalg.eigvals(core.toarray())).max(initial=0))
    # A fixed start, since ARPACK's own is random. Several values, since many are nearly as large.
    largest = eigs(core, 12, v0=np.ones(size), ncv=100, tol=1e-10, return_eigenvectors=False)
    return float(abs(largest).max())


@lru_cache(maxsize=32)
def _recurrent_weights(size: int, count: int, seed: tuple[int, ...]) -> sparse.csr_array:
    """A matrix of spectral radius 1. A higher count keeps the same entries, to steady a search."""
    where, weight = np.random.default_rng([*seed, 0]).random((count, 2)).T
    places, first = np.unique((where * size**2).astype(int), return_index=True)
    matrix = sparse.csr_array((2 * weight[first] - 1, np.divmod(places, size)), (size, size))
    return matrix / (spectral_radius(matrix) or 1.0)


def sparse_reservoir(
    settings: ReservoirSettings, inputs: int, seed: tuple[int, ...], distances: Array | None = None
) -> Reservoir:
    """The inputs are dealt out evenly among the nodes, with one weight a row by default.

    A node's further inputs are random, or those nearest to its first by `distances`.
    """
    size, each = settings.size, min(settings.inputs_per_node, inputs)
    random = np.random.default_rng([*seed, 1])
    bias = settings.bias_scale * random.uniform(-1, 1, size)
    order = random.random((size, inputs))
    dealt = random.permutation(max(size, inputs))[:size] % inputs
    if distances is not None:
        order += distances[dealt]
    order[np.arange(size), dealt] = -1
    wired = order.argsort(axis=1).argsort(axis=1) < each
    weights = wired * random.uniform(-1, 1, (size, inputs)) * settings.input_scale / np.sqrt(each)
    recurrent = _recurrent_weights(size, round(settings.degree * size), seed)
    return Reservoir(settings.spectral_radius * recurrent, weights, bias, settings.leak)
