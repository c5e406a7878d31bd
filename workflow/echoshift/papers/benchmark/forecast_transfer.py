"""Transfer for the forecaster: a chaotic system, and short windows of a neighbouring one.

The score is the horizon of Lesjak & Doan's protocol, as a mean over the test's starts. A Lorenz
pair counts it in time units, and Charney-DeVore in Lyapunov times.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from echoshift.esn.readout import Array
from echoshift.forecast.estimator import SeriesForecaster
from echoshift.papers.benchmark.measures import Answer, judged, table, timed
from echoshift.papers.benchmark.pairs import case_of
from echoshift.papers.lesjak_doan.protocol import Setup
from echoshift.systems import charney_devore, lorenz

APPROACHES = ("ours", "reuse", "scratch")
PROTOCOL = {"washout": 100, "starts": 50, "spacing": 3, "limit": 20, "threshold": 0.4}
LENGTHS, HISTORY = (100, 300, 1000), 600
BANDED = 5  # A band takes an ensemble, so it is judged at one start in so many.


class Neighbours(NamedTuple):
    """The source's rows, the target's test, and the target as measured, with any noise."""

    source: Array
    target: Setup
    measured: Array
    windows: int


def _setup(series: xr.Dataset) -> Setup:
    """The first 150 Lyapunov times hold the windows, and the test's starts come after them."""
    return Setup(series, PROTOCOL | {"training": 150})


def _lorenz(rho: float, columns: str, noise: float) -> Neighbours:
    def run(rho: float, seed: int) -> Array:
        series = lorenz.simulate(600, interval=0.03, rho=rho, seed=seed)
        return np.stack([series[name].values[0] for name in columns], axis=-1)

    values = run(rho, 2)
    attributes = {"system": "lorenz", "chaotic": 1, "lyapunov_exponent": 1.0, "interval": 0.03}
    target = xr.Dataset({"state": (("member", "time", "column"), values[None])}, attrs=attributes)
    added = noise * values.std(axis=0) * np.random.default_rng(3).standard_normal(values.shape)
    return Neighbours(run(28, 1), _setup(target), values + added, windows=5)


def _charney_devore() -> Neighbours:
    source = charney_devore.simulate(20_000, interval=0.5, gamma=0.2, seed=4).state.values[0]
    target = _setup(charney_devore.simulate(30_000, interval=0.5, gamma=0.19, seed=5))
    return Neighbours(source, target, target.values, windows=2)


SETS: dict[str, Callable[[], Neighbours]] = {
    "lorenz_40": partial(_lorenz, 40, "xyz", noise=0),
    "lorenz_29": partial(_lorenz, 29, "xyz", noise=0.02),
    "lorenz_32": partial(_lorenz, 32, "x", noise=0),
    "charney_devore": _charney_devore,
}


def tested(forecaster: SeriesForecaster, pair: Neighbours) -> dict[str, float]:
    """Return the mean horizon, and the other scores over the whole forecasts, in deviations."""
    target, measured = pair.target, pair.measured
    steps = target.rows(target.protocol.limit)
    histories = [measured[start - HISTORY : start + 1] for start in target.test]
    outlooks = forecaster.outlooks(histories, steps)
    found = np.stack([each.values for each in outlooks], axis=1)
    horizons, _ = target.score(lambda _: iter(found), target.test)
    truth = np.vstack([measured[start + 1 : start + 1 + steps] for start in target.test[::BANDED]])
    answer = Answer(*np.hstack([[each.values, *each.band] for each in outlooks[::BANDED]]))
    scores = judged(answer, truth, measured.mean(axis=0), scale=measured.std(axis=0))
    return {"horizon": float(horizons.mean())} | scores


def score(name: str, folder: Path = Path(), approaches: Sequence[str] = APPROACHES) -> pd.DataFrame:
    """Return a row for each window and approach. Every set is simulated, and reads no `folder`.

    The seconds are those of learning from the window, and for reuse those of the source's fit.
    """
    pair, rows = SETS[name](), []
    source, source_seconds = timed(SeriesForecaster().fit, pair.source)
    reuse = tested(source, pair) | {"seconds": source_seconds}
    learners: dict[str, Callable[[Array], SeriesForecaster]] = {
        "ours": source.adapt,
        "scratch": lambda window: SeriesForecaster().fit(window),
    }

    def learnt(approach: str, window: Array) -> dict[str, float]:
        model, seconds = timed(learners[approach], window)
        return tested(model, pair) | {"seconds": seconds}

    starts = max(LENGTHS) * np.arange(pair.windows)
    for trial, (length, start) in enumerate(product(LENGTHS, starts)):
        for approach in approaches:
            window = pair.measured[start : start + length]
            scores = reuse if approach == "reuse" else learnt(approach, window)
            rows.append({"case": case_of(length), "trial": trial, "approach": approach} | scores)
    return table(name, rows)
