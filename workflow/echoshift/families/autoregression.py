"""Autoregressions of each column alone, averaged over many orders, for series with random shocks.

Nothing is searched. Each order is fitted by sparse Bayesian regression toward persistence, so that
only the lags which matter, such as a day and a week, keep a weight. An order counts in the average
by its one-step variance, to a negative power.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.linalg import inv

from echoshift.esn.readout import Array
from echoshift.families import readouts
from echoshift.families.noise import noise_floor
from echoshift.learning.family import Candidate, Family
from echoshift.models.committee import Model
from echoshift.models.feedback import Feedback
from echoshift.tasks.forecasts import Forecasts
from echoshift.tasks.task import SEARCH_ROWS, Task

LONGEST, MOST_WEIGHTS = 256, 2**18  # The weights include the zeros between different columns.
ORDERS, ORDER_RATIO = 9, 1.6
SHARPNESS = 6  # An order with an eighth more variance counts half as much.
SWEEPS = 6  # Of MacKay's fixed point. Stopping early keeps weak lags, as the hyperprior does.
REAL_PULL = 3.4  # Standard errors: Dickey & Fuller's critical value at 1%.
LEAST_VARIANCE = 1e-7  # With less, the equations of an exact column are singular.
HANDICAP = 0.8  # Folds understate it: it gains more than most from the last third of the rows.
HYPERPRIOR = 0.1  # The data's worth, for each lag, of the belief that its weight is small.


def _sparse_fit(moments: Array, rows: int) -> tuple[Array, float]:
    """Return the weights and the residuals' variance, from the products of [features, label]."""
    gram, cross, total = moments[:-1, :-1], moments[:-1, -1], moments[-1, -1]
    variance, precisions = total / rows / 3 + LEAST_VARIANCE, np.full(len(gram), 10.0)
    for _ in range(SWEEPS):
        covariance = inv(gram / variance + np.diag(precisions), assume_a="pos")
        weights = covariance @ cross / variance
        determined = 1 - precisions * np.diag(covariance)
        left = total - weights @ (2 * cross - gram @ weights)
        variance = max(left / max(rows - determined.sum(), 1), LEAST_VARIANCE)
        small = HYPERPRIOR * (weights @ weights) / (determined.sum() + 1e-9)
        precisions = (determined + HYPERPRIOR) / (weights**2 + HYPERPRIOR * small + 1e-10)
    # The lags' sum pulls the series back to its mean. A random walk seems to have such a pull too.
    shared = covariance[:-1].sum(axis=0)
    if (pull := weights[:-1].sum()) > -REAL_PULL * np.sqrt(shared[:-1].sum()):
        weights -= shared * pull / shared[:-1].sum()
    return weights, variance


def _stabilised(weights: Array) -> Array:
    """Shrink all poles alike until none lies outside the unit circle."""
    radius = abs(np.roots(np.append(1, -weights))).max(initial=1)
    return weights / radius ** np.arange(1, len(weights) + 1)


def _moments(task: Task, column: int, order: int) -> tuple[Array, Array]:
    """Return each fold's products of [lags, 1, change], and its number of rows."""
    rows, values = np.flatnonzero(task.ages >= order), task.outputs[:, column]
    lags = values[rows[:, None] - np.arange(1, order + 1)]
    table = np.column_stack([lags, np.ones(len(rows)), values[rows] - lags[:, 0]])
    parts = [table[task.folds[rows] == fold] for fold in range(task.fold_count)]
    return np.array([each.T @ each for each in parts]), np.array(list(map(len, parts)))


def _search(task: Task, earlier: Mapping[str, Candidate]) -> Candidate | None:
    if not isinstance(task, Forecasts) or task.inputs.size or task.guesses:
        return None
    if noise_floor(task, earlier) is None:
        return None
    seen, columns = task.excerpts(4 * SEARCH_ROWS), task.outputs.shape[1]
    longest = min(LONGEST, task.washout, MOST_WEIGHTS // columns**2)
    orders = np.unique(np.ceil(longest / ORDER_RATIO ** np.arange(ORDERS)).astype(int))
    folds = [*range(task.fold_count), None]
    weights = np.zeros((len(folds), columns, len(orders), longest + 1))
    variances = np.empty(weights.shape[:-1])
    for column, index in np.ndindex(columns, len(orders)):
        moments, rows = _moments(seen, column, order := orders[index])
        for place, fold in enumerate(folds):
            kept = np.arange(task.fold_count) != fold
            own, variances[place, column, index] = _sparse_fit(
                moments[kept].sum(axis=0), rows[kept].sum()
            )
            weights[place, column, index, [*range(order), -1]] = own
    shares = (variances.min(axis=-1, keepdims=True) / variances) ** SHARPNESS
    averages = np.einsum("fco,fcol->flc", shares / shares.sum(axis=-1, keepdims=True), weights)
    features = readouts.delays(task, {"delays": longest})

    def model(place: int) -> list[Model]:
        lags = np.apply_along_axis(_stabilised, 0, averages[place, :-1] + np.eye(longest, 1))
        readout = np.vstack([*map(np.diag, lags), averages[place, -1]])
        return [Feedback(features, readout, longest, variances[place].min(axis=-1))]

    held_out = list(map(model, range(task.fold_count)))
    found = Candidate.of("autoregression", {"delays": longest}, task, held_out, partial(model, -1))
    return replace(found, handicap=HANDICAP)


AUTOREGRESSION = Family("autoregression", 5, _search)
