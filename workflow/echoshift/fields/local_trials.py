"""A local model's forecasts from held-out snapshots, made as `predict` makes them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from echoshift.esn.readout import Array
from echoshift.fields.basis import Basis
from echoshift.fields.field import Run
from echoshift.fields.grid import Grid
from echoshift.fields.lattice import Indices, Lattice
from echoshift.fields.local import Local
from echoshift.fields.outlook import LAST_SCORED, score
from echoshift.fields.patches import MOST_DELAYS
from echoshift.forecast.trials import LONGEST, SATURATED
from echoshift.tasks.forecasts import with_margin

POINTS, MOST_STARTS = 2048, 16  # The points of all starts together.
POINT_STEPS = 4_000_000  # Of all the forecasts of one trial, which then takes a few seconds.
FEWEST_STEPS, LEADS = 10, 20


def guarded(
    model: Local,
    lattice: Lattice,
    snapshots: Array,
    extremes: Array,
    shock: float = 0.0,
    seed: int = 0,
) -> Iterator[Array]:
    """Yield each step, as `Local.run` does. A run is NaN once it strays far beyond the `extremes`.

    Each step gets white noise with the deviation `shock`.
    """
    random, axes = np.random.default_rng([seed, 10]), (0, 1, 3)
    low, high = np.fmin(extremes[0], snapshots.min(axes)), np.fmax(extremes[1], snapshots.max(axes))
    bounds, sound = with_margin(low, high), np.ones(len(snapshots), bool)
    shocks = (shock * random.standard_normal(snapshots[:, 0].shape) for _ in count())
    for values in model.run(lattice, snapshots, bounds, shocks if shock else None):
        sound &= ((bounds[0] < values.min(axis=2)) & (values.max(axis=2) < bounds[1])).all(axis=1)
        yield values if sound.all() else np.where(sound[:, None, None], values, np.nan)


@dataclass(frozen=True, eq=False)
class LocalTrials:
    lattice: Lattice
    extremes: Array  # (2, variable)
    mean: Array  # (variable, point)
    leads: Indices
    histories: Array  # (start, delay, variable, point)
    truth: Array  # (start, lead, variable, point)

    @classmethod
    def of(
        cls,
        grid: Grid,
        lattice: Lattice,
        basis: Basis,
        extremes: Array,
        rows: Sequence[tuple[Run, Indices]],
    ) -> LocalTrials:
        """`rows` are held out. A forecast starts at one of them, and ends before any break."""
        stretches = [
            (run, part)
            for run, own in rows
            for part in np.split(own, np.flatnonzero(np.diff(own) != 1) + 1)
        ]
        starts = int(np.clip(POINTS // lattice.size, 2, MOST_STARTS))
        affordable = max(POINT_STEPS // (starts * lattice.size), FEWEST_STEPS)
        steps = min(LONGEST, affordable, -(-max(len(part) for _, part in stretches) * 2 // 3))
        spaced = np.append(np.geomspace(1, steps, LEADS), np.linspace(1, steps, LEADS))
        leads = np.unique(spaced.round().astype(int))
        places = [
            (run, row) for run, part in stretches for row in part[: max(len(part) + 1 - steps, 0)]
        ]
        chosen = np.unique(np.linspace(0, len(places) - 1, starts).astype(int))
        wanted, shape = np.append(-np.arange(MOST_DELAYS), leads) - 1, (-1, lattice.size)
        read = np.array([grid.read(places[k][0], places[k][1] + wanted) for k in chosen])
        for each in read:
            filled = basis.filled(each[:MOST_DELAYS])
            each[:MOST_DELAYS] = np.where(np.isnan(filled), basis.mean, filled)
        histories, truth = np.split(read.reshape(*read.shape[:2], *shape), [MOST_DELAYS], axis=1)
        return cls(lattice, extremes, basis.mean.reshape(shape), leads, histories, truth)

    def quick(self) -> LocalTrials:
        """Return fewer and shorter trials, on which settings can be compared."""
        kept = self.leads <= min(max(self.leads[-1] // 5, FEWEST_STEPS), LAST_SCORED)
        given = self.lattice, self.extremes, self.mean, self.leads[kept]
        return LocalTrials(*given, self.histories[::2], self.truth[::2, kept])

    def forecasts(self, model: Local, shock: float = 0.0) -> Array:
        """Return them shaped like the truth, with NaN after a breakdown."""
        steps = guarded(model, self.lattice, self.histories, self.extremes, shock)
        numbered = enumerate(islice(steps, int(self.leads[-1])), start=1)
        return np.stack([values for lead, values in numbered if lead in self.leads], axis=1)

    def residuals(self, forecasts: Array) -> Array:
        """A forecast that has broken down is the mean. A gap in the truth has no error."""
        return np.nan_to_num(np.where(np.isnan(forecasts), self.mean, forecasts) - self.truth)

    def mean_squares(self, forecasts: Array) -> Array:
        known = np.isfinite(self.truth).sum(axis=(0, 2, 3))
        return np.square(self.residuals(forecasts)).sum(axis=(0, 2, 3)) / np.maximum(known, 1)

    def score(self, model: Local) -> float:
        return score(self.leads.astype(float), self.mean_squares(self.forecasts(model)))

    def breakdowns(self, model: Local) -> float:
        """Return the share of long free runs that break down, however short the held-out data."""
        steps = max(POINT_STEPS // self.histories[:, 0, 0].size, int(self.leads[-1]))
        runs = guarded(model, self.lattice, self.histories, self.extremes)
        return float(np.isnan(next(islice(runs, min(steps, LONGEST), None))[:, 0, 0]).mean())

    def shock(self, model: Local) -> float:
        """Return the white noise under which a run strays from its forecast as the truth does."""
        calm = self.forecasts(model)
        errors = self.mean_squares(calm)
        trial = float(np.sqrt(errors[0])) + 1e-12
        spreads = np.nan_to_num(self.forecasts(model, trial) - calm) ** 2
        squares = np.array([errors, spreads.mean(axis=(0, 2, 3))]) + 1e-300
        counted = (squares < SATURATED).all(axis=0) | (self.leads == 1)
        return trial * float(np.exp(np.log(np.divide(*squares))[counted].mean() / 2))
