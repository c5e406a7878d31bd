"""The methods. Each takes a series shaped (time, coordinate) and a number of steps."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import combinations_with_replacement, product
from math import comb
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from echoshift.esn.readout import Array, Regression
from echoshift.forecast.estimator import SeriesForecaster
from echoshift.papers.chaos_benchmark.optional import required

Method = Callable[[Array, int], Array]
"""Gives the forecast, (step, coordinate); or that and a 90% band, (3, step, coordinate)."""

MATCHED_ROWS = 5
MOST_MONOMIALS = 500


def echoshift(series: Array, steps: int) -> Array:
    """Rows after a breakdown are not the model's, so they are NaN, and count as a runaway."""
    (outlook,) = SeriesForecaster().fit(series).outlooks(series, steps)
    return np.array([np.where(outlook.sound[:, None], outlook.values, np.nan), *outlook.band])


def parroting(series: Array, steps: int) -> Array:
    """Repeat what followed the nearest earlier match of the last few rows."""
    windows = sliding_window_view(series[:-MATCHED_ROWS], MATCHED_ROWS, axis=0)
    match = np.square(windows - series[-MATCHED_ROWS:].T).sum(axis=(1, 2)).argmin()
    return np.resize(series[match + MATCHED_ROWS :], (steps, series.shape[1]))


@np.errstate(all="ignore")
def _best(methods: Iterable[Method], series: Array, steps: int) -> Array:
    """By the logarithm of the error of one forecast, from five sixths of the series."""
    split = len(series) * 5 // 6
    truth = series[split:][:100]

    def error(method: Method) -> float:
        squares = np.square(method(series[:split], len(truth)) - truth).mean(axis=1)
        return float(np.log(np.fmin(squares, 1e6) + 1e-30).mean())

    return min(methods, key=error)(series, steps)


def _polynomial(delays: int, degree: int, ridge: float, series: Array, steps: int) -> Array:
    width = delays * series.shape[1]
    factors = np.array(list(combinations_with_replacement(range(width + 1), degree)))

    def monomials(rows: Array) -> Array:
        windows = sliding_window_view(rows, delays, axis=0).reshape(-1, width)
        return np.column_stack([windows, np.ones(len(windows))])[:, factors].prod(axis=-1)

    regression = Regression.of([(monomials(series[:-1]), np.diff(series, axis=0)[delays - 1 :])])
    (readout,) = regression.few_readouts(
        np.array([ridge]), np.zeros((len(factors), series.shape[1]))
    )
    rows = np.vstack([series[-delays:], np.empty((steps, series.shape[1]))])
    for step in range(steps):
        rows[step + delays] = (
            rows[step + delays - 1] + monomials(rows[step : step + delays]) @ readout
        )
    return rows[delays:]


def polynomial(series: Array, steps: int) -> Array:
    """Autoregression of degree 1 to 5 on 1 to 8 delays, with the best of three ridges."""
    settings = product((1, 2, 4, 8), (1, 2, 3, 5), (1e-14, 1e-8, 1e-4))
    affordable = (
        s for s in settings if comb(s[0] * series.shape[1] + s[1], s[1]) <= MOST_MONOMIALS
    )
    return _best((partial(_polynomial, *each) for each in affordable), series, steps)


def _echo_state(leak: float, scale: float, ridge: float, series: Array, steps: int) -> Array:
    nodes = required("reservoirpy.nodes")
    bias = np.random.default_rng(0).uniform(-1, 1, 300)
    reservoir = nodes.Reservoir(
        len(bias), lr=leak, sr=0.6, input_scaling=scale, input_connectivity=0.5, bias=bias, seed=0
    )
    states = reservoir.run(series)
    readout = nodes.Ridge(ridge).fit(states[50:-1], series[51:])
    rows = [readout.step(states[-1])]
    while len(rows) < steps:
        rows.append(readout.step(reservoir.step(rows[-1])))
    return np.array(rows)


def reservoirpy(series: Array, steps: int) -> Array:
    """Its echo state network of 300 nodes, with the best of twelve settings."""
    settings = product((1.0, 0.4), (0.2, 1.0), (1e-9, 1e-6, 1e-3))
    return _best((partial(_echo_state, *each) for each in settings), series, steps)


@cache
def _chronos_pipeline() -> Any:
    return required("chronos").Chronos2Pipeline.from_pretrained(
        "amazon/chronos-2", device_map="cpu"
    )


def chronos(series: Array, steps: int) -> Array:
    """The median and the band of Amazon's pretrained Chronos-2, from all coordinates together."""
    quantiles, _ = _chronos_pipeline().predict_quantiles(
        series.T[None], prediction_length=steps, quantile_levels=[0.5, 0.05, 0.95]
    )
    return np.asarray(quantiles[0], np.float64).transpose(2, 1, 0)


METHODS: dict[str, Method] = {
    method.__name__: method for method in (echoshift, parroting, polynomial, reservoirpy, chronos)
}
