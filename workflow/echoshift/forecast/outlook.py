"""One forecast in the user's units, with its band and its possible futures."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from echoshift.esn.readout import Array
from echoshift.forecast.earlier_band import earlier_band
from echoshift.forecast.ensemble import Shocks
from echoshift.forecast.guard import Flags, Window
from echoshift.learning.calibrate import COVERAGE, NORMAL_HALF_WIDTH
from echoshift.models.coordinates import Series
from echoshift.tasks.forecasts import MARGIN

if TYPE_CHECKING:
    from echoshift.forecast.tuned import Tuned

MEMBERS = 64  # Behind a band.
BAND_VALUES = 20_000_000  # Of those members. Later steps keep the widest band of the ones before.


@dataclass(frozen=True, eq=False)
class Outlook:
    """`path` is the forecast in the model's coordinates. Its `sound` steps are the model's own."""

    fitted: Tuned
    history: Series
    offset: Array  # Of the history's last row, after a shift in its level.
    window: Window
    path: Array
    sound: Flags
    measured: int  # The steps before the first that rests on a filled-in value.

    @cached_property
    def _ahead(self) -> Array:
        return np.arange(1.0, len(self.path) + 1)

    @cached_property
    def _leads(self) -> Array:
        """A missing row adds a step to the lead, and a measured one after it takes a step off."""
        gaps = np.isnan(self.window.outputs[0, : -self.window.steps]).any(axis=1)
        return self._ahead + np.where(gaps, 1, -1)[::-1].cumsum().max(initial=0)

    @cached_property
    def _opening(self) -> Array:
        """The share of the data's spread that the band must hold, since the model is in doubt."""
        strangeness = self.fitted.guard.strangeness(self.window)[0] / MARGIN
        return np.where(self.sound, np.minimum(strangeness, 1) ** 2, 1)[:, None]

    @cached_property
    def _trend_errors(self) -> Array:
        """Held-out forecasts share the trend, so its own error shows only beyond their leads."""
        beyond = np.maximum(self._ahead - self.fitted.skill.leads[-1], 0)
        return np.outer(beyond, self.fitted.coordinates.trend[1])

    def _restored(self, values: Array) -> Array:
        """Add the trend to decoded values, and undo the warp."""
        fitted, history = self.fitted, self.history
        trend = fitted.coordinates.baseline(history, history.times[-1] + self._ahead)
        floor = np.where(
            np.nanmin(history.outputs, axis=0) + self.offset >= 0, fitted.floor, -np.inf
        )
        return fitted.warp.undo(values + trend, self.offset).clip(min=floor)

    def _members(self, count: int, steps: int, seed: int) -> Array:
        fitted, (inputs, outputs, all_steps) = self.fitted, self.window
        rows = inputs.shape[1] - all_steps + steps
        given = fitted.model, fitted.coordinates, fitted.guard
        shocks = fitted.shocks or Shocks(self.path[:0])
        members = shocks.members(
            *given, Window(inputs[:, :rows], outputs[:, :rows], steps), count, seed
        )
        centre = fitted.coordinates.decode(self.path[:steps])
        deviations = fitted.coordinates.decode(members[0]) - centre
        return centre + fitted.skill.narrowed(deviations, self._leads[:steps])

    @cached_property
    def values(self) -> Array:
        """The forecast, shaped (step, column)."""
        return self._restored(self.fitted.coordinates.decode(self.path))

    @property
    def extrapolated(self) -> Flags:
        """The steps after a breakdown, a filled-in value, or anything beyond the fitted range."""
        familiar = self.fitted.guard.familiar(self.window, self.path[None])[0]
        return ~(self.sound & familiar) | (self._ahead > self.measured)

    def _quantiles(self, centre: Array) -> Array:
        """Return the members' quantiles. One that has broken down could be anywhere in the data."""
        steps = min(len(centre), BAND_VALUES // (MEMBERS * centre.shape[1]))
        members = self._members(MEMBERS, steps, self.fitted.source.task.seed)
        spread = self.fitted.skill.spread
        anywhere = np.linspace(spread[0], spread[1], MEMBERS)[:, None]
        members = np.where(np.isnan(members), anywhere, members)
        levels = (1 - COVERAGE) / 2, (1 + COVERAGE) / 2
        low, high = np.quantile(members, levels, axis=0, method="weibull")
        widest = np.array([low[steps // 2 :].min(axis=0), high[steps // 2 :].max(axis=0)])
        return np.hstack([[low, high], np.repeat(widest[:, None], len(centre) - steps, axis=1)])

    @cached_property
    def band(self) -> Array:
        """The low and the high edge, shaped (2, step, column)."""
        skill, centre = self.fitted.skill, self.fitted.coordinates.decode(self.path)
        sides = np.array([-1, 1])[:, None, None]
        if self.fitted.shocks is None:
            edges = earlier_band(skill, centre, self._leads, self._opening)
            reaches = np.maximum(sides * (edges - centre), 0)
        else:
            reaches = np.maximum(sides * (self._quantiles(centre) - centre), 0)
            reaches = np.hypot(reaches, skill.unexplained(self._leads) * self.sound[:, None])
            whole = np.where(
                self.sound[:, None],
                np.ptp(skill.spread, axis=0) / 2,
                sides * (skill.spread[:, None] - centre),
            )
            reaches = np.maximum(reaches, self._opening * whole)
        return self._restored(centre + sides * (reaches + NORMAL_HALF_WIDTH * self._trend_errors))

    def samples(self, count: int, seed: int) -> Array:
        """Return possible futures, shaped (sample, step, column). Each is NaN after a breakdown.

        The errors that the members do not account for are added as red noise.
        """
        from scipy.signal import lfilter  # Its import is slow, and a plain forecast needs none.

        members, skill = self._members(count, len(self.path), seed), self.fitted.skill
        random = np.random.default_rng([seed, 5])
        slopes = random.standard_normal((count, 1, members.shape[2]))
        kept = np.exp(-1 / self.fitted.source.task.timescale)
        white = random.standard_normal(members.swapaxes(0, 1).shape)
        white[1:] *= np.sqrt(1 - kept**2)
        red = lfilter([1], [1, -kept], white, axis=0).swapaxes(0, 1)
        unexplained = red * skill.unexplained(self._leads) / NORMAL_HALF_WIDTH
        return self._restored(members + unexplained + slopes * self._trend_errors)
