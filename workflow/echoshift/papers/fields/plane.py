"""Does a plane of the 64³ flow, rebuilt from probes, need a nonlinear model, or a source at 32³?

Sixteen probes measure all three components. They are placed from the source alone. Each window
is the start of the target, and the test is its end, in blocks of some twenty turnover times.
"""

import numpy as np
import pandas as pd
import xarray as xr

from echoshift.esn.readout import Array, Regression
from echoshift.estimators.transfer_esn import TransferESN
from echoshift.fields.placement import place_sensors

PROBES, WINDOWS, TEST_ROWS, BLOCKS = 16, (100, 800), 450, 6
LAGS, RIDGES = (1, 3), np.logspace(-4, 1, 6)


def _rows(data: xr.Dataset) -> Array:
    return np.hstack([each.values.reshape(len(each), -1) for each in data.values()]).astype(float)


def linear_estimate(probes: Array, field: Array, rows: int) -> Array:
    """Return linear stochastic estimation for all rows, from the first `rows` of the field.

    Its lags and its ridge penalty are those that do best on the last third of those rows.
    """
    probes, mean = (probes - probes[:rows].mean(axis=0)) / probes[:rows].std(), field[:rows].mean(0)
    tried = []
    for lags in LAGS:
        past = np.hstack([np.roll(probes, lag, axis=0) for lag in range(lags)])
        # On its own principal axes the field has far fewer columns, and the same errors.
        axes = np.linalg.svd(field[:rows] - mean, full_matrices=False)[2]
        pairs = (
            (past[own], (field[own] - mean) @ axes.T)
            for own in np.s_[lags : 2 * rows // 3, 2 * rows // 3 : rows]
        )
        early, late = (Regression.of([pair]) for pair in pairs)
        errors = late.mse(early.readouts(RIDGES)).sum(axis=-1)
        weights = Regression.pooled([early, late]).readouts(RIDGES[[errors.argmin()]])[0]
        tried.append((errors.min(), mean + past @ weights @ axes))
    return min(tried, key=lambda each: each[0])[1]


def score(source: xr.Dataset, target: xr.Dataset) -> pd.DataFrame:
    """Return a row for each block of the test, window and approach."""
    source, target = (
        each.load().map(lambda own: own.assign_attrs(units="velocity")) for each in (source, target)
    )
    places = place_sensors(source, PROBES)
    probes, truth = target.sel(places), _rows(target)
    learnt = TransferESN().fit(source.sel(places), source)
    found = {("reuse", 0): _rows(learnt.predict(probes))}
    for rows in WINDOWS:
        window = [each.isel(time=slice(rows)) for each in (probes, target)]
        found["transfer", rows] = _rows(learnt.adapt(*window).predict(probes))
        found["scratch", rows] = _rows(TransferESN().fit(*window).predict(probes))
        found["linear", rows] = linear_estimate(_rows(probes), truth, rows)
    variance = truth[-TEST_ROWS:].var(axis=0).mean()
    return pd.DataFrame(
        {"set": "plane", "case": "", "trial": trial, "approach": approach, "rows": rows}
        | {"error": np.square(block).mean() / variance}
        for (approach, rows), values in found.items()
        for trial, block in enumerate(np.split((values - truth)[-TEST_ROWS:], BLOCKS))
    )
