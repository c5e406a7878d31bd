"""The neighbours of each point of a regular grid."""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.fields.grid import Grid

Indices = NDArray[np.intp]
OPEN, PERIODIC, REPEATED = "open", "periodic", "repeated"
"""How an axis ends. On a REPEATED one, the last point is the first one again."""


def nearest(dimensions: int, count: int) -> Indices:
    """Return the offsets of at least `count` points around one, in whole shells, nearest first.

    >>> nearest(1, 4).ravel().tolist()
    [0, -1, 1, -2, 2]
    """
    reach = int(count ** (1 / dimensions))
    offsets: Indices = np.array(list(product(range(-reach, reach + 1), repeat=dimensions)))
    squares = np.einsum("ij,ij->i", offsets, offsets)
    order = squares.argsort(kind="stable")
    return offsets[order[squares[order] <= squares[order[count - 1]]]]


def _ending(snapshots: Array, axis: int) -> str:
    """An axis is periodic if its two ends differ no more than neighbours do."""
    first, second, before, last = np.moveaxis(snapshots, axis, 0)[[0, 1, -2, -1]]
    across, *beside = (
        np.nansum(np.square(a - b)) for a, b in ((last, first), (first, second), (before, last))
    )
    varies = np.nansum(np.square(first - first[:1]))
    if not varies or not min(beside) or across > sum(beside):
        return OPEN
    return REPEATED if across < 1e-9 * sum(beside) else PERIODIC


class Lattice(NamedTuple):
    """The points that all the variables of a grid share."""

    inside: NDArray[np.bool_]  # Shaped like the grid.
    endings: list[str]

    @staticmethod
    def suits(grid: Grid) -> bool:
        """Whether all the variables lie on the same points, with several along each axis."""
        return grid.is_collocated and min(grid.variables[0].shape, default=0) >= 4

    @classmethod
    def on(cls, grid: Grid, endings: list[str]) -> Lattice:
        return cls(grid.valid.reshape(-1, *grid.variables[0].shape)[0], endings)

    @classmethod
    def of(cls, grid: Grid, sample: Array) -> Lattice:
        """Read from a sample of rows which axes are periodic."""
        sample = sample[:: max(len(sample) // 64, 1)]
        snapshots = np.full((len(sample), len(grid.valid)), np.nan)
        snapshots[:, grid.valid] = sample
        snapshots = snapshots.reshape(len(sample), -1, *grid.variables[0].shape)
        return cls.on(grid, [_ending(snapshots, axis) for axis in range(2, snapshots.ndim)])

    @property
    def size(self) -> int:
        return int(self.inside.sum())

    def neighbours(self, offsets: Indices, points: Indices | slice = slice(None)) -> Indices:
        """Return the point at each offset from each point, or `size` where there is none."""
        numbers = np.where(
            self.inside, self.inside.cumsum().reshape(self.inside.shape) - 1, self.size
        )
        places = np.argwhere(self.inside)[points, None] + offsets
        beyond = np.zeros(places.shape[:2], bool)
        for axis, (size, ending) in enumerate(zip(self.inside.shape, self.endings, strict=True)):
            own = places[..., axis]
            beyond |= ((own < 0) | (own >= size)) & (ending == OPEN)
            own %= size - (ending == REPEATED)
        return np.where(beyond, self.size, numbers[*np.moveaxis(places, -1, 0)])
