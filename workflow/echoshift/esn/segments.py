"""Unbroken, evenly sampled data, so that time never closes up over a gap."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array

Flags = NDArray[np.bool_]


class Segment(NamedTuple):
    """Evenly spaced rows with every input present. An output is NaN where it was not measured."""

    inputs: Array
    outputs: Array
    offsets: Array  # How long after its row each output was measured, from -0.5 to 0.5 rows.

    @classmethod
    def on_grid(cls, inputs: Array, outputs: Array) -> "Segment":
        return cls(inputs, outputs, np.zeros(outputs.shape))

    def columns(self, chosen: list[int]) -> "Segment":
        return Segment(self.inputs, self.outputs[:, chosen], self.offsets[:, chosen])


def runs(values: Array) -> list[slice]:
    """The longest runs of rows without a NaN."""
    complete = ~np.isnan(values).any(axis=1)
    edges = np.flatnonzero(np.diff(complete, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]


def labelled_rows(segment: Segment, washout: int) -> NDArray[np.intp]:
    return washout + np.flatnonzero(~np.isnan(segment.outputs[washout:]).any(axis=1))


def output_groups(segments: Sequence[Segment]) -> Iterator[tuple[list[int], list[Segment]]]:
    """Outputs that are measured at the same times, with the segments cut down to them."""
    when = np.vstack([np.where(np.isnan(each.outputs), 1, each.offsets) for each in segments])
    groups: dict[bytes, list[int]] = {}
    for column in range(when.shape[1]):
        groups.setdefault(when[:, column].tobytes(), []).append(column)
    for columns in groups.values():
        yield columns, [segment.columns(columns) for segment in segments]


def excerpts(segments: Sequence[Segment], washout: int, count: int) -> list[Segment]:
    """About `count` labelled rows, in a few pieces spread over the whole recording."""
    usable = sum(len(labelled_rows(segment, washout)) for segment in segments)
    if usable <= count:
        return list(segments)
    size = max(count // 4, 4 * washout)
    pieces = [
        Segment(*(part[start - washout : start + size] for part in segment))
        for segment in segments
        for start in range(washout, len(segment.inputs), size)
    ]
    pieces = [piece for piece in pieces if len(labelled_rows(piece, washout))]
    chosen = np.linspace(0, len(pieces) - 1, max(2, round(len(pieces) * count / usable)))
    return [pieces[index] for index in np.unique(chosen.round().astype(int))]
