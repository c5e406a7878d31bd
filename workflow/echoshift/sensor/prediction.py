"""A recording through a fitted sensor, a block at a time: clean, resample, infer, and answer."""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.messages import notes
from echoshift.recordings.cleaning import Cleaner, Missing
from echoshift.recordings.recording import Places, Recording
from echoshift.recordings.resampling import Answers, Resampler
from echoshift.recordings.sampling import Sampling
from echoshift.sensor.ensemble import Carry, Ensemble
from echoshift.sensor.novelty import FLAGGED, Envelope, Monitor


class Answer(NamedTuple):
    """For each of `rows`. The values are shaped (row, output), and are NaN during a warm-up."""

    rows: Recording
    positions: Array
    value: Array
    low: Array
    high: Array
    extrapolated: NDArray[np.bool_]

    @classmethod
    def joined(cls, parts: list["Answer"]) -> "Answer":
        rows, *arrays = zip(*parts, strict=True)
        return cls(Recording.joined(rows), *map(np.concatenate, arrays))


class _Unfamiliar:
    """The rows in which one input is flagged, for a message."""

    def __init__(self) -> None:
        self.places, self.low, self.high = Places(), np.inf, -np.inf

    def add(self, rows: Recording, column: int, flagged: NDArray[np.bool_]) -> None:
        self.places.add(rows, flagged)
        values = rows.values[flagged, column]
        self.low, self.high = (
            np.fmin.reduce(values, initial=self.low),
            np.fmax.reduce(values, initial=self.high),
        )


def answers(
    blocks: Iterable[Recording],
    ensemble: Ensemble,
    envelope: Envelope,
    sampling: Sampling,
    missing: Missing,
) -> Iterator[Answer]:
    """`blocks` are those of one sequence. A row is answered as soon as it can be."""
    blocks = iter(blocks)
    first = next(blocks)
    cleaner, resampler = Cleaner(envelope.limits, missing), Resampler(sampling, first)
    monitor, waiting = Monitor(envelope, ensemble.source.washout), Answers()
    unfamiliar = [_Unfamiliar() for _ in first.values.T]
    carry: Carry | None = None
    scaling = ensemble.source.output_scaling
    for block, last in chain(zip(chain([first], blocks), repeat(False)), [(first[:0], True)]):
        rows, positions, grid = resampler.push(cleaner.push(block, last), last)
        (mean, _, high), carry = ensemble.predict(grid, carry)
        novelty = monitor.rate(grid)
        doubt = novelty.max(axis=1, keepdims=True) * (abs(mean - scaling.mean) + 2 * scaling.scale)
        bounds = np.hstack([high - mean + doubt, novelty])
        rows, positions, mean, bounds = waiting.push(rows, positions, mean, bounds, last)
        half_width, flagged = bounds[:, : mean.shape[1]], bounds[:, mean.shape[1] :] > FLAGGED
        flagged &= ~np.isnan(mean[:, :1])
        for column in np.flatnonzero(flagged.any(axis=0)).tolist():
            unfamiliar[column].add(rows, column, flagged[:, column])
        if len(rows):
            yield Answer(
                rows, positions, mean, mean - half_width, mean + half_width, flagged.max(axis=1)
            )
    resampler.report()
    for column, found in enumerate(unfamiliar):
        if found.places.count:
            notes.warning(
                "%s: %s is out of range, in other units or stuck in %d rows, which are marked as "
                "extrapolated: %s. It runs from %.4g to %.4g there, and ran from %.4g to %.4g when "
                "the model was fitted.",
                *(first.label, first.name(column), found.places.count, found.places),
                *(found.low, found.high, *envelope.limits[::2, column]),
            )
