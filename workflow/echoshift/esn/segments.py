"""Unbroken, evenly sampled data, so that time never closes up over a gap."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling


class Segment(NamedTuple):
    """Evenly spaced rows with every input present. An output is NaN where it was not measured."""

    inputs: Array
    outputs: Array
    offsets: Array  # How long after its row each output was measured, from -0.5 to 0.5 rows.

    @classmethod
    def on_grid(cls, inputs: Array, outputs: Array) -> Segment:
        return cls(inputs, outputs, np.zeros(outputs.shape))

    def rows(self, chosen: slice) -> Segment:
        return Segment(*(part[chosen] for part in self))

    def output(self, column: int) -> Segment:
        return Segment(self.inputs, self.outputs[:, [column]], self.offsets[:, [column]])

    def scaled(self, inputs: Scaling, outputs: Scaling) -> Segment:
        return Segment(inputs.apply(self.inputs), outputs.apply(self.outputs), self.offsets)

    def labelled(self, washout: int = 0) -> NDArray[np.intp]:
        return washout + np.flatnonzero(~np.isnan(self.outputs[washout:]).any(axis=1))


def runs(values: Array) -> list[slice]:
    """The longest runs of rows without a NaN."""
    complete = ~np.isnan(values).any(axis=1)
    edges = np.flatnonzero(np.diff(complete, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]


def scalings(segments: Sequence[Segment]) -> tuple[Scaling, Scaling]:
    """Of the inputs, and of the outputs."""
    inputs, outputs, _ = zip(*segments, strict=True)
    return Scaling.of(np.vstack(inputs)), Scaling.of(np.vstack(outputs))


def excerpts(segments: Sequence[Segment], washout: int, count: int) -> list[Segment]:
    """About `count` labelled rows, in a few pieces spread over the whole recording."""
    usable = sum(len(segment.labelled(washout)) for segment in segments)
    if usable <= count:
        return list(segments)
    size = max(count // 4, 2 * washout)
    pieces = [
        segment.rows(slice(start - washout, start + size))
        for segment in segments
        for start in range(washout, len(segment.inputs), size)
    ]
    pieces = [piece for piece in pieces if len(piece.labelled(washout))]
    chosen = np.linspace(0, len(pieces) - 1, max(2, round(len(pieces) * count / usable)))
    return [pieces[index] for index in np.unique(chosen.round().astype(int))]
