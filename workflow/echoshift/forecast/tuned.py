"""A forecaster that has chosen its own settings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling
from echoshift.esn.segments import Segment, runs
from echoshift.forecast.guard import Guarded
from echoshift.forecast.histories import Reader
from echoshift.forecast.skill import Skill
from echoshift.learning.adapt import Source
from echoshift.learning.calibrate import NORMAL_HALF_WIDTH
from echoshift.messages import notes
from echoshift.models.coordinates import Coordinates, Series
from echoshift.recordings.sampling import Sampling
from echoshift.tasks.forecasts import MARGIN, with_margin

LONGEST_FILLED = 10_000  # Rows of a history, after its last long stretch without a gap.


def _excess(values: Array, extremes: Array) -> float:
    """How far any value lies outside its column's extremes, in widths of that range."""
    (low, high), width = extremes, np.ptp(extremes, axis=0)
    outside = np.fmax(low - values, values - high) / np.where(width > 0, width, 1)
    return float(np.nanmax(outside, initial=0))


@dataclass(frozen=True, eq=False)
class Tuned:
    coordinates: Coordinates
    guarded: Guarded
    washout: int  # The rows that a history must have.
    extremes: Segment  # The least and the greatest of each input and output.
    floor: Array  # 0 for a column that is never negative, and otherwise -inf.
    skill: Skill
    family: str
    settings: dict[str, float]
    origin: str  # fit, scratch, reuse or transfer.
    source: Source
    reader: Reader

    @property
    def scaling(self) -> Scaling:
        return self.coordinates.outputs

    @property
    def basis(self) -> Array | None:
        return self.coordinates.basis

    @property
    def sampling(self) -> Sampling:
        return self.reader.sampling

    @property
    def mu(self) -> float:
        return {"transfer": self.settings.get("ridge", 0), "scratch": 0}.get(self.origin, np.inf)

    def _window(self, history: Series, future: Array) -> tuple[Array, Array]:
        """Inputs and outputs from the last complete `memory` rows on. Outputs to come are NaN."""
        (inputs, outputs, _), memory = self.coordinates.encode(history), self.guarded.memory
        usable = [run for run in runs(outputs) if run.stop - run.start >= self.washout]
        if not usable or len(outputs) - usable[-1].stop > LONGEST_FILLED:
            raise ValueError(
                f"a history needs {self.washout} rows without a gap, at or near its end. "
                "If yours are shorter, fit with a `washout` of their length"
            )
        first = max(usable[-1].start, usable[-1].stop - memory)
        rest = (memory - usable[-1].stop + first, 0), (0, 0)
        inputs = np.vstack([np.pad(inputs[first:], rest), self.coordinates.inputs.apply(future)])
        if np.isnan(inputs).any():
            raise ValueError("the inputs have a gap in the rows that the forecast needs")
        unknown = np.full((len(future), outputs.shape[1]), np.nan)
        return inputs, np.vstack([np.pad(outputs[first:], rest), unknown])

    def _limits(self, inputs: Array, outputs: Array, steps: int) -> Array:
        """The plausible range. It takes in the history, larger inputs, and a trend that bends."""
        low, high = self.extremes.outputs
        stretch = (high - low) * _excess(inputs, self.extremes.inputs)
        if self.coordinates.slopes.any():
            stretch += steps * abs(self.coordinates.slopes) / self.coordinates.outputs.scale
        low, high = (
            np.fmin.reduce([low - stretch, *outputs]),
            np.fmax.reduce([high + stretch, *outputs]),
        )
        return with_margin(low, high)

    def _strangeness(self, inputs: Array, outputs: Array) -> float:
        """0 within the fitted range, and 1 at the limits of what is plausible."""
        return max(map(_excess, (inputs, outputs), self.extremes)) / MARGIN

    def _answer(
        self, history: Series, inputs: Array, past: Array, found: Array, kept: int
    ) -> Array:
        """`kept` steps of `found` came before any runaway."""
        # A missing row adds a step to the lead, and a measured one after it takes a step off.
        missed = np.where(np.isnan(past).any(axis=1), 1, -1)[::-1].cumsum().max(initial=0)
        found, ahead = self.coordinates.decode(found), np.arange(1, len(found) + 1)
        least_opening = np.where(ahead > kept, 1, min(self._strangeness(inputs, past), 1) ** 2)
        low, high = self.skill.band(found, missed + ahead, least_opening[:, None])
        # Held-out forecasts share the trend, so its own error shows only beyond their leads.
        beyond = np.maximum(ahead - self.skill.leads[-1], 0)
        widening = NORMAL_HALF_WIDTH * np.outer(beyond, self.coordinates.trend[1])
        trend = self.coordinates.baseline(history, history.times[-1] + ahead)
        floor = np.where(np.nanmin(history.outputs, axis=0) >= 0, self.floor, -np.inf)
        return np.maximum(np.array([found, low - widening, high + widening]) + trend, floor)

    def forecasts(self, cases: Sequence[tuple[Series, Array]]) -> list[Array]:
        """For each history and its future inputs: the forecast and the band, (3, step, column).

        A history has a row for every grid point. The model itself fills in those that are missing.
        """
        windows, steps = [self._window(*case) for case in cases], len(cases[0][1])
        limits = [self._limits(inputs, outputs[:-steps], steps) for inputs, outputs in windows]
        if max(self._strangeness(*window) for window in windows) > 1:
            notes.warning("A history or its inputs lie far outside the range that was fitted.")
        batches, answers = defaultdict(list), {}
        for index, (_, outputs) in enumerate(windows):
            batches[len(outputs), limits[index].tobytes()].append(index)
        for batch in batches.values():
            inputs, outputs = map(np.array, zip(*(windows[i] for i in batch), strict=True))
            found, kept = self.guarded.with_handovers(
                self.coordinates, limits[batch[0]], inputs, outputs
            )
            for run, index in enumerate(batch):
                own = inputs[run], outputs[run, :-steps], found[run, -steps:]
                answers[index] = self._answer(
                    cases[index][0], *own, kept[run] + steps - found.shape[1]
                )
        return [answers[index] for index in range(len(cases))]
