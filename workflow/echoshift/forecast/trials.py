"""A candidate's held-out forecasts, made as `predict` makes them, and its shocks sized to match."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from echoshift.esn.closed_loop import RUNS
from echoshift.esn.readout import Array
from echoshift.forecast.ensemble import Shocks
from echoshift.forecast.guard import Guard, Window
from echoshift.models.committee import Model
from echoshift.models.feedback import Feedback
from echoshift.tasks.forecasts import HORIZONS, Forecasts

LONGEST, STARTS = 1000, 2 * RUNS  # Steps of a held-out forecast, and how many each fold has.
MOST_RESIDUALS = 2000
SATURATED = 0.2  # Of the variance. A nonlinear model's larger errors no longer grow with a shock.


def _cases(task: Forecasts, models: Sequence[Model], steps: int) -> Iterator[tuple[Window, Array]]:
    for fold, model in enumerate(models):
        inputs, outputs, truth = task.cases(fold, model.memory, steps, STARTS)
        yield Window(inputs, outputs, steps), truth


def _residuals(task: Forecasts, models: Sequence[Model]) -> Array:
    """Return consecutive one-step residuals, each from the readout that has not seen its row."""
    found, first = [task.outputs[:0]], models[0]
    if isinstance(first, Feedback):
        readouts = [each.readout for each in models if isinstance(each, Feedback)]
        for _, rows, features, labels in task.examples(first.features, first.memory):
            answers = np.array([features @ each for each in readouts])
            found.append(labels - answers[task.folds[rows], np.arange(len(rows))])
            if sum(map(len, found)) >= MOST_RESIDUALS:
                break
    return np.vstack(found)[:MOST_RESIDUALS]


class Trials(NamedTuple):
    """Arrays are shaped (start, step, output). The truth is NaN past the end of a start's fold."""

    task: Forecasts
    models: Sequence[Model]  # One for each fold.
    guard: Guard
    forecasts: Array
    truth: Array
    last: Array  # The last row of each history.
    breakdowns: float  # The share of the forecasts that broke down.

    @classmethod
    def of(cls, task: Forecasts, models: Sequence[Model], guard: Guard) -> Trials:
        steps, parts = min(LONGEST, int(task.left.max())), []
        for model, (window, truth) in zip(models, _cases(task, models, steps), strict=True):
            last = window.outputs[:, -steps - 1, None]
            parts.append((*guard.forecast(model, task.coordinates, window), truth, last))
        found, sound, truth, last = map(np.concatenate, zip(*parts, strict=True))
        broken = (~sound & np.isfinite(truth[..., 0])).any(axis=1)
        return cls(task, models, guard, found, truth, last, float(broken.mean()))

    def deviations(self, shocks: Shocks, count: int, steps: int) -> Array:
        """Return members less their forecasts, shaped (member, start, step, output)."""
        cases = zip(self.models, _cases(self.task, self.models, self.truth.shape[1]), strict=True)
        found = []
        for fold, (model, ((inputs, outputs, _), _)) in enumerate(cases):
            rows = model.memory + steps
            window = Window(inputs[:, :rows], outputs[:, :rows], steps)
            given = model, self.task.coordinates, self.guard, window
            found.append(shocks.members(*given, count, self.task.seed + fold))
        members = np.concatenate(found).swapaxes(0, 1)
        return np.where(np.isnan(members), self.guard.mean, members) - self.forecasts[:, :steps]

    def shocks(self) -> Shocks:
        """Return shocks under which a member lies as far from its forecast as the truth does.

        At each start, the truth's distance is set against those of two members. Their ratios give
        the gain. What they scatter by, beyond the ratio of one member to the other, is its scatter.
        """
        plain = Shocks(_residuals(self.task, self.models))
        steps = min(self.task.steps, self.truth.shape[1])
        paths = [(self.truth - self.forecasts)[:, :steps], *self.deviations(plain, 2, steps)]
        leads = np.unique(np.geomspace(1, steps, HORIZONS).astype(int))
        squares = np.square(paths).mean(axis=-1).cumsum(axis=-1)[..., leads - 1] / leads
        counted = (squares > 0).all(axis=0)
        if self.models[0].nodes:
            counted[:, 1:] &= (squares[..., 1:] < SATURATED).all(axis=0)
        if not (used := counted.any(axis=1)).any():
            return plain
        logs = np.log(squares[:, used], where=counted[used], out=np.zeros_like(squares[:, used]))
        truth, one, other = logs.sum(axis=-1) / counted[used].sum(axis=1) / 2
        ratios = np.append(truth - one, truth - other)
        # Starts whose forecasts overlap are not independent, so the mean ratio is in doubt too.
        independent = np.clip(len(self.task.scored) / steps, 1, len(truth))
        scatter = np.sqrt(max(ratios.var() - np.var(one - other), 0) + ratios.var() / independent)
        return Shocks(plain.residuals, float(ratios.mean()), float(scatter))
