"""The hybrids' reduced model for a recording whose equations are not known."""

from typing import Any

import numpy as np
import xarray as xr

from echoshift.esn.readout import Array, Regression
from echoshift.models.pod import OneStepModel, pod
from echoshift.papers.lesjak_doan.protocol import Setup

RIDGES = np.logspace(-12, 0, 7)


def quadratic_step(coefficients: Array) -> OneStepModel:
    """Fit a quadratic map from each row to the next, which is operator inference.

    Its ridge penalty is the one that does best on the last third of the rows.
    """
    scale, (first, second) = coefficients.std(), np.triu_indices(coefficients.shape[1])

    def terms(states: Array) -> Array:
        states = states / scale
        return np.hstack([states[:, first] * states[:, second], states, np.ones((len(states), 1))])

    table = terms(coefficients[:-1]), np.diff(coefficients, axis=0)
    parts = zip(*(np.split(each, [2 * len(each) // 3]) for each in table), strict=True)
    early, late = (Regression.of([part]) for part in parts)
    ridge = RIDGES[late.mse(early.readouts(RIDGES)).sum(axis=-1).argmin()]
    weights = Regression.pooled([early, late]).readouts([ridge])[0]
    return lambda states: states + terms(states) @ weights


class _Inferred(Setup):
    def _project(self, modes: int) -> tuple[OneStepModel, Array, float]:
        basis, share = pod(self.training, modes)
        return quadratic_step(self.training @ basis), basis, share


def setup_of(series: xr.Dataset, protocol: dict[str, Any], realization: int = 0) -> Setup:
    """Return the protocol for a series. Without equations, it infers its reduced model."""
    return (_Inferred if series.attrs.get("inferred") else Setup)(series, protocol, realization)
