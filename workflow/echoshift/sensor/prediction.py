"""A recording through a fitted sensor, a block at a time: clean, resample, infer, and answer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.interpolation import COINCIDENT, interpolate
from echoshift.esn.readout import Array
from echoshift.esn.scaling import FAMILIAR
from echoshift.messages import notes
from echoshift.recordings.cleaning import Codes, cleaned
from echoshift.recordings.recording import Places, Recording
from echoshift.recordings.resampling import Answers, Resampler
from echoshift.recordings.training import in_rows_of, label_positions
from echoshift.sensor.model import Sensor
from echoshift.sensor.novelty import Monitor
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

    def __init__(self, sensor: Sensor, warm_up: bool = False) -> None:
        washout = 0 if warm_up or sensor.settings.predict_warm_up else sensor.washout
        self.runner, self.monitor = (
            Runner(sensor.ensembles, washout),
            Monitor(sensor.envelope, sensor.washout),
        )
        self._power = sensor.ensembles[0].novelty_power
        self._mean, self._scale = np.hstack([each.scaling for each in sensor.ensembles])[
            :, np.argsort(np.concatenate([each.outputs for each in sensor.ensembles]))
        ]

    def widening(self, values: Array, novelty: Any) -> Array:
        """At a novelty of 1, the band holds the source's mean ± 2 σ."""
        return novelty**self._power * (abs(values - self._mean) + 2 * self._scale)


class _Measurements:
    """Carries measured outputs from their rows to the grid. None counts before its own time."""

    def __init__(self, outputs: int) -> None:
        self._unplaced, self._values = np.empty((0, outputs)), np.empty((0, outputs))
        self._points, self._done = np.empty(0), 0

    def add(self, values: Array) -> None:
        self._unplaced = np.vstack([self._unplaced, values])

    def on_grid(self, positions: Array, count: int) -> Array:
        """Place the next rows at `positions`, and return the next `count` rows of the grid."""
        values, self._unplaced = np.split(self._unplaced, [len(positions)])
        points = np.concatenate([self._points, np.ceil(positions - COINCIDENT) - self._done])
        values, grid = np.vstack([self._values, values]), np.full((count, values.shape[1]), np.nan)
        rows, outputs = np.nonzero(~np.isnan(values) & (points < count)[:, None])
        grid[points[rows].clip(min=0).astype(int), outputs] = values[rows, outputs]
        self._points, self._values = points[points >= count] - count, values[points >= count]
        self._done += count
        return grid


def answers(sensor: Sensor, blocks: Iterable[tuple[Recording, Array | None]]) -> Iterator[Answer]:
    """Answer one sequence, each row as soon as it can be.

    Each block has rows of inputs, and may have the outputs that were measured in those rows.
    """
    blocks, limits = iter(blocks), sensor.envelope.limits
    first, given = next(blocks)
    measurements = None if given is None else _Measurements(given.shape[1])
    codes, resampler = Codes(limits, sensor.settings.missing), Resampler(sensor.sampling, first)
    watched, waiting, unfamiliar = Watched(sensor), Answers(), [_Unfamiliar() for _ in limits.T]
    blocks, last_filled = chain([(first, given)], blocks), -np.inf
    for (block, values), last in chain(zip(blocks, repeat(False)), [((first[:0], None), True)]):
        rows, positions, grid = resampler.push(codes.blanked(block), last)
        if measurements and values is not None:
            measurements.add(values)
        measured = measurements.on_grid(positions, len(grid)) if measurements else None
        (mean, half_width), novelty = watched.runner.run(grid, measured), watched.monitor.rate(grid)
        half_width = half_width + watched.widening(mean, novelty.max(axis=1, keepdims=True))
        bounds = np.hstack([half_width, novelty])
        rows, positions, mean, bounds = waiting.push(rows, positions, mean, bounds, last)
        half_width, flagged = bounds[:, : mean.shape[1]], bounds[:, mean.shape[1] :] > FAMILIAR
        flagged &= ~np.isnan(mean[:, :1])
        for column in np.flatnonzero(flagged.any(axis=0)).tolist():
            unfamiliar[column].add(rows, column, flagged[:, column])
        if len(rows):
            filled = np.where(np.isnan(rows.values).any(axis=1), positions, np.nan)
            filled = np.fmax.accumulate(np.fmax(filled, last_filled))
            resting = (positions - filled <= sensor.reach) & ~np.isnan(mean[:, 0])
            doubtful, last_filled = flagged.any(axis=1) | resting, filled[-1]
            yield Answer(rows, positions, mean, mean - half_width, mean + half_width, doubtful)
    codes.report()
    resampler.report()
    for column, found in enumerate(unfamiliar):
        if found.places.count:
            notes.warning(
                "%s: %s is %s, so %d rows are marked as extrapolated: %s. It runs from %.4g to "
                "%.4g there, and ran from %.4g to %.4g when the model was fitted.",
                *(first.label, first.name(column), watched.monitor.cause(column)),
                *(found.places.count, found.places),
                *(found.low, found.high, *limits[::2, column]),
            )


def whole_answer(sensor: Sensor, recording: Recording, measured: Array | None = None) -> Answer:
    return Answer.joined(list(answers(sensor, [(recording, measured)])))


def at_labels(
    sensor: Sensor, X: Sequence[Recording], y: Sequence[Recording], shown: int = 0
) -> Array:
    """Return the labels, with the value and the band at their times, shaped (4, row, output).

    The first `shown` labelled rows of each recording are given to the model, and are left out.
    """
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} sequences, but y has {len(y)}")
    parts = []
    for inputs, labels in zip(X, cleaned(y, sensor.settings.missing), strict=True):
        given = (np.isfinite(labels.values).any(axis=1).cumsum() <= shown)[:, None]
        first = replace(labels, values=np.where(given, labels.values, np.nan))
        labels = replace(labels, values=np.where(given, np.nan, labels.values))
        answer = whole_answer(sensor, inputs, in_rows_of(inputs, first) if shown else None)
        nodes, rows = np.unique(answer.positions, return_index=True)
        at, nodes = label_positions(labels, answer.rows, answer.positions), nodes[~np.isnan(nodes)]
        parts.append([labels.values, *(interpolate(nodes, each[rows], at) for each in answer[2:5])])
    found = np.concatenate(parts, axis=1)
    found[:, np.isnan(found).any(axis=0)] = np.nan
    if np.isnan(found[0]).all(axis=0).any():
        raise ValueError(f"too few rows: no label lies past the warm-up of {sensor.washout} rows")
    return found
