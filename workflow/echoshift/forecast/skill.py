"""What held-out forecasts show at each lead: their errors, beside those of simple rivals."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from echoshift.esn.readout import Array
from echoshift.forecast.ensemble import Shocks
from echoshift.forecast.trials import Trials
from echoshift.learning.calibrate import calibrate
from echoshift.learning.search import NOTABLE_GAIN

SPREAD = 0.025, 0.975
FINEST = 1e-9  # Of the spread. A narrower band would follow round-off.
BIN_RATIO, LEADS_IN_BIN = 1.3, 4
FEWEST_STARTS = 16  # That must reach a lead: fewer give no 90% quantile.


def _residuals(model: Trials, rivals: Mapping[str, Trials]) -> dict[str, Array]:
    coordinates, truth = model.task.coordinates, model.truth
    found = {name: each.forecasts - truth for name, each in {"model": model, **rivals}.items()}
    found["persistence"] = model.last - truth
    if coordinates.slopes.any():
        leads = np.arange(1, truth.shape[1] + 1)
        found["persistence"] -= np.outer(leads, coordinates.slopes / coordinates.outputs.scale)
    return found | {"mean": model.task.outputs.mean(axis=0) - truth}


class Skill(NamedTuple):
    """In the user's units. Arrays end in the axes (lead, column)."""

    leads: Array
    methods: list[str]  # The first is the model's.
    rmse: Array  # (method, lead, column)
    half_widths: Array  # The 90% quantile of the errors that the ensemble does not account for.
    spread: Array  # (2, column): the middle 95% of the data, about any trend.
    breakdowns: float = 0.0  # The share of the model's forecasts that broke down.
    narrowing: Array | None = None  # Multiplies the members' deviations, where they are too wide.

    @classmethod
    def of(
        cls, model: Trials, rivals: Mapping[str, Trials], shocks: Shocks, values: Array
    ) -> Skill:
        """`values` are the outputs, less any trend."""
        coordinates, truth = model.task.coordinates, model.truth
        residuals = _residuals(model, rivals)
        paths = [*residuals.values(), *model.deviations(shocks, 1, truth.shape[1])]
        reached = int((np.isfinite(truth[..., 0]).sum(axis=0) >= FEWEST_STARTS).sum())
        edges = np.unique((BIN_RATIO ** np.arange(40)).astype(int).clip(max=reached + 1)) - 1
        origin, lost = coordinates.decode(np.zeros(truth.shape[-1])), coordinates.left_out(values)
        leads, rmse, quantiles = [], [], []
        for first, stop in pairwise(edges):
            chosen = np.unique(np.linspace(first, stop - 1, LEADS_IN_BIN).astype(int))
            known = np.isfinite(truth[:, chosen, 0])
            errors = coordinates.decode(np.array([e[:, chosen][known] for e in paths])) - origin
            errors[:-1] += np.resize(lost, errors.shape[1:])
            leads.append(round(chosen.mean()) + 1)
            rmse.append(np.sqrt(np.square(errors[:-1]).mean(axis=1)))
            one_group = np.zeros(known.sum(), np.intp)
            quantiles.append([calibrate(abs(errors[k]), one_group, 1)[0] for k in (0, -1)])
        spread = np.quantile(values, SPREAD, axis=0)
        finest = FINEST * np.ptp(spread, axis=0) + 1e-150
        logs = np.log(np.array(quantiles) + finest)
        rising = np.apply_along_axis(lambda each: isotonic_regression(each).x, 0, logs)
        true, explained = np.exp(2 * rising).swapaxes(0, 1)
        left = np.sqrt(np.maximum(true - NOTABLE_GAIN**2 * explained, 0)) + finest
        errors, narrowing = (
            np.stack(rmse, axis=1),
            np.sqrt(np.minimum(NOTABLE_GAIN**2 * true / explained, 1)),
        )
        names = list(residuals)
        return cls(np.array(leads), names, errors, left, spread, model.breakdowns, narrowing)

    def _at(self, leads: Array, values: Array) -> Array:
        return np.column_stack([np.interp(leads, self.leads, each) for each in values.T])

    def narrowed(self, deviations: Array, leads: Array) -> Array:
        """Past the last lead that was tried, nothing shows that the members are too wide."""
        if self.narrowing is None:
            return deviations
        trust = np.minimum(self.leads[-1] / leads, 1)[:, None]
        return deviations * (1 + trust * (self._at(leads, self.narrowing) - 1))

    def unexplained(self, leads: Array) -> Array:
        """Return the half-widths. Past the last lead tried they grow as √lead, up to the spread."""
        found = self._at(leads, self.half_widths)
        grown = found * np.sqrt(np.maximum(leads / self.leads[-1], 1))[:, None]
        return np.minimum(grown, np.maximum(found, np.ptp(self.spread, axis=0) / 2))

    def lead_over(self, *rivals: str) -> tuple[int, int]:
        """Return the first and last lead of the longest stretch in which the model beats them all.

        It must do so by a tenth in the mean square over all columns. With no such lead, both are 0.
        """
        scale = self.rmse[self.methods.index("mean")].mean(axis=0)
        errors = np.square(self.rmse / np.where(scale > 0, scale, 1)).sum(axis=-1)
        ahead = NOTABLE_GAIN * errors[0] < errors[list(map(self.methods.index, rivals))].min(axis=0)
        stretches = np.flatnonzero(np.diff(ahead, prepend=False, append=False)).reshape(-1, 2)
        if not len(stretches):
            return 0, 0
        first, stop = stretches[np.diff(stretches).argmax()]
        return int(self.leads[first]), int(self.leads[stop - 1])
