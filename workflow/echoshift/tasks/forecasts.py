"""The forecaster's task: closed-loop forecasts that start and end within a held-out fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from echoshift.esn.closed_loop import RUNS
from echoshift.esn.cross_validation import Rows
from echoshift.esn.features import FeatureMap
from echoshift.esn.readout import EXACT, Array
from echoshift.esn.segments import LONGEST_MEMORY, Segment, excerpts, timescale
from echoshift.models.committee import Committee, Model
from echoshift.models.coordinates import Coordinates
from echoshift.models.feedback import closed_loop
from echoshift.tasks.task import SEARCH_ROWS, Examples, Regressions, Task

FEWEST_ROWS = 30  # After the warm-up: ten in each fold.
MARGIN = 0.5  # Of the data's range. A forecast that goes farther beyond it has run away.
HORIZONS = 8  # At which a forecast is scored, spaced evenly in the logarithm.
NONLINEAR_HANDICAP = 1.25  # About what the best of many settings gains on noise, by chance.


def with_margin(low: Array, high: Array) -> Array:
    margin = MARGIN * (high - low) + 1e-9
    return np.array([low - margin, high + margin])


@dataclass(frozen=True, eq=False)
class Forecasts(Task):
    """The segments are in a model's coordinates. `washout` is also the longest memory."""

    coordinates: Coordinates
    steps: int = 0  # Of a trial.
    starts: int = 4 * RUNS  # In each fold.
    units: Array | float = 1.0  # Multiply errors, so that two coordinates can be compared.

    fold_count: ClassVar[int] = 3
    power: ClassVar[float] = 0.25
    solved: ClassVar[float] = 1e-16
    closed_loop: ClassVar[bool] = True

    @classmethod
    def of(
        cls, segments: Sequence[Segment], coordinates: Coordinates, washout: int | None, seed: int
    ) -> Forecasts:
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
        slowness = int(timescale([each._replace(inputs=each.inputs[:, :0]) for each in segments]))
        usable = [each for each in segments if len(each.outputs) > washout]
        found = cls(usable, washout, seed, slowness, 1, coordinates)
        # A trial lasts two or three oscillations.
        return replace(found, steps=min(max(16 * slowness, 100), 300, int(found.left.max())))

    def excerpts(self, rows: int) -> Self:
        if len(self.outputs) <= rows + self.washout * len(self.segments):
            return self
        return replace(self, segments=excerpts(self.segments, self.washout, rows))

    @cached_property
    def with_few_starts(self) -> Self:
        return self if self.starts == RUNS else replace(self, starts=RUNS)

    def quick(self) -> Self:
        return self.with_few_starts.excerpts(SEARCH_ROWS)

    def in_place_of(self, source: Task) -> Self:
        assert isinstance(source, Forecasts)
        segments = [self.coordinates.convert(each, source.coordinates) for each in source.segments]
        return replace(self, segments=segments, washout=source.washout, starts=RUNS)

    def holding(self, source: Task) -> Self:
        return replace(self, segments=source.segments, washout=source.washout)

    def score(self, errors: Array, model: Model | None = None) -> float:
        """A model is handicapped for a long memory, and for being nonlinear."""
        if model is None:
            return super().score(errors)
        handicap = (1 + (model.memory / LONGEST_MEMORY) ** 2) * (
            NONLINEAR_HANDICAP if model.nodes else 1
        )
        return handicap * super().score(errors)

    @property
    def variance(self) -> float:
        return float(np.mean(np.square(self.units)))

    @property
    def guesses(self) -> int:
        return self.outputs.shape[1] * bool(self.coordinates.model)

    def can_feed_back(self, lags: int) -> bool:
        return True

    @cached_property
    def limits(self) -> Array:
        return with_margin(self.outputs.min(axis=0), self.outputs.max(axis=0))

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

    def examples(self, features: FeatureMap, memory: int, noise: float = 0) -> Iterator[Examples]:
        random, skip = np.random.default_rng([self.seed, 2]), min(memory, self.washout)
        every = tuple(range(self.outputs.shape[1]))
        for first, (inputs, outputs, _) in zip(self.firsts, self.segments, strict=True):
            seen = outputs + noise * random.standard_normal(outputs.shape) if noise else outputs
            inputs = self.coordinates.with_guesses(inputs, seen)
            for rows, x in features.driven(inputs, seen, skip):
                yield Examples(every, first + np.arange(rows.start, rows.stop), x, outputs[rows])

    def readout_errors(
        self, features: FeatureMap, readouts: Sequence[Array], memory: int, fitted: Regressions
    ) -> Array:
        def errors_in(fold: int, hopeful: Rows) -> Array:
            *given, truth = self.cases(fold, memory)
            own = readouts[fold][hopeful]
            runs = closed_loop(features, own, self.coordinates, self.limits, *given)
            return self._errors(runs[:, :, -self.steps :], truth)

        return self.raced(len(readouts[0]), errors_in)

    def errors_for(self, held_out: Sequence[Committee]) -> Array:
        found = []
        for fold, ((model,), _) in enumerate(held_out):
            *given, truth = self.cases(fold, model.memory)
            found.append(self._errors(model.forecast(self.coordinates, self.limits, *given), truth))
        return np.vstack(found)

    def _errors(self, forecasts: Array, truth: Array) -> Array:
        """The mean square error up to each horizon. Shorter ones would reward mere smoothness."""
        first = max(min(self.timescale, self.steps / 8), 1)
        horizons = np.geomspace(first, self.steps, HORIZONS).round().astype(int)
        residuals = (forecasts - truth) * self.units
        sums = np.einsum("...i,...i", residuals, residuals).cumsum(axis=-1)[..., horizons - 1]
        return sums / horizons / truth.shape[-1] + EXACT
