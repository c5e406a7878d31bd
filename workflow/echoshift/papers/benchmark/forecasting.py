"""Forecasts of measured series and fields, by the forecaster and by three simple rivals."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from echoshift.esn.readout import Array
from echoshift.forecast.estimator import SeriesForecaster
from echoshift.papers.benchmark.linear import free_run, lagged
from echoshift.papers.benchmark.measures import Answer, judged, table, timed
from echoshift.papers.benchmark.series import SETS, Task

SHORT_ORDERS = (*range(1, 13), 16, 24, 32, 48)


def ours(task: Task) -> Answer:
    """Return the forecasts and bands of a forecaster with default settings."""
    histories = task.histories
    found = SeriesForecaster(basis=task.basis).fit(histories[0]).forecasts(histories, task.steps)
    return Answer(*np.concatenate(found, axis=1))


def seasonal(task: Task) -> Answer:
    """Return the last season of each history, repeated."""
    rows = np.arange(task.steps) % task.season - task.season
    return Answer(np.vstack([history[rows] for history in task.histories]))


def persistence(task: Task) -> Answer:
    """Return the last row of each history, repeated."""
    return seasonal(task._replace(season=1))


def _autoregression(training: Array, season: int) -> Array:
    """Return the lags' weights and then the constant, for the order with the least AIC."""
    orders = {*SHORT_ORDERS, *(count * season + 1 for count in (1, 2, 3, 7))}
    orders = {order for order in orders if order <= len(training) // 4}

    def fitted(order: int, first_row: int) -> tuple[Array, float]:
        features = np.column_stack([lagged(training, 1, order), np.ones(len(training))])[first_row:]
        weights = np.linalg.lstsq(features, training[first_row:])[0]
        variance = np.mean((features @ weights - training[first_row:]) ** 2)
        return weights, len(features) * np.log(variance + np.finfo(float).tiny) + 2 * order

    best = min(sorted(orders), key=lambda order: fitted(order, max(orders))[1])
    return fitted(best, best)[0]


def linear(task: Task) -> Answer:
    """Return the forecasts of an autoregression for each column, or for each mode of a field."""
    basis = np.eye(task.series.shape[1]) if task.basis is None else task.basis
    histories = [history @ basis for history in task.histories]
    found = np.empty((len(histories), task.steps, basis.shape[1]))
    for mode in range(basis.shape[1]):
        weights = _autoregression(histories[0][:, [mode]], task.season)
        for forecast, history in zip(found, histories, strict=True):
            known = np.vstack([history[:, [mode]], np.full((task.steps, 1), np.nan)])
            run = free_run(weights[:-1], np.full_like(known, weights[-1, 0]), known)
            forecast[:, mode] = run[-task.steps :, 0]
    return Answer(np.vstack(list(found)) @ basis.T)


APPROACHES = {each.__name__: each for each in (ours, linear, seasonal, persistence)}


def score(
    name: str,
    folder: Path,
    approaches: Sequence[str] = tuple(APPROACHES),
    batch: int = 0,
    batches: int = 1,
) -> pd.DataFrame:
    """Return a row for each approach on every `batches`th series of the set, from `batch` on.

    The seconds are those of the fit and the forecasts together.
    """
    rows = []
    for trial, task in list(enumerate(SETS[name](folder)))[batch::batches]:
        mean = task.histories[0].mean(axis=0)
        for approach in approaches:
            if task.season or approach != "seasonal":
                answer, seconds = timed(APPROACHES[approach], task)
                labels = {"case": "", "trial": trial, "approach": approach}
                scores = judged(answer, task.truth, mean, task.measure, task.scale)
                rows.append(labels | scores | {"seconds": seconds})
    return table(name, rows)
