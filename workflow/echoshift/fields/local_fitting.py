"""Choosing a local model: for a source, and then for a target by Inubushi & Goto's Eq. 3.

The last third of the snapshots is held out. The chosen model is then fitted to those too.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from echoshift.esn.readout import Array, Regression
from echoshift.esn.tuning import Axis, Point, maximise
from echoshift.families.reservoir import WORTH_GROWING
from echoshift.fields.basis import Basis
from echoshift.fields.lattice import Lattice
from echoshift.fields.local import Local
from echoshift.fields.local_forecaster import LocalForecaster
from echoshift.fields.local_trials import LocalTrials
from echoshift.fields.patches import MOST_DELAYS, REACH, WIDEST_STENCIL, Patches
from echoshift.fields.reduced import Given
from echoshift.forecast.choice import INSTABILITY
from echoshift.forecast.skill import SPREAD, Skill
from echoshift.learning.calibrate import COVERAGE
from echoshift.tasks.task import ROWS_PER_WEIGHT

FEWEST_ROWS = 4  # That follow MOST_DELAYS others.
SEARCH_NODES, MOST_NODES = 24, 96
PATCHES_PER_WEIGHT = 12  # More hardly lower the error, and the cost grows with them.
QUIETER = 5
RIDGES = 1e-16, 1e-8, 1e-4
TRANSFER_RATES = np.logspace(-16, 2, 10)
_AXES = (
    Axis("noise", (1e-5, 1e-4, 1e-2, 0.1)),
    Axis("input_scale", (0.3, 1.0)),
    Axis("delays", (MOST_DELAYS,)),
    Axis("stencil", (3, 5, WIDEST_STENCIL)),
    Axis("ridge", RIDGES),
)
_START: Point = {"stencil": 7, "delays": 1, "input_scale": 0.1, "noise": 1e-3, "ridge": RIDGES[0]}


class TooFewRowsError(ValueError):
    """Too few snapshots follow each other at the same interval, without gaps."""


class _Candidate(NamedTuple):
    score: float
    settings: Point
    origin: str
    held_out: Local
    whole: Callable[[], Local]


def _least(found: Iterable[_Candidate]) -> _Candidate:
    return min(found, key=lambda each: each.score)


def _continued(band: Skill, source: Skill) -> Skill:
    """Past a short target's last lead, let the band grow as the source's did from that width."""
    later = source.half_widths.mean(axis=1) > band.half_widths[-1].mean()
    if later.sum() < 2:
        return band
    leads = band.leads[-1] + source.leads[later][1:] - source.leads[later][0]
    widths = np.vstack([band.half_widths, source.half_widths[later][1:]])
    return band._replace(leads=np.append(band.leads, leads), half_widths=widths)


class Learner:
    """One field, split into patches to learn from and trials to judge by."""

    def __init__(self, given: Given, lattice: Lattice, basis: Basis, sample: Array) -> None:
        """`sample` has some rows of the field, about the mean of `basis`."""
        grid, self._seed, self._sampling, self._basis = (
            given.grid,
            given.seed,
            given.sampling,
            basis,
        )
        usable = [np.flatnonzero(run.ages(given.sampling) >= MOST_DELAYS) for run in given.runs]
        if (total := sum(map(len, usable))) < FEWEST_ROWS:
            raise TooFewRowsError(
                f"too few rows: {FEWEST_ROWS + MOST_DELAYS} snapshots at one interval are needed"
            )
        seen = (2 * total // 3 - np.cumsum([0, *map(len, usable)])).clip(min=0)
        parts = [np.split(rows, [count]) for rows, count in zip(usable, seen, strict=False)]
        early, late = (
            [(run, own[side]) for run, own in zip(given.runs, parts, strict=True) if len(own[side])]
            for side in (0, 1)
        )
        wanted = PATCHES_PER_WEIGHT * (REACH + 2) * (MOST_NODES + 2)
        self._early = Patches.of(grid, lattice, early, wanted, given.seed)
        self._late = Patches.of(grid, lattice, late, wanted // 2, given.seed)
        if not len(self._early):
            raise TooFewRowsError(
                "too few rows: no point has values all around it in three snapshots"
            )
        values = (sample[:: 1 + sample.size // 2**22] + basis.mean).reshape(
            -1, *self._shape(lattice)
        )
        ends = np.nanquantile(values, [0, *SPREAD, 1], axis=(0, 2))
        self._spread, self._most = ends[1:3], total * lattice.size
        self._trials = LocalTrials.of(grid, lattice, basis, ends[::3], late)

    def _shape(self, lattice: Lattice) -> tuple[int, int]:
        return len(self._basis.mean) // lattice.size, lattice.size

    def _readouts(
        self,
        prior: Local,
        settings: Point,
        rates: Array,
        origin: str,
        earlier: Regression | None = None,
    ) -> tuple[list[_Candidate], Regression]:
        """Fit a readout at each rate, drawn toward that of `prior`."""
        count, trials = PATCHES_PER_WEIGHT * len(prior.readout), self._trials.quick()
        options = settings["noise"], self._seed
        fitted = earlier or Regression.of(self._early.examples(prior, count, *options))

        def whole(rate: float) -> Local:
            both = Regression.of(self._late.examples(prior, count // 2, *options), fitted)
            return replace(prior, readout=both.few_readouts(np.array([rate]), prior.readout)[0])

        found = []
        for rate, readout in zip(
            rates.tolist(), fitted.few_readouts(rates, prior.readout), strict=True
        ):
            model, own = replace(prior, readout=readout), settings | {"ridge": rate}
            found.append(_Candidate(trials.score(model), own, origin, model, partial(whole, rate)))
        return found, fitted

    def _anew(self, point: Point) -> _Candidate:
        prior = self._early.untrained(point, self._seed)
        return self._readouts(prior, point, np.array([point["ridge"]]), "fit")[0][0]

    def _linear(self, settings: Point) -> _Candidate:
        point = settings | {"nodes": 0}
        prior = self._early.untrained(point, self._seed)
        return _least(self._readouts(prior, point, np.array(RIDGES), "fit")[0])

    def fit(self) -> LocalForecaster:
        """Search small models, and grow the best for as long as that gains."""
        tried: list[_Candidate] = []

        def merit(point: Point) -> float:
            tried.append(self._anew(point))
            return -tried[-1].score

        most = min(MOST_NODES, max(len(self._early) // (ROWS_PER_WEIGHT * REACH), 1))
        point = maximise(merit, {"nodes": min(SEARCH_NODES, most)} | _START, _AXES, steps=0)
        earlier = linear = self._linear(point)
        while WORTH_GROWING * _least(tried).score < earlier.score and 2 * point["nodes"] <= most:
            earlier = _least(tried)
            point = earlier.settings | {"nodes": 2 * point["nodes"]}
            # A better model may stay stable with less noise, which blurs it less.
            if -merit(point | {"noise": point["noise"] / QUIETER}) > earlier.score:
                merit(point)
        return self._finished([linear, *tried], linear)

    def adapted(self, source: LocalForecaster, mu: float | None) -> LocalForecaster:
        """Draw the readout toward the source's, or toward zero, or leave it as it is."""
        prior, settings, trials = source.model, source.settings, self._trials
        extremes = np.array([*trials.extremes, *source.extremes])
        self._trials = replace(trials, extremes=np.array([extremes.min(0), extremes.max(0)]))
        error, found, fitted = self._trials.quick().score(prior), [], None
        if mu in (None, np.inf):
            found += [
                _Candidate(error, settings | {"ridge": np.inf}, "reuse", prior, lambda: prior)
            ]
        if mu not in (0, np.inf):
            rates = TRANSFER_RATES if mu is None else np.array([mu])
            corrected, fitted = self._readouts(prior, settings, rates, "transfer")
            found += corrected
        if mu in (None, 0):
            blank = replace(prior, readout=0 * prior.readout)
            found += self._readouts(blank, settings, TRANSFER_RATES[::2], "scratch", fitted)[0]
        result = self._finished(found, self._linear(settings))
        return replace(result, band=_continued(result.band, source.band))

    def _steadiest(self, candidates: Sequence[_Candidate]) -> tuple[_Candidate, Local, float]:
        """Try them in order, until one never breaks down in a long run, or no later one can win."""
        tried: list[tuple[float, _Candidate, Local, float]] = []
        for each in sorted(candidates, key=lambda own: own.score):
            if tried and each.score >= min(own[0] for own in tried):
                break
            share = self._trials.breakdowns(whole := each.whole())
            # One that breaks down at all will do so in every run that is long enough.
            tried.append(
                (each.score * INSTABILITY ** (2 * bool(share) + share), each, whole, share)
            )
        return min(tried, key=lambda own: own[0])[1:]

    def _finished(self, candidates: Sequence[_Candidate], linear: _Candidate) -> LocalForecaster:
        (best, whole, breakdowns), trials = self._steadiest(candidates), self._trials
        forecasts = {
            "model": trials.forecasts(best.held_out),
            "linear": trials.forecasts(linear.held_out),
            "persistence": trials.histories[:, :1],
            "mean": trials.mean,
        }
        rmse = np.sqrt(list(map(trials.mean_squares, forecasts.values())))[..., None]
        widths = np.quantile(abs(trials.residuals(forecasts["model"])), COVERAGE, axis=(0, 3))
        widths = np.maximum.accumulate(widths, axis=0)
        skill = Skill(
            np.array(trials.leads.tolist()), list(forecasts), rmse, widths, self._spread, breakdowns
        )
        return LocalForecaster(
            model=whole,
            settings=best.settings,
            origin=best.origin,
            endings=trials.lattice.endings,
            sampling=self._sampling,
            basis=self._basis,
            extremes=trials.extremes,
            skill=skill,
            band=skill,
            shock=trials.quick().shock(best.held_out),
        )
