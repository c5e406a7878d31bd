"""The units that a tuned forecaster works in: on a basis, without a trend, and standardised."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling
from echoshift.esn.segments import Segment
from echoshift.models.pod import OneStepModel, one_step

BLOCKS = 8  # Their means are nearly independent, unlike neighbouring rows.
REAL_TREND = 3.5  # Standard errors of the mean rise. A random walk gives this once in a hundred.


class Series(NamedTuple):
    """Rows on the model's grid. `times` counts grid intervals, and may jump over a gap."""

    outputs: Array
    inputs: Array
    times: Array

    def rows(self, chosen: slice) -> Series:
        return Series(*(part[chosen] for part in self))


def trends(recordings: Sequence[Series], least_evidence: float = REAL_TREND) -> Array:
    """Each output's slope and its standard error. Both are 0 unless it rises alike throughout.

    A walk, or half a season, does not. What the inputs explain is no trend.
    """
    centred = []
    for each in recordings:
        table = np.column_stack([each.times, each.inputs, each.outputs])
        if len(table := table[~np.isnan(table).any(axis=1)]):
            centred.append(table - table.mean(axis=0))
    table, inputs = np.vstack(centred), recordings[0].inputs.shape[1]
    time, known, outputs = np.split(table[table[:, 0].argsort()], [1, 1 + inputs], axis=1)
    outputs = outputs - known @ np.linalg.lstsq(known, outputs)[0]
    slopes = (time * outputs).sum(axis=0) / np.square(time).sum()
    when, left = (
        np.array([block.mean(axis=0) for block in np.array_split(values, BLOCKS)])
        for values in (time, outputs - time * slopes)
    )
    errors = np.sqrt(np.square(left).sum(axis=0) / (BLOCKS - 2) / np.square(when).sum())
    scatter = np.diff(left, axis=0).std(axis=0, ddof=1) / np.sqrt(BLOCKS - 1)
    steady = abs(slopes) * np.diff(when, axis=0).mean() > least_evidence * scatter
    return np.where(steady, [slopes, errors], 0.0)


@dataclass(frozen=True, eq=False)
class Coordinates:
    """`model` is the user's one-step model, whose guesses follow the known inputs."""

    trend: Array  # (2, column): the slopes, and their standard errors.
    outputs: Scaling
    inputs: Scaling
    level_rows: int  # A trend's level comes from this many of a recording's last rows.
    basis: Array | None = None
    model: OneStepModel | None = None

    @classmethod
    def of(
        cls,
        recordings: Sequence[Series],
        trend: Array,
        basis: Array | None,
        model: OneStepModel | None,
    ) -> Coordinates:
        inputs = Scaling.of(np.vstack([each.inputs for each in recordings]))
        rows = max(len(each.times) for each in recordings)
        found = cls(trend, Scaling(np.zeros(1), np.ones(1)), inputs, rows, basis, model)
        outputs = np.vstack([found.encode(each).outputs for each in recordings])
        return replace(found, outputs=Scaling.of(outputs))

    @property
    def slopes(self) -> Array:
        return self.trend[0]

    def baseline(self, series: Series, times: Array) -> Array:
        """The trend through this recording, at `times`."""
        if not self.slopes.any():
            return np.zeros((len(times), 1))
        recent = series.rows(slice(-self.level_rows, None))
        level = np.nanmean(recent.outputs - np.outer(recent.times, self.slopes), axis=0)
        return np.outer(times, self.slopes) + level * (self.slopes != 0)

    def encode(self, series: Series) -> Segment:
        outputs = series.outputs - self.baseline(series, series.times)
        outputs = outputs if self.basis is None else outputs @ self.basis
        return Segment.on_grid(self.inputs.apply(series.inputs), self.outputs.apply(outputs))

    def decode(self, outputs: Array) -> Array:
        """In the user's units, but without the trend."""
        outputs = self.outputs.undo(outputs)
        return outputs if self.basis is None else outputs @ self.basis.T

    def convert(self, segment: Segment, origin: Coordinates) -> Segment:
        """From other coordinates on the same basis."""
        inputs, outputs = origin.inputs.undo(segment.inputs), origin.outputs.undo(segment.outputs)
        return Segment.on_grid(inputs, outputs).scaled(self.inputs, self.outputs)

    def left_out(self, outputs: Array) -> Array:
        """What the basis cannot hold of some rows, spread over `outputs`."""
        rows = outputs[np.random.default_rng(0).integers(len(outputs), size=400)]
        return 0 * rows if self.basis is None else rows - rows @ self.basis @ self.basis.T

    def guess(self, outputs: Array) -> Array:
        """The one-step model's answers for states shaped (..., component)."""
        assert self.model
        states = self.outputs.undo(outputs).reshape(-1, outputs.shape[-1])
        with np.errstate(all="ignore"):
            return self.outputs.apply(one_step(self.model, states)).reshape(outputs.shape)

    def with_guesses(self, inputs: Array, outputs: Array) -> Array:
        """Each row's inputs, with any guess from the row before. Time is the last axis but one."""
        if self.model is None:
            return inputs
        guesses = self.guess(outputs)
        if not np.isfinite(guesses).all():
            raise ValueError("the one-step model gives missing or infinite values on the data")
        shifted = np.concatenate([outputs[..., :1, :], guesses[..., :-1, :]], axis=-2)
        return np.concatenate([inputs, shifted], axis=-1)
