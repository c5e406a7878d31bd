"""The three tasks, and how a forecast of them is scored."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import xarray as xr

from echoshift.esn.readout import Array
from echoshift.files.labelled import labelled
from echoshift.papers.benchmark.measures import Answer, judged, timed
from echoshift.papers.chaos_benchmark.rivals import METHODS, Method
from echoshift.papers.chaos_benchmark.trajectories import ROWS_PER_PERIOD

TASKS = ["short", "long", "noisy"]
NOISE, TOLERANCE = 0.05, 30
RUNAWAY = 3  # Times the range of the given data, beyond it.
_MEASURES = {
    "periods": "valid time in periods",
    "runaway": "share of the forecasts that are NaN or far out of range",
    "coverage": "share of the later measurements that the 90% band holds",
    "interval": "mean interval score of that band",
    "seconds": "time of a fit and its forecast",
}


class Case(NamedTuple):
    given: Array
    truth: Array
    measured: Array  # The truth with the task's noise, which is what a band is to hold.


def cases(task: str, series: Array) -> Iterator[Case]:
    if task == "short":
        for k in range(3):
            column = series[1000 * k :, [k % series.shape[1]]]
            yield Case(column[:512], column[512:812], column[512:812])
    else:
        noise = NOISE * np.random.default_rng(0).standard_normal(series.shape)
        measured = series + noise * (task == "noisy")
        yield Case(measured[:3000], series[3000:3900], measured[3000:3900])


@np.errstate(all="ignore")
def valid_periods(forecast: Array, truth: Array) -> float:
    """Until the running mean of 200 |p - y| / (|p| + |y|) exceeds 30, averaged over coordinates.

    >>> valid_periods(np.array([[1.0]] * 60 + [[-1.0]] * 30), np.ones((90, 1))) * 30
    70.0
    """
    errors = np.nan_to_num(200 * abs(forecast - truth) / (abs(forecast) + abs(truth)), nan=200)
    over = errors.cumsum(axis=0) > TOLERANCE * np.arange(1, len(truth) + 1)[:, None]
    return float(
        np.where(over.any(axis=0), over.argmax(axis=0), len(truth)).mean() / ROWS_PER_PERIOD
    )


def _measure(method: Method, case: Case) -> list[float]:
    with warnings.catch_warnings(action="ignore"):  # Rivals warn as they overflow.
        found, seconds = timed(method, case.given, len(case.truth))
    forecast, *band = found if found.ndim == 3 else [found]
    beyond = np.maximum(case.given.min(axis=0) - forecast, forecast - case.given.max(axis=0))
    runaway = not (beyond <= RUNAWAY * np.ptp(case.given, axis=0)).all()
    with np.errstate(all="ignore"):
        held = judged(Answer(forecast, *band), case.measured, case.given.mean(axis=0))
    periods = valid_periods(forecast, case.truth)
    return [periods, runaway, held["coverage"], held["interval"], seconds]


def scores(trajectories: xr.Dataset, method: str) -> xr.Dataset:
    found = np.empty((len(trajectories), len(TASKS), len(_MEASURES)))
    for row, series in zip(found, trajectories.values(), strict=True):
        for cell, task in zip(row, TASKS, strict=True):
            cell[:] = np.mean([_measure(METHODS[method], c) for c in cases(task, series.values)], 0)
    return labelled(
        approach=("approach", [method], "forecasting method"),
        system=("system", np.array(list(trajectories), str), "name in dysts"),
        task=("task", TASKS, "what is given and forecast"),
        **{
            name: ("approach system task", found[None, ..., index], meaning)
            for index, (name, meaning) in enumerate(_MEASURES.items())
        },
    )
