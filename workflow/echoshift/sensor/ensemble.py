"""An adapted model: predictions with a band, a chunk of rows at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling
from echoshift.esn.segments import runs
from echoshift.sensor.labels import features
from echoshift.sensor.source import SourceModel

COVERAGE = 0.9
_NORMAL_HALF_WIDTH = 1.645  # Standard deviations that hold that much of a normal distribution.


class Carry(NamedTuple):
    """Where an unbroken segment has got to: states (view, reservoir, node), and rows read."""

    states: Array
    age: int


class Prediction(NamedTuple):
    """Each is shaped (row, output), and is NaN while the reservoirs warm up."""

    mean: Array
    low: Array
    high: Array


class Band(NamedTuple):
    """Sets the width of the 90% band. The last axis of each part runs over the outputs."""

    floor: Array  # The variance to expect even where the reservoirs agree.
    factor: Array
    drift: Array  # Variance from slow changes, which a short target cannot show.
    extrapolation_error: Array  # Scales the widening outside the labelled range.
    known_range: Array  # (2, input, output): the least and greatest inputs of the labelled rows.

    def half_width(self, predictions: Array, inputs: Array) -> Array:
        """Half the width, for predictions shaped (reservoir, row, output).

        It grows where the reservoirs disagree. It also grows where an input leaves the range of the
        labelled rows, about which cross-validation can say nothing: by 2 d² `extrapolation_error`,
        where d ≤ 1 is the distance outside, in widths of that range.
        """
        low, high = self.known_range
        outside = np.maximum(low - inputs[..., None], inputs[..., None] - high).clip(min=0)
        excess = (outside / np.where(high > low, high - low, 1)).max(axis=1).clip(max=1)
        seen = self.factor**2 * (predictions.var(axis=0) + self.floor)
        return (
            np.sqrt(seen + _NORMAL_HALF_WIDTH**2 * self.drift)
            + 2 * excess**2 * self.extrapolation_error
        )

    @classmethod
    def calibrate(
        cls,
        predictions: Array,
        measured: Array,
        drift: float,
        extrapolation_error: float,
        known_range: Array,
    ) -> "Band":
        """For one output, from predictions shaped (reservoir, row).

        The factor is a quantile of the scaled residuals, with a conformal correction for few.
        Residuals are autocorrelated, so the effective sample size is estimated from their sign
        changes.
        """
        residuals = predictions.mean(axis=0) - measured
        floor = np.median(abs(residuals)) ** 2 + 1e-300
        level = min(COVERAGE * (1 + 1 / (1 + np.count_nonzero(np.diff(residuals > 0)))), 0.97)
        scaled = abs(residuals) / np.sqrt(predictions.var(axis=0) + floor)
        parts = (
            floor,
            np.quantile(scaled, level, method="higher"),
            drift,
            extrapolation_error,
            known_range,
        )
        return cls(*(np.asarray(part)[..., None] for part in parts))

    @classmethod
    def joined(cls, bands: Sequence["Band"]) -> "Band":
        return cls(*(np.concatenate(parts, axis=-1) for parts in zip(*bands, strict=True)))


@dataclass(frozen=True, eq=False)
class Ensemble:
    """A view is one way of scaling the inputs. A reservoir predicts the sum over its views."""

    source: SourceModel
    views: list[Scaling]
    readouts: Array  # (view, reservoir, feature, output)
    band: Band

    def _predictions(self, inputs: Array, states: Array) -> Array:
        """Scaled predictions (reservoir, row, output). `states` is advanced in place."""
        total = np.zeros((len(self.source.reservoirs), len(inputs), self.readouts.shape[-1]))
        for view, scaling in enumerate(self.views):
            scaled = scaling.apply(inputs)
            for index, reservoir in enumerate(self.source.reservoirs):
                driven = reservoir.drive(scaled, states[view, index])
                states[view, index] = driven[-1]
                total[index] += features(driven, scaled) @ self.readouts[view, index]
        return total

    def predict(self, inputs: Array, carry: Carry | None = None) -> tuple[Prediction, Carry | None]:
        """The reservoirs start again after each row with a missing input."""
        source, block = self.source, self.source.reservoirs[0].block
        mean, half_width = np.full((2, len(inputs), self.readouts.shape[-1]), np.nan)
        at_rest = Carry(np.zeros((*self.readouts.shape[:2], source.reservoirs[0].size)), 0)
        last = carry if not len(inputs) else None
        for run in runs(inputs):
            continues = carry is not None and run.start == 0
            states, age = carry if carry and continues else at_rest
            warm_from = run.start + max(source.washout - age, 0)
            if warm_from >= run.stop and run.stop < len(inputs):
                continue
            states = states.copy()
            for start in range(run.start, run.stop, block):
                rows = slice(start, min(start + block, run.stop))
                predictions = self._predictions(inputs[rows], states)
                mean[rows] = predictions.mean(axis=0)
                half_width[rows] = self.band.half_width(predictions, inputs[rows])
            mean[run.start : min(warm_from, run.stop)] = np.nan
            if run.stop == len(inputs):
                last = Carry(states, age + run.stop - run.start)
        return Prediction(
            *map(source.output_scaling.undo, (mean, mean - half_width, mean + half_width))
        ), last
