"""A forecaster that has chosen its own settings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling
from echoshift.esn.segments import runs
from echoshift.forecast.climate import Climate
from echoshift.forecast.ensemble import Shocks
from echoshift.forecast.guard import Guard, Window
from echoshift.forecast.histories import Case, Reader
from echoshift.forecast.outlook import Outlook
from echoshift.forecast.skill import Skill
from echoshift.forecast.warp import Warp
from echoshift.learning.adapt import Source
from echoshift.messages import notes
from echoshift.models.committee import Model
from echoshift.models.coordinates import Coordinates, Series
from echoshift.recordings.sampling import Sampling
from echoshift.tasks.forecasts import MARGIN, Forecasts

LONGEST_FILLED = 10_000  # Rows of a history, after its last long stretch without a gap.


@dataclass(frozen=True, eq=False)
class Tuned:
    coordinates: Coordinates
    warp: Warp  # It comes before the coordinates, so the trend and the skill are in its units.
    model: Model
    guard: Guard
    washout: int  # The rows that a history must have.
    floor: Array  # 0 for a column that is never negative and has no trend, and otherwise -inf.
    skill: Skill
    shocks: Shocks | None  # None for a model of file format 2, which keeps its own band.
    seen: Forecasts | None  # Excerpts of the data, and None likewise.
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

    @property
    def horizon(self) -> int:
        return self.skill.lead_over("persistence", "mean")[1]

    @cached_property
    def climate(self) -> Climate | None:
        return Climate.of(self.model, self.guard, self.seen) if self.seen else None

    def _window(self, history: Series, future: Array) -> tuple[Array, Array]:
        """Inputs and outputs from the last complete `memory` rows on. Outputs to come are NaN."""
        (inputs, outputs, _), memory = self.coordinates.encode(history), self.model.memory
        usable = [run for run in runs(outputs) if run.stop - run.start >= self.washout]
        if not usable or len(outputs) - usable[-1].stop > LONGEST_FILLED:
            raise ValueError(
                f"a history needs {self.washout} rows without a gap, at or near its end. "
                "If yours are shorter, fit with a washout (--washout) of their length"
            )
        first = max(usable[-1].start, usable[-1].stop - memory)
        rest = (memory - usable[-1].stop + first, 0), (0, 0)
        inputs = np.vstack([np.pad(inputs[first:], rest), self.coordinates.inputs.apply(future)])
        if np.isnan(inputs).any():
            raise ValueError("the inputs have a gap in the rows that the forecast needs")
        unknown = np.full((len(future), outputs.shape[1]), np.nan)
        return inputs, np.vstack([np.pad(outputs[first:], rest), unknown])

    def outlooks(self, cases: Sequence[Case]) -> list[Outlook]:
        """Forecast from each history with its future inputs, and tell the user of any trouble.

        A history has a row for every grid point. The model itself fills in those that are missing.
        """
        histories, offsets = zip(*(self.warp.on(case.history) for case in cases), strict=True)
        steps = len(cases[0].inputs)
        windows = [
            self._window(own, case.inputs) for own, case in zip(histories, cases, strict=True)
        ]
        batches, found = defaultdict(list), {}
        for index, (_, outputs) in enumerate(windows):
            batches[len(outputs)].append(index)
        for batch in batches.values():
            inputs, outputs = map(np.array, zip(*(windows[i] for i in batch), strict=True))
            results = self.guard.forecast(
                self.model, self.coordinates, Window(inputs, outputs, steps)
            )
            for run, (index, path, sound) in enumerate(zip(batch, *results, strict=True)):
                window = Window(inputs[run, None], outputs[run, None], steps)
                found[index] = Outlook(
                    self,
                    histories[index],
                    offsets[index][-1],
                    window,
                    path,
                    sound,
                    cases[index].measured,
                )
        outlooks = [found[index] for index in range(len(cases))]
        if max(self.guard.strangeness(each.window).max() for each in outlooks) > MARGIN:
            notes.warning("A history or its inputs lie far outside the range that was fitted.")
        if lasted := [int(each.sound.sum()) for each in outlooks if not each.sound[-1]]:
            notes.warning(
                "The model broke down at step %d%s. From there on, the rows are the data's mean, "
                "and are marked as extrapolated.",
                min(lasted) + 1,
                f" or later, in {len(lasted)} of {len(cases)} forecasts" * (len(cases) > 1),
            )
        return outlooks
