"""A model that advances every point from its neighbours, with weights that all points share.

Each point has the same random tanh nodes, which read a small stencil around it. Its change in one
step is a linear readout of the nodes and values of the points within a wider reach:

    h(p) = tanh(W u(p + stencil) + b),    u'(p) = u(p) + Σₘ Kₘ [h, u](p + reach m).

So a point's nodes are computed once and serve all its neighbours, and the cost is linear in the
points. A point's state holds each variable at each delay, and a 1. Beyond a wall all of it is 0.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from echoshift.esn.readout import Array
from echoshift.fields.lattice import Indices, Lattice

BLOCK_POINTS = 512  # At a time, so that their nodes stay in the cache.


def states_of(snapshots: Array) -> Array:
    """Turn (run, delay, variable, point), newest first, into (run, point + 1, channel).

    The extra point stands for all that lie outside.
    """
    runs, points = len(snapshots), snapshots.shape[-1]
    values = snapshots.reshape(runs, -1, points).swapaxes(1, 2)
    found = np.zeros((runs, points + 1, values.shape[-1] + 1))
    found[:, :-1, :-1], found[:, :-1, -1] = values, 1
    return found


@dataclass(frozen=True, eq=False)
class Local:
    stencil: Indices  # (offset, axis)
    reach: Indices  # (offset, axis)
    delays: int
    weights: Array  # (stencil offset and channel, node)
    biases: Array
    readout: Array  # (reach offset and [node, channel], variable)

    def features(self, patches: Array) -> Array:
        """Return [h, u] for states around some points, shaped (point, stencil offset, channel)."""
        nodes = len(self.biases)
        found = np.empty((len(patches), nodes + patches.shape[-1]))
        sums = patches.reshape(len(patches), -1) @ self.weights
        sums += self.biases
        found[:, :nodes], found[:, nodes:] = np.tanh(sums, out=sums), patches[:, 0]
        return found

    def run(
        self,
        lattice: Lattice,
        snapshots: Array,
        bounds: Array,
        shocks: Iterator[Array] | None = None,
    ) -> Iterator[Array]:
        """Yield step after step, shaped (run, variable, point), from `snapshots` as in `states_of`.

        The values are held within `bounds`, shaped (2, variable). `shocks` are added to them.
        """
        states, variables = states_of(snapshots[:, : self.delays]), self.readout.shape[1]
        (runs, places, channels), count = states.shape, len(self.reach)
        own = np.arange(runs)[:, None, None] * places
        stencils = (own + lattice.neighbours(self.stencil)).reshape(-1, len(self.stencil))
        points = (own[..., 0] + np.arange(places - 1)).ravel()
        senders = (own + lattice.neighbours(self.reach)) * count + np.arange(count)
        senders = np.ascontiguousarray(np.moveaxis(senders, -1, 0))
        readout = np.hstack(np.split(self.readout, count))
        shares, flat = np.zeros((runs * places, count * variables)), states.reshape(-1, channels)
        while True:
            for start in range(0, len(points), BLOCK_POINTS):
                block = slice(start, start + BLOCK_POINTS)
                shares[points[block]] = self.features(flat.take(stencils[block], 0)) @ readout
            values = shares.reshape(-1, variables).take(senders, 0).sum(axis=0)
            values += states[:, :-1, :variables]
            if shocks:
                values += next(shocks).swapaxes(1, 2)
            states[:, :-1, variables:-1] = states[:, :-1, : -1 - variables]
            states[:, :-1, :variables] = values.clip(*bounds, out=values)
            yield values.swapaxes(1, 2)
