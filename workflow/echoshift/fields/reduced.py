"""Forecasts of a field through its leading modes, whose coefficients are forecast as a series.

What the modes leave out of the last snapshot is kept too, and fades as its autocorrelation does.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.segments import LONGEST_MEMORY
from echoshift.fields.basis import Basis, Decomposition
from echoshift.fields.field import Run
from echoshift.fields.grid import BLOCK_VALUES, Grid
from echoshift.fields.outlook import LAST_SCORED, FieldOutlook, score
from echoshift.forecast import fitting
from echoshift.forecast.histories import with_inputs
from echoshift.forecast.report import model_phrase
from echoshift.forecast.skill import Skill
from echoshift.forecast.tuned import Tuned
from echoshift.learning.calibrate import NORMAL_HALF_WIDTH
from echoshift.learning.search import NOTABLE_GAIN
from echoshift.recordings.columns import Column
from echoshift.recordings.forms import Data, Layout
from echoshift.recordings.recording import Recording
from echoshift.recordings.sampling import Sampling

MOST_MODES, ROWS_PER_MODE = 64, 10
SHARES = 0.1, 0.01, 1e-4, 1e-7, 1e-13  # Of the variance, which the ranks that are tried leave out.
PAIRS = 64  # Of snapshots at each lead, or as many as eight blocks hold.


class Fading(NamedTuple):
    """The autocorrelation of what the modes leave out, at each lead and for each rank."""

    leads: Array
    correlations: Array  # (lead, rank)

    @classmethod
    def of(cls, grid: Grid, runs: Sequence[Run], sampling: Sampling, basis: Basis) -> Fading:
        run = max(runs, key=len)
        ages = run.ages(sampling)
        leads = np.unique(np.geomspace(1, np.clip(ages.max() // 4, 1, LAST_SCORED), 16).astype(int))
        ends = np.flatnonzero(ages >= leads[-1])
        count = np.clip(8 * BLOCK_VALUES // len(leads) // len(grid.valid), 2, PAIRS)
        products, squares = np.zeros((2, len(leads), basis.rank))
        for end in ends[np.linspace(0, len(ends) - 1, min(count, len(ends))).astype(int)]:
            rows = np.nan_to_num(grid.read(run, end - np.append(0, leads)) - basis.mean)
            along = rows @ basis.modes
            products += (rows[1:] @ rows[0])[:, None] - (along[1:] * along[0]).cumsum(axis=1)
            left = np.square(rows).sum(axis=1)[:, None] - np.square(along).cumsum(axis=1)
            squares += (left[1:] + left[0]) / 2
        return cls(leads, (products / np.maximum(squares, 1e-300)).clip(-1, 1))

    def at(self, leads: Array, rank: int) -> Array:
        return np.interp(leads, self.leads, self.correlations[:, rank - 1], right=0)


class Given(NamedTuple):
    """A field to learn from, with any known inputs, and the forecaster's settings."""

    grid: Grid
    runs: Sequence[Run]
    sampling: Sampling
    inputs: Data
    known: Layout | None  # Of the inputs.
    washout: int | None
    seed: int

    def series(self, coefficients: Sequence[Recording], rank: int) -> list[Recording]:
        """Return the leading coefficients, with the inputs beside them."""
        layout = Layout(tuple(Column(f"mode {k + 1}") for k in range(rank)), named=False)
        own = [each.take(slice(rank)) for each in coefficients]
        return with_inputs(own, self.inputs, layout, self.known)


