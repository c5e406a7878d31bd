"""Cutting a recording into evenly sampled segments, so that time never closes up over a gap."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array

Flags = NDArray[np.bool_]


class Segment(NamedTuple):
    """Rows with every input present. An output is NaN where it was not measured."""

    inputs: Array
    outputs: Array


def sampling_interval(times: Sequence[Array]) -> float | None:
    """The mean of the ordinary steps, which is right even if the time stamps are rounded."""
    steps = np.concatenate([np.diff(time) for time in times] or [np.empty(0)])
    steps = steps[np.isfinite(steps)]
    if not len(steps):
        return None
    if (steps < 0).mean() > 0.5:
        raise ValueError("time runs backward: put the earliest row first")
    if (steps == 0).mean() > 0.45:
        raise ValueError(
            "most times are repeated: give each run a file of its own, or record time more finely"
        )
    usual = np.quantile(steps[steps > 0], 0.5, method="lower")
    return float(steps[abs(steps - usual) <= usual / 2].mean())


def irregular(time: Array, interval: float, previous: float = np.nan) -> Flags:
    """Whether each row fails to follow the one before by about one interval."""
    return ~(abs(np.diff(time, prepend=previous) - interval) <= interval / 2)


def runs(inputs: Array, restarts: Flags) -> Iterator[slice]:
    """The longest runs of complete rows that have no restart after their first row."""
    present = np.asarray(~np.isnan(inputs).any(axis=1))
    joined = present[1:] & present[:-1] & ~restarts[1:]
    starts = np.flatnonzero(present & np.concatenate([[True], ~joined]))
    stops = np.flatnonzero(present & np.concatenate([~joined, [True]])) + 1
    return map(slice, starts.tolist(), stops.tolist())


def labelled_rows(segment: Segment, washout: int) -> NDArray[np.intp]:
    return washout + np.flatnonzero(~np.isnan(segment.outputs[washout:]).any(axis=1))


def output_groups(segments: Sequence[Segment]) -> Iterator[tuple[list[int], list[Segment]]]:
    """Outputs that are measured on the same rows, with the segments cut down to them."""
    missing = np.vstack([np.isnan(segment.outputs) for segment in segments])
    groups: dict[bytes, list[int]] = {}
    for column in range(missing.shape[1]):
        groups.setdefault(np.packbits(missing[:, column]).tobytes(), []).append(column)
    for columns in groups.values():
        yield columns, [Segment(inputs, outputs[:, columns]) for inputs, outputs in segments]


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
