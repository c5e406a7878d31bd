"""What held-out forecasts show at each lead: their errors beside simple rivals', and the band.

With w the 90% quantile of the errors, and the data's middle 95% written as m ± s, the band is

    m + √(1 - a²) (forecast - m) ± a s,    a = min(w / s, 1)

That is forecast ± w at short leads, and opens to the data's spread as the forecast loses its skill.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from echoshift.esn.readout import Array
from echoshift.learning.calibrate import calibrate
from echoshift.learning.search import NOTABLE_GAIN
from echoshift.tasks.forecasts import Forecasts

SPREAD = 0.025, 0.975
FINEST = 1e-9  # Of the spread. A narrower band would follow round-off.
LONGEST, STARTS = 1000, 48  # Steps of a held-out forecast, and how many there are in each fold.
BIN_RATIO, LEADS_IN_BIN = 1.3, 4
FEWEST_STARTS = 16  # That must reach a lead: fewer give no 90% quantile.


class Skill(NamedTuple):
    """In the user's units. Arrays end in the axes (lead, column)."""

    leads: Array
    methods: list[str]  # The first is the model's.
    rmse: Array  # (method, lead, column)
    half_widths: Array
    spread: Array  # (2, column), about any trend.

    @classmethod
    def of(cls, trials: Forecasts, held_out: Mapping[str, Sequence[Any]], values: Array) -> Skill:
        """From each method's predictor for each fold. `values` are the outputs, less any trend."""
        steps, coordinates = min(LONGEST, int(trials.left.max())), trials.coordinates
        residuals = {}
        for name, predictors in held_out.items():
            cases = [
                trials.cases(k, each.memory, steps, STARTS) for k, each in enumerate(predictors)
            ]
            residuals[name] = np.concatenate(
                [
                    each.forecast(coordinates, trials.limits, *given) - truth
                    for each, (*given, truth) in zip(predictors, cases, strict=True)
                ]
            )
        _, last, truth = map(np.concatenate, zip(*cases, strict=True))
        residuals["persistence"] = last[:, -steps - 1, None] - truth
        if coordinates.slopes.any():
            drift = np.outer(
                np.arange(1, steps + 1), coordinates.slopes / coordinates.outputs.scale
            )
            residuals["persistence"] -= drift
        residuals["mean"] = trials.outputs.mean(axis=0) - truth

        reached = int((np.isfinite(truth[..., 0]).sum(axis=0) >= FEWEST_STARTS).sum())
        edges = np.unique((BIN_RATIO ** np.arange(40)).astype(int).clip(max=reached + 1)) - 1
        origin, lost = coordinates.decode(np.zeros(truth.shape[-1])), coordinates.left_out(values)
        leads, rmse, half_widths = [], [], []
        for first, stop in pairwise(edges):
            chosen = np.unique(np.linspace(first, stop - 1, LEADS_IN_BIN).astype(int))
            known = np.isfinite(truth[:, chosen, 0])
            errors = np.array([each[:, chosen][known] for each in residuals.values()])
            errors = (
                coordinates.decode(errors) - origin + np.resize(lost, (known.sum(), len(origin)))
            )
            leads.append(round(chosen.mean()) + 1)
            rmse.append(np.sqrt(np.square(errors).mean(axis=1)))
            half_widths.append(calibrate(abs(errors[0]), np.zeros(known.sum(), np.intp), 1)[0])
        spread = np.quantile(values, SPREAD, axis=0)
        logs = np.log(np.array(half_widths) + FINEST * np.ptp(spread, axis=0) + 1e-300)
        rising = [isotonic_regression(each).x for each in logs.T]
        return cls(np.array(leads), list(residuals), np.stack(rmse, 1), np.exp(rising).T, spread)

    def _half_widths(self, leads: Array) -> Array:
        """Past the last lead that was tried they grow as they did, and at least as √lead."""
        logs, last = np.log(self.half_widths), self.leads[-1]
        found = np.column_stack([np.interp(leads, self.leads, each) for each in logs.T])
        middle = max(int(np.searchsorted(self.leads, last / 2, "right")) - 1, 0)
        rate = (logs[-1] - logs[middle]) / max(last - self.leads[middle], 1)
        beyond = np.maximum(leads, last)[:, None]
        growth = np.maximum(rate * (beyond - last), np.log(beyond / last) / 2)
        return np.exp(np.minimum(found + growth, 700))

    def band(self, forecast: Array, leads: Array, least_opening: Array) -> tuple[Array, Array]:
        middle, half = self.spread.mean(axis=0), np.ptp(self.spread, axis=0) / 2
        half = np.maximum(half, self.half_widths[0])
        opening = np.minimum(self._half_widths(leads), half) / half
        opening = np.maximum(opening, least_opening)
        centre = middle + np.sqrt(1 - opening**2) * (forecast - middle)
        low, high = centre - opening * half, centre + opening * half
        return np.minimum(low, forecast), np.maximum(high, forecast)

    def horizon(self, rival: str) -> int:
        """The last lead up to which the model has less error than a rival, over all columns."""
        scale = self.rmse[self.methods.index("mean")].mean(axis=0)
        errors = np.square(self.rmse / np.where(scale > 0, scale, 1)).sum(axis=-1)
        ahead = np.append(NOTABLE_GAIN * errors[0] < errors[self.methods.index(rival)], False)
        return int([0, *self.leads][ahead.argmin()])
