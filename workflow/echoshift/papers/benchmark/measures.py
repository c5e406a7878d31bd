"""How an answer is scored, and the table that holds the scores."""

import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from echoshift.esn.readout import Array

MISSED = 0.1  # The share of the true values that a band may miss.
Measure = Callable[[Array], float]
"""Turns errors shaped (row, column), with NaN where nothing is scored, into one number."""


class Answer(NamedTuple):
    """Predictions and the edges of their 90% band, each shaped (row, column)."""

    value: Array
    low: Array | None = None
    high: Array | None = None


def rmse(errors: Array) -> float:
    """Return the root mean square over all rows and columns."""
    return float(np.sqrt(np.nanmean(errors**2)))


def mean_rmse(errors: Array) -> float:
    """Return the root mean square of each column, averaged over the columns."""
    return float(np.sqrt(np.nanmean(errors**2, axis=0)).mean())


def mse(errors: Array) -> float:
    """Return the mean square over all rows and columns."""
    return float(np.nanmean(errors**2))


def mae(errors: Array) -> float:
    """Return the mean absolute value over all rows and columns."""
    return float(np.nanmean(abs(errors)))


def interval_scores(truth: Array, low: Array, high: Array) -> Array:
    """Return Winkler's score: the band's width, plus 2 / 0.1 times the distance of a miss.

    >>> interval_scores(np.array([0.5, 3.0]), np.zeros(2), np.ones(2)).tolist()
    [1.0, 41.0]
    """
    return high - low + 2 / MISSED * (np.maximum(low - truth, 0) + np.maximum(truth - high, 0))


def judged(
    answer: Answer,
    truth: Array,
    fallback: Array,
    measure: Measure = rmse,
    scale: Array | float = 1.0,
) -> dict[str, float]:
    """Return the error, the coverage and the interval score on the cells where `truth` is known.

    A cell that a method leaves blank counts as `fallback`, with a band of no width, so that no
    method gains by keeping silent. The error and the interval score are in units of `scale`.
    """
    value = np.where(np.isnan(answer.value), fallback, answer.value)
    found = {"error": measure((value - truth) / scale), "coverage": np.nan, "interval": np.nan}
    if answer.low is not None and answer.high is not None:
        low, high = (np.where(np.isnan(edge), value, edge) for edge in (answer.low, answer.high))
        found["coverage"] = float(((low <= truth) & (truth <= high))[~np.isnan(truth)].mean())
        found["interval"] = float(np.nanmean(interval_scores(truth, low, high) / scale))
    return found


def timed[Result](work: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    """Return what `work(*arguments)` returns, and the seconds that it took."""
    started = time.process_time()
    result = work(*arguments)
    return result, time.process_time() - started


def table(name: str, rows: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """Return the scores of one set, with its name in the first column."""
    return pd.DataFrame([{"set": name} | row for row in rows])
