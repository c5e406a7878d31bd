"""A recording through a fitted sensor, a block at a time: clean, resample, infer, and answer."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.interpolation import interpolate
from echoshift.esn.readout import Array
from echoshift.messages import notes
from echoshift.recordings.cleaning import Cleaner, cleaned
from echoshift.recordings.recording import Places, Recording
from echoshift.recordings.resampling import Answers, Resampler
from echoshift.recordings.training import label_positions
from echoshift.sensor.model import Sensor
from echoshift.sensor.novelty import FLAGGED, Monitor
from echoshift.sensor.runner import Runner


class Answer(NamedTuple):
    """For each of `rows`. The values are shaped (row, output), and are NaN during a warm-up."""

    rows: Recording
    positions: Array
    value: Array
    low: Array
    high: Array
    extrapolated: NDArray[np.bool_]

    @classmethod
    def joined(cls, parts: list[Answer]) -> Answer:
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


class Watched:
    """A sensor's runner, with its band widened where the inputs are unfamiliar."""

    def __init__(self, sensor: Sensor) -> None:
        washout = 0 if sensor.settings.predict_warm_up else sensor.washout
        self.runner, self.monitor = (
            Runner(sensor.ensembles, washout),
            Monitor(sensor.envelope, sensor.washout),
        )
        self._mean, self._scale = np.hstack([each.scaling for each in sensor.ensembles])

    def widening(self, values: Array, novelty: Any) -> Array:
        """At a novelty of 1, the band holds the source's mean ± 2 σ."""
        return novelty * (abs(values - self._mean) + 2 * self._scale)


def answers(sensor: Sensor, blocks: Iterable[Recording]) -> Iterator[Answer]:
    """`blocks` are those of one sequence. A row is answered as soon as it can be."""
    blocks, limits = iter(blocks), sensor.envelope.limits
    first = next(blocks)
    cleaner, resampler = Cleaner(limits, sensor.settings.missing), Resampler(sensor.sampling, first)
    watched, waiting, unfamiliar = Watched(sensor), Answers(), [_Unfamiliar() for _ in limits.T]
    for block, last in chain(zip(chain([first], blocks), repeat(False)), [(first[:0], True)]):
        rows, positions, grid = resampler.push(cleaner.push(block, last), last)
        (mean, half_width), novelty = watched.runner.run(grid), watched.monitor.rate(grid)
        half_width = half_width + watched.widening(mean, novelty.max(axis=1, keepdims=True))
        bounds = np.hstack([half_width, novelty])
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
                "%s: %s is out of range, in other units, stuck or noisy in %d rows, which are "
                "marked as extrapolated: %s. It runs from %.4g to %.4g there, and ran from %.4g to "
                "%.4g when the model was fitted.",
                *(first.label, first.name(column), found.places.count, found.places),
                *(found.low, found.high, *limits[::2, column]),
            )


def whole_answer(sensor: Sensor, recording: Recording) -> Answer:
    return Answer.joined(list(answers(sensor, [recording])))


def at_labels(sensor: Sensor, X: Sequence[Recording], y: Sequence[Recording]) -> Array:
    """The labels, with the value and the band at their times. Shaped (4, row, output)."""
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} sequences, but y has {len(y)}")
    parts = []
    for inputs, labels in zip(X, cleaned(y, sensor.settings.missing), strict=True):
        answer = whole_answer(sensor, inputs)
        nodes, rows = np.unique(answer.positions, return_index=True)
        at, nodes = label_positions(labels, answer.rows, answer.positions), nodes[~np.isnan(nodes)]
        parts.append([labels.values, *(interpolate(nodes, each[rows], at) for each in answer[2:5])])
    found = np.concatenate(parts, axis=1)
    found[:, np.isnan(found).any(axis=0)] = np.nan
    if np.isnan(found[0]).all(axis=0).any():
        raise ValueError(f"too few rows: no label lies past the warm-up of {sensor.washout} rows")
    return found
