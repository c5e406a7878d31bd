"""Does a local model of a short line forecast a long one, also when the equation differs?

The source is Kuramoto-Sivashinsky on 45 points, or L = 35.2. The targets have 128 points at the
same spacing, or L = 100, without and with dispersion. Each trial has target data of its own.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from echoshift.esn.readout import Array
from echoshift.estimators.forecaster import Forecaster
from echoshift.systems.generalised_kuramoto import simulate

SPACING, INTERVAL = 100 / 128, 0.25
LYAPUNOV_STEPS = 11.3 / INTERVAL  # At L = 100 without dispersion. It is the unit for both targets.
THRESHOLD, LONGEST, HISTORY = 0.4, 600, 30  # The first is Lesjak & Doan's; the others are steps.
SOURCE_ROWS, TEST_ROWS, FREE_STEPS = 4000, 8000, 4000
DISPERSION, WINDOWS, TRIALS = 0.1, (8, 30, 120), 6


def field_of(rows: int, points: int = 128, dispersion: float = 0.0, seed: int = 0) -> xr.DataArray:
    duration, length = (rows - 1) * INTERVAL, points * SPACING
    return simulate(duration, INTERVAL, length, points, dispersion, seed=seed).u[0]


def valid_times(
    forecast: Callable[[xr.DataArray, int], Array], test: xr.DataArray, starts: int = 10
) -> Array:
    """Return the Lyapunov times until each forecast's error exceeds THRESHOLD of the field."""
    found, tolerance = [], THRESHOLD * float(np.sqrt(np.square(test).mean()))
    for start in np.linspace(HISTORY, len(test) - LONGEST, starts).astype(int):
        errors = forecast(test[start - HISTORY : start], LONGEST) - test.values[start:][:LONGEST]
        near = np.sqrt(np.square(errors).mean(axis=1)) <= tolerance
        found.append(np.append(near, False).argmin())
    return np.array(found) / LYAPUNOV_STEPS


def spectrum_error(run: Array, truth: Array) -> float:
    """Return the summed difference of two spectra in space, as a share of the true variance.

    The first tenth of the run is left out. Both are smoothed over three wavenumbers.
    """
    ours, theirs = (
        np.convolve(np.square(abs(np.fft.rfft(each))).mean(axis=0), np.ones(3))
        for each in (run[len(run) // 10 :], truth)
    )
    return float(abs(ours - theirs).sum() / theirs.sum())


def _tested(model: Forecaster, test: xr.DataArray) -> dict[str, Any]:
    free = model.outlooks(test[:HISTORY], FREE_STEPS)[0]
    return {
        "valid": valid_times(lambda *given: model.predict(*given).values, test, starts=3).mean(),
        "spectrum": spectrum_error(free.values * free.grid.unit, test.values),
        "broken": int(not free.sound[-1]),
    }


def score(trials: range = range(TRIALS)) -> pd.DataFrame:
    """Return a row for each trial, target, length of its data and approach."""
    source, rows = Forecaster().fit(field_of(SOURCE_ROWS, points=45)), []
    for trial in trials:
        for case, dispersion in {"longer": 0.0, "dispersive": DISPERSION}.items():
            test = field_of(TEST_ROWS, dispersion=dispersion, seed=100 + trial)
            data = field_of(TEST_ROWS, dispersion=dispersion, seed=200 + trial)
            models = {("reuse", 0): source}
            for window in WINDOWS if dispersion else ():
                models["transfer", window] = source.adapt(data[:window])
                models["scratch", window] = Forecaster().fit(data[:window])
            scores = {key: _tested(model, test) for key, model in models.items()}
            # The true equations, from another start, show the spectrum's own sampling error.
            scores["persistence", 0] = {
                "valid": valid_times(lambda past, steps: past.values[-1:], test).mean(),
                "spectrum": spectrum_error(data.values[:FREE_STEPS], test.values),
                "broken": 0,
            }
            place = {"set": "kuramoto", "case": case, "trial": trial}
            rows += [place | {"approach": a, "rows": n} | own for (a, n), own in scores.items()]
    return pd.DataFrame(rows)
