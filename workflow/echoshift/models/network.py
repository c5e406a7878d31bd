"""The one equation that runs every model of the soft sensor.

With r the nodes, u the inputs and x a linear state, let z = [r; u; x; 1]. For each row,

    r ← (1 - leak) r + leak tanh(node_weights z)
    y = readout z                                    with the new r
    x ← transition [z; y]

An echo state network has no x. In a linear filter or a delay network, `transition` shifts earlier
inputs and outputs along x. In a state-space model, all three matrices are trained.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.features import FeatureMap
from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling
from echoshift.esn.segments import Segment


class Entries(NamedTuple):
    """The entries of a matrix that are not zero."""

    rows: NDArray[np.uint32]
    columns: NDArray[np.uint32]
    values: Array

    @classmethod
    def of(cls, matrix: Array) -> Entries:
        columns, rows = np.nonzero(matrix.T)  # By column, so that no sum waits on the one before.
        return cls(rows.astype(np.uint32), columns.astype(np.uint32), matrix[rows, columns])


class Network(NamedTuple):
    """The weights of the module's equation, and what is known of z before the first row.

    If an output passes ± `bound`, the run has broken down. The output is then clipped, and z is
    set to zero from the index `restart_from` up to the constant.
    """

    nodes: int
    leak: float
    node_weights: Entries
    readout: Array  # (output, z)
    transition: Entries
    starts: Array  # (draw, z): states that it has passed through, any of which may be the first.
    noise: Array  # (output,): the variance of a measured output about the network's own.
    bound: float
    restart_from: int

    @classmethod
    def of(cls, features: FeatureMap, readout: Array, bound: float) -> Network:
        """Build the network that applies `readout` to these features, starting from rest."""
        width, outputs, nodes = features.width, readout.shape[1], features.nodes
        fed_back = width - 1 - outputs * features.output_lags
        inputs = (fed_back - nodes) // features.input_lags
        sources = np.r_[nodes : fed_back - inputs, width : width + outputs, fed_back:width]
        sources = sources[: width - 1 - nodes - inputs].astype(np.uint32)
        shift = Entries(np.arange(len(sources), dtype=np.uint32), sources, np.ones(len(sources)))
        return cls(
            nodes=nodes,
            leak=float(features.reservoir.leak),
            node_weights=Entries(*features.reservoir.entries),
            readout=np.ascontiguousarray(readout.T),
            transition=shift,
            starts=np.eye(1, width, width - 1),
            noise=np.ones(outputs),
            bound=float(bound) if features.output_lags else np.inf,
            restart_from=fed_back,
        )


class View(NamedTuple):
    """How a network sees a recording: which inputs, how long ago, and in what units."""

    columns: NDArray[np.int64]
    dead_times: NDArray[np.int64]  # In rows, for each of the columns.
    inputs: Scaling  # Of all the recording's inputs.
    outputs: Scaling

    @classmethod
    def plain(cls, inputs: Scaling, outputs: Scaling) -> View:
        """Return the view of every input, without delay."""
        columns = np.arange(len(inputs.mean))
        return cls(columns, np.zeros_like(columns), inputs, outputs)

    @classmethod
    def unscaled(cls, inputs: int, outputs: int) -> View:
        """Return the view that changes nothing."""
        return cls.plain(*(Scaling(np.zeros(n), np.ones(n)) for n in (inputs, outputs)))

    def only(self, kept: Sequence[int] | NDArray[np.int64]) -> View:
        """Return the view of some of the inputs, which are given by their place in `columns`."""
        kept = np.sort(kept)
        return self._replace(columns=self.columns[kept], dead_times=self.dead_times[kept])

    def apply(self, segment: Segment) -> Segment:
        """Return a segment as the network sees it. No label counts until all inputs arrive."""
        scaled = segment.scaled(self.inputs, self.outputs)
        inputs = np.zeros((len(scaled.inputs), len(self.columns)))
        for seen, column, delay in zip(inputs.T, self.columns, self.dead_times, strict=True):
            seen[delay:] = scaled.inputs[: max(len(seen) - delay, 0), column]
        scaled.outputs[: self.dead_times.max(initial=0)] = np.nan
        return scaled._replace(inputs=inputs)
