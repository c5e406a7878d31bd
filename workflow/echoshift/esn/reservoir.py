"""The echo state network that both papers and users' models share."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from echoshift.esn import kernels

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Reservoir:
    """An echo state network: x ← (1 - leak) x + leak tanh(recurrent x + input_weights u + bias).

    A reservoir holds no state. States are passed in and returned.

    Parameters
    ----------
    recurrent : ndarray or sparse array of shape (node, node)
        The weights between the nodes.
    input_weights : ndarray of shape (node, input)
        The weights on the inputs u.
    bias : ndarray of shape (node,)
        Each node's constant input.
    leak : float
        Above 0 and at most 1. A smaller leak gives a longer memory.

    Examples
    --------
    >>> reservoir = Reservoir(np.zeros((1, 1)), np.ones((1, 1)), np.zeros(1))
    >>> reservoir.drive([[0.5], [1.0]]).round(4).tolist()
    [[0.4621], [0.7616]]
    """

    recurrent: Any
    input_weights: Array
    bias: Array
    leak: float = 1.0

    def __post_init__(self) -> None:
        shapes = self.recurrent.shape, self.input_weights.shape[:-1], self.bias.shape
        if shapes != ((self.size, self.size), (self.size,), (self.size,)):
            raise ValueError("recurrent, input_weights and bias must have one row for each node")
        if not 0 < self.leak <= 1:
            raise ValueError(f"leak must be above 0 and at most 1, not {self.leak}")

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.bias)

    @property
    def block(self) -> int:
        """States to hold at a time: few enough for the cache, whatever the length of a series."""
        return max(2**18 // max(self.size, 1), 512)

    @cached_property
    def weights(self) -> Any:
        """[recurrent, input_weights, bias], which multiplies [x; u; 1]."""
        rest = np.column_stack([self.input_weights, self.bias])
        if sparse.issparse(self.recurrent):
            return sparse.hstack([self.recurrent, sparse.csr_array(rest)], "csr", np.float64)
        return np.hstack([self.recurrent, rest], dtype=np.float64)

    @cached_property
    def _kernel(self) -> Any:
        if not sparse.issparse(self.weights):
            columns = np.ascontiguousarray(self.weights.T)
            return partial(kernels.drive_dense, columns, float(self.leak))
        return partial(kernels.drive_sparse, self.entries, float(self.leak))

    @cached_property
    def entries(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32], Array]:
        """The rows, columns and values of the weights on [x; u; 1] that are not zero."""
        # By column, so that consecutive entries seldom wait on the same node.
        entries = sparse.csc_array(self.weights).tocoo()
        return entries.row.astype(np.uint32), entries.col.astype(np.uint32), entries.data

    def drive(self, inputs: ArrayLike, state: Array | None = None) -> Array:
        """Run the reservoir through a recording.

        Parameters
        ----------
        inputs : array_like of shape (time, input)
            Finite values.
        state : ndarray of shape (node,), optional
            The state before the first row. By default it is zero.

        Returns
        -------
        ndarray of shape (time, node)
            The state after each row.

        Examples
        --------
        >>> reservoir = Reservoir(np.zeros((1, 1)), np.ones((1, 1)), np.zeros(1))
        >>> reservoir.drive(np.zeros((7, 1))).shape
        (7, 1)
        """
        inputs = np.ascontiguousarray(inputs, np.float64)
        channels = self.input_weights.shape[1]
        if inputs.ndim != 2 or inputs.shape[1] != channels:
            raise ValueError(f"inputs must be shaped (time, {channels}), not {inputs.shape}")
        if not np.isfinite(inputs).all():
            raise ValueError("inputs must be finite")
        extended = np.ones(self.size + channels + 1)
        extended[: self.size] = 0 if state is None else state
        states = np.empty((len(inputs), self.size))
        self._kernel(extended, inputs, states)
        return states

    def stream(
        self, inputs: Array, skip: int = 0, state: Array | None = None
    ) -> Iterator[tuple[slice, Array]]:
        """Run the reservoir a block at a time, so that a long recording needs little memory.

        Parameters
        ----------
        inputs : ndarray of shape (time, input)
            Finite values.
        skip : int
            The first rows, which drive the reservoir but are not yielded.
        state : ndarray of shape (node,), optional
            The state before the first row. By default it is zero.

        Yields
        ------
        rows : slice
            The block's rows of `inputs`.
        states : ndarray of shape (row, node)
            The state after each of them.

        Examples
        --------
        >>> reservoir = Reservoir(np.zeros((1, 1)), np.ones((1, 1)), np.zeros(1))
        >>> [rows for rows, states in reservoir.stream(np.zeros((7, 1)), skip=2)]
        [slice(2, 7, None)]
        """
        end, block = len(inputs), self.block
        edges = sorted({*range(0, min(skip, end), block), *range(skip, end, block), end})
        for start, stop in pairwise(edges):
            states = self.drive(inputs[start:stop], state)
            state = states[-1].copy()
            if start >= skip:
                yield slice(start, stop), states

    def step(self, states: Array, inputs: Array) -> Array:
        """Advance many independent runs by one step.

        Parameters
        ----------
        states : ndarray of shape (node, run)
            The present states.
        inputs : ndarray of shape (input, run)
            Each run's next input.

        Returns
        -------
        ndarray of shape (node, run)
            The next states.

        Examples
        --------
        >>> reservoir = Reservoir(np.zeros((1, 1)), np.ones((1, 1)), np.zeros(1))
        >>> reservoir.step(np.zeros((1, 2)), np.array([[0.5, 1.0]])).round(4).tolist()
        [[0.4621, 0.7616]]
        """
        weights = self.weights
        extended = np.empty((weights.shape[1], states.shape[1]))
        extended[: self.size], extended[self.size : -1], extended[-1] = states, inputs, 1
        if sparse.issparse(weights):
            total = np.empty(states.shape)
            kernels.multiply_sparse(weights.indptr, weights.indices, weights.data, extended, total)
        else:
            total = weights @ extended
        kernels.relax(total.ravel(), extended.ravel(), float(self.leak))
        return total
