"""Closed-loop validation: forecasts that start and end within a held-out fold."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from echoshift.esn.closed_loop import RUNS
from echoshift.esn.cross_validation import Folds, Rows, fold_of
from echoshift.esn.features import FeatureMap
from echoshift.esn.readout import Array, Block
from echoshift.esn.search import timescale
from echoshift.esn.segments import Segment, excerpts
from echoshift.forecast.coordinates import Coordinates
from echoshift.forecast.predictors import Predictor, closed_loop

FOLDS = 3
FEWEST_ROWS = 30  # After the warm-up: ten in each fold.
LONGEST_MEMORY = 512
MARGIN = 0.5  # Of the data's range. A forecast that goes farther beyond it has run away.
HORIZONS = 8  # At which a forecast is scored, spaced evenly in the logarithm.
CHANCE = 25  # Within one stretch of smooth data, a correction interpolates and seems to learn.
EXACT = 1e-20  # Of the variance: round-off.
POWER = 0.25  # Between the geometric mean, which overlooks failures, and the mean, which one rules.


def chance_gain(rows: float, timescale: float) -> float:
    """The log of the gain that folds of so few independent stretches may show with no real one."""
    return CHANCE * timescale / rows


def with_margin(low: Array, high: Array) -> Array:
    margin = MARGIN * (high - low) + 1e-9
    return np.array([low - margin, high + margin])


def typical(errors: Array, power: float = POWER) -> Array:
    """A power mean over the starts, for each horizon. NaN where no start reaches it."""
    with np.errstate(invalid="ignore"):
        means = np.nansum(errors**power, axis=0) / np.isfinite(errors).sum(axis=0)
    return means ** (1 / power)


@dataclass(frozen=True, eq=False)
class Trials:
    """Segments in a model's coordinates, end to end. Rows are numbered through all of them."""

    segments: Sequence[Segment]
    coordinates: Coordinates
    washout: int  # The rows of each segment in which no trial starts, and the longest memory.
    seed: int
    timescale: int = 0  # 0 is replaced by that of the segments.
    steps: int = 0  # Of a trial. 0 is replaced by two or three oscillations.
    starts: int = 4 * RUNS  # In each fold.
    units: Array | float = 1.0  # Multiply errors, so that two coordinates can be compared.

    @classmethod
    def of(
        cls, segments: Sequence[Segment], coordinates: Coordinates, washout: int | None, seed: int
    ) -> Trials:
        lengths = np.sort([len(each.outputs) for each in segments] or [0])
        usual = lengths[np.searchsorted(lengths.cumsum(), lengths.sum() / 2)]
        washout = max(
            min(LONGEST_MEMORY if washout is None else washout, LONGEST_MEMORY, int(usual) // 4), 2
        )
        if (count := np.maximum(lengths - washout, 0).sum()) < FEWEST_ROWS:
            raise ValueError(
                f"too few rows: {count} follow a warm-up of {washout} without a gap, "
                f"and {FEWEST_ROWS} are needed"
            )
        found = cls(
            [each for each in segments if len(each.outputs) > washout], coordinates, washout, seed
        )
        slowness = int(timescale([each._replace(inputs=each.inputs[:, :0]) for each in segments]))
        steps = min(max(16 * slowness, 100), 300, int(found.left.max()))
        return replace(found, timescale=slowness, steps=steps)

    def like(self, segments: Sequence[Segment], washout: int) -> Trials:
        return replace(self, segments=segments, washout=washout)

    def excerpts(self, rows: int) -> Trials:
        if len(self.outputs) <= rows + self.washout * len(self.segments):
            return self
        return self.like(excerpts(self.segments, self.washout, rows), self.washout)

    @cached_property
    def inputs(self) -> Array:
        return np.vstack([each.inputs for each in self.segments])

    @cached_property
    def outputs(self) -> Array:
        return np.vstack([each.outputs for each in self.segments])

    @cached_property
    def limits(self) -> Array:
        return with_margin(self.outputs.min(axis=0), self.outputs.max(axis=0))

    @cached_property
    def ages(self) -> Rows:
        """Each row's number within its segment."""
        return np.concatenate([np.arange(len(each.outputs)) for each in self.segments])

    @cached_property
    def edges(self) -> Rows:
        warm = np.flatnonzero(self.ages >= self.washout)
        return np.array([0, *warm[np.arange(1, FOLDS) * len(warm) // FOLDS], len(self.ages)])

    @cached_property
    def folds(self) -> Rows:
        return fold_of(np.arange(len(self.ages)), self.edges)

    @cached_property
    def left(self) -> Rows:
        """How long a trial from each row can be."""
        rows, ends = (
            np.arange(len(self.ages)),
            np.union1d(np.flatnonzero(self.ages == 0), self.edges),
        )
        return (ends[np.searchsorted(ends, rows, "right")] - rows) * (self.ages >= self.washout)

    def cases(
        self, fold: int, memory: int, steps: int = 0, count: int = 0
    ) -> tuple[Array, Array, Array]:
        """A predictor's inputs and outputs, and the truth, which is NaN past the fold's end."""
        steps, left = steps or self.steps, self.left * (self.folds == fold)
        starts = np.flatnonzero(left >= min(steps, max(left.max() // 4, 1)))
        starts = starts[np.linspace(0, len(starts) - 1, count or self.starts).astype(int), None]
        rows = (starts + (leads := np.arange(-memory, steps))).clip(0, len(left) - 1)
        begun = (leads >= -self.ages[starts])[..., None]  # Before that, a signal rests at zero.
        inputs, outputs = self.inputs[rows] * begun, self.outputs[rows] * begun
        truth = np.where((leads < left[starts])[..., None], outputs, np.nan)[:, memory:]
        outputs[:, memory:] = np.nan
        return inputs, outputs, truth

    def training_rows(self, memory: int) -> Rows:
        return np.flatnonzero(self.ages >= min(memory, self.washout))

    def driven(self, features: FeatureMap, memory: int, noise: float = 0) -> Iterator[Block]:
        """Features and outputs of the training rows, with noise on what is fed back."""
        random, skip = np.random.default_rng([self.seed, 2]), min(memory, self.washout)
        for inputs, outputs, _ in self.segments:
            seen = outputs + noise * random.standard_normal(outputs.shape) if noise else outputs
            inputs = self.coordinates.with_guesses(inputs, seen)
            yield from ((x, outputs[rows]) for rows, x in features.driven(inputs, seen, skip))

    def folds_of(self, blocks: Iterable[Block], memory: int) -> Folds:
        edges = np.searchsorted(self.training_rows(memory), self.edges)
        return Folds.of(((x, (x, y)) for x, y in blocks), edges, keep=np.empty(0, int))

    def errors(self, features: FeatureMap, readouts: Sequence[Array], memory: int) -> Array:
        """Of readouts shaped (fold, candidate, feature, output): (candidate, start, horizon)."""
        found = []
        for fold, own in enumerate(readouts):
            *given, truth = self.cases(fold, memory)
            runs = closed_loop(features, own, self.coordinates, self.limits, *given)
            found.append(self._errors(runs[:, :, -self.steps :], truth))
        return np.concatenate(found, axis=1)

    def errors_for(self, held_out: Sequence[Predictor]) -> Array:
        """Of one predictor for each fold: (start, horizon)."""
        found = []
        for fold, predictor in enumerate(held_out):
            *given, truth = self.cases(fold, predictor.memory)
            runs = predictor.forecast(self.coordinates, self.limits, *given)
            found.append(self._errors(runs, truth))
        return np.vstack(found)

    def _errors(self, forecasts: Array, truth: Array) -> Array:
        """The mean square error up to each horizon. Shorter ones would reward mere smoothness."""
        first = max(min(self.timescale, self.steps / 8), 1)
        horizons = np.geomspace(first, self.steps, HORIZONS).round().astype(int)
        residuals = (forecasts - truth) * self.units
        sums = np.einsum("...i,...i", residuals, residuals).cumsum(axis=-1)[..., horizons - 1]
        return sums / horizons / truth.shape[-1] + EXACT