@dataclass(frozen=True, eq=False)
class Reduced:
    basis: Basis
    tuned: Tuned
    fading: Fading

    @property
    def mu(self) -> float:
        return self.tuned.mu

    @property
    def washout(self) -> int:
        return self.tuned.washout

    def _kept(self, leads: Array) -> Array:
        return self.fading.at(leads, self.basis.rank).clip(min=0)

    @property
    def skill(self) -> Skill:
        """The errors of the whole field: those of the modes, and of what they leave out."""
        modal, left = self.tuned.skill, self.basis.remainders.mean()
        shares = dict.fromkeys(modal.methods, 1 - self._kept(modal.leads) ** 2)
        shares["persistence"] = 2 - 2 * self.fading.at(modal.leads, self.basis.rank)
        shares["mean"] = np.ones(len(modal.leads))
        squares = np.square(modal.rmse).sum(axis=-1) / len(self.basis.mean)
        return modal._replace(
            rmse=np.sqrt(squares + left * np.array([*shares.values()]))[..., None]
        )

    def described(self) -> list[str]:
        left = self.basis.remainders.mean() / self.skill.rmse[-1, 0, 0] ** 2
        lines = [f"Model: {self.basis.rank} modes of the field, by {model_phrase(self.tuned)}."]
        return [*lines, f"The modes leave out {100 * left:.2g}% of the variance."]

    @classmethod
    def fit(cls, given: Given, modes: Decomposition, rival: Skill | None) -> Reduced | None:
        """Add modes for as long as they gain. A rank that cannot beat the `rival` is not tried."""
        most = min(modes.modes.shape[1], max(sum(map(len, given.runs)) // ROWS_PER_MODE, 1))
        widest = modes.basis(most)
        fading = Fading.of(given.grid, given.runs, given.sampling, widest)
        last = min(fading.leads[-1], rival.leads[-1] if rival else np.inf)

        def floor(rank: int) -> float:
            kept = fading.at(fading.leads, rank).clip(min=0)
            return score(fading.leads, modes.left[rank] * (1 - kept**2), last)

        def error(skill: Skill) -> float:
            return score(skill.leads, skill.rmse[0, :, 0] ** 2, last)

        ranks = sorted({min(modes.rank_for(share), most) for share in SHARES})
        if not (ranks := [rank for rank in ranks if not rival or floor(rank) < error(rival)]):
            return None
        coefficients, best = [widest.recording(given.grid, run) for run in given.runs], None
        for rank in ranks:
            options = None, None, given.washout, given.seed, given.runs[0].missing
            tuned = fitting.fit(given.series(coefficients, rank), rank, *options, modes=True)
            found = cls(modes.basis(rank), tuned, fading)
            if best and NOTABLE_GAIN * error(found.skill) > error(best.skill):
                break
            best = found
            if floor(rank) - floor(most) < (1 - 1 / NOTABLE_GAIN) * error(best.skill):
                break
        return best

    def adapted(self, given: Given, sample: Array, mu: float | None) -> Reduced:
        basis = self.basis.for_target(sample)
        series = given.series([basis.recording(given.grid, run) for run in given.runs], basis.rank)
        tuned = fitting.adapt(self.tuned, series, mu, given.washout, given.seed, modes=True)
        return replace(self, basis=basis, tuned=tuned)

    def outlook(self, grid: Grid, run: Run, inputs: Recording | None, steps: int) -> FieldOutlook:
        basis, tuned = self.basis, self.tuned
        whole = inputs is not None or tuned.coordinates.slopes.any()
        history = basis.recording(grid, run, 0 if whole else max(len(run) - 2 * LONGEST_MEMORY, 0))
        (modal,) = tuned.outlooks([tuned.reader.read(history, inputs, steps)])
        last = grid.read(run, [-1])
        kept = self._kept(np.arange(1.0, steps + 1))[:, None] * modal.sound[:, None]
        carried = kept * np.nan_to_num(last - basis.rows(history.values[-1]))

        def half_widths() -> Array:
            squares = np.square(np.ptp(modal.band, axis=0) / 2) @ np.square(basis.modes).T
            return np.sqrt(squares + NORMAL_HALF_WIDTH**2 * (1 - kept**2) * basis.remainders)

        def samples(count: int, seed: int) -> Array:
            found = basis.rows(modal.samples(count, seed)) + carried
            noise = np.random.default_rng([seed, 9]).standard_normal(found.shape)
            return found + noise * np.sqrt((1 - kept**2) * basis.remainders)

        doubtful = modal.extrapolated | np.isnan(last).any()
        values = basis.rows(modal.values) + carried
        return FieldOutlook(grid, values, modal.sound, doubtful, half_widths, samples)
