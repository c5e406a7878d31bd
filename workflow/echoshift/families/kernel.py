"""Kernel ridge regression on a fading window of the past. It needs a history of the outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from echoshift.esn.features import FeatureMap
from echoshift.esn.radial import RadialMap, similarities, window_of
from echoshift.esn.readout import Array
from echoshift.esn.tuning import Axis, Point
from echoshift.families import readouts
from echoshift.learning.family import Candidate, Family, Pull, least_error
from echoshift.learning.search import rescored, tuned
from echoshift.models.committee import Model
from echoshift.models.feedback import Feedback
from echoshift.tasks.forecasts import Forecasts
from echoshift.tasks.task import Task

SEARCH_CENTRES, MOST_CENTRES = 500, 2400  # A fit's cost grows as their cube.
RIDGES = 1e-11, 1e-8, 1e-5, 3e-3, 0.3
TRANSFER_RATES = np.logspace(-12, 0, 7)


def _with_new_centres(task: Task, point: Point, rates: Array, prior: Feedback) -> list[Candidate]:
    """Fit the residuals of a radial readout, with a new centre for each of some rows."""
    features, memory = prior.features, prior.memory
    assert isinstance(features, RadialMap)
    usable = np.flatnonzero(task.ages >= min(memory, task.washout))
    chosen = usable[
        np.linspace(0, len(usable) - 1, min(int(point["size"]), len(usable)), dtype=int)
    ]
    delays = FeatureMap(features.reservoir, features.input_lags, features.output_lags)
    kept = [
        (x[own := np.isin(rows, chosen)], y[own]) for _, rows, x, y in task.examples(delays, memory)
    ]
    x, y = map(np.vstack, zip(*kept, strict=True))
    centres = x[:, :-1] @ features.projection.T
    residuals = y - np.hstack([similarities(centres, features.centres), x]) @ prior.readout
    gram, folds = similarities(centres, centres), task.folds[chosen]

    def solve(fold: int | None, rates: Array) -> Array:
        own, weights = np.flatnonzero(folds != fold), np.zeros((len(rates), *y.shape))
        part = gram.take(own, 0).take(own, 1)
        for rate, found in zip(rates, weights, strict=True):
            shifted = part.copy()
            shifted.flat[:: len(own) + 1] += rate
            try:
                factor = cho_factor(shifted.T, lower=True, overwrite_a=True, check_finite=False)
            except LinAlgError:  # The rate is lost in round-off, so the prior stands.
                continue
            found[own] = cho_solve(factor, residuals[own], check_finite=False)
        return np.concatenate([weights, [prior.readout] * len(rates)], axis=1)

    grown = replace(
        prior, features=replace(features, centres=np.vstack([centres, features.centres]))
    )
    return readouts.validated(
        task, "kernel", point | {"size": len(centres)}, grown, rates, solve, {}
    )


def _fit(task: Task, point: Point, rates: Sequence[float]) -> list[Candidate]:
    delays, lags, outputs = (
        readouts.delays(task, point),
        int(point["delays"]),
        task.outputs.shape[1],
    )
    blocks = [window_of(lags, count) for count in ((delays.width - 1) // lags - outputs, outputs)]
    projection = sparse.block_diag(blocks, "csr") / point["width"]
    empty = np.empty((0, projection.shape[0]))
    features = RadialMap(delays.reservoir, lags, lags, projection=projection, centres=empty)
    start = point["increments"] * readouts.first_guess(task, features)
    prior = Feedback(features, start, readouts.memory_of(task, features), np.ones(outputs))
    return _with_new_centres(task, point, np.array(rates), prior)


def _refitted(found: Candidate, task: Task, **changes: float) -> Candidate:
    """Refit with ridge penalties near the earlier one, and choose by the longest horizon's error.

    Short horizons favour the smallest penalty, even where that leaves the closed loop unstable.
    """
    point = found.settings | changes
    fits = _fit(task, point, [point["ridge"] * factor for factor in (0.03, 1, 30)])
    longest = np.flatnonzero(np.isfinite(fits[0].errors).any(axis=0))[-1:]
    return min(fits, key=lambda each: task.score(each.errors[:, longest]))


def _search(task: Task, earlier: Mapping[str, Candidate]) -> Candidate | None:
    if not isinstance(task, Forecasts):
        return None
    quick, best = task.quick(), list[Candidate]()

    def fit(point: Point) -> list[Candidate]:
        rates: Sequence[float] = RIDGES
        if best and best[0].settings["delays"] == point["delays"]:
            middle = RIDGES.index(best[0].settings["ridge"])  # Each further one costs a whole fit.
            rates = RIDGES[max(middle - 1, 0) : middle + 2]
        found = _fit(quick, point, rates)
        best[:] = [least_error([*best, *found])]
        return found

    start = {"size": SEARCH_CENTRES, "delays": 1, "width": 1.0, "increments": int(task.guesses > 0)}
    axes = [
        Axis("delays", tuple(readouts.lags(task, 1, task.washout, np.inf))),
        Axis("width", (0.5, 2, 4)),
        Axis("increments", (0, 1)),
    ]
    found, whole = tuned(fit, start, axes), task.with_few_starts
    if len(quick.outputs) != len(task.outputs):
        found = _refitted(found, whole)
    if found.settings["size"] == SEARCH_CENTRES:
        found = least_error([found, _refitted(found, whole, size=MOST_CENTRES)])
    return rescored(found, task)


def _corrected(model: Model, task: Task, pull: Pull) -> list[Candidate]:
    """New centres change the answers only near the target's rows, so nothing is pooled."""
    assert isinstance(model, Feedback)
    rates = TRANSFER_RATES if pull.rates is None else pull.rates
    return [] if pull.pooling else _with_new_centres(task, {"size": MOST_CENTRES}, rates, model)


KERNEL = Family("kernel", 1, _search, _corrected)
