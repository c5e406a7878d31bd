"""What both kinds of field forecaster answer with, and the score by which they are compared."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from echoshift.esn.readout import EXACT, Array
from echoshift.fields.grid import Grid
from echoshift.forecast.estimator import require_room
from echoshift.forecast.guard import Flags
from echoshift.forecast.skill import Skill
from echoshift.tasks.forecasts import HORIZONS

LAST_SCORED = 200  # Steps ahead.


class FieldOutlook(NamedTuple):
    """One forecast, in rows of `grid`. The band and the samples are computed only on request."""

    grid: Grid
    values: Array  # (step, value)
    sound: Flags  # The steps before any breakdown.
    extrapolated: Flags
    half_widths: Callable[[], Array]
    samples: Callable[[int, int], Array]  # From their count and a seed: (sample, step, value).

    def low(self) -> Array:
        return self.values - self.half_widths()

    def high(self) -> Array:
        return self.values + self.half_widths()

    def flags(self) -> Any:
        """Return `extrapolated` for each value."""
        return np.broadcast_to(self.extrapolated[:, None], self.values.shape)

    def drawn(self, count: int, seed: int) -> Array:
        require_room(count * self.values.size)
        return self.samples(count, seed)


def score(leads: Array, mean_squares: Array, last: float = LAST_SCORED) -> float:
    """Return the geometric mean of the errors, at leads spaced evenly in the logarithm."""
    scored = np.geomspace(1, min(last, leads[-1]), HORIZONS)
    return float(np.exp(np.interp(scored, leads, np.log(mean_squares + EXACT)).mean()))


def ratio(found: Skill, rival: Skill) -> float:
    """Return one model's score over another's, at the leads that both were tried at."""
    last = min(found.leads[-1], rival.leads[-1], LAST_SCORED)
    ours, theirs = (score(each.leads, each.rmse[0, :, 0] ** 2, last) for each in (found, rival))
    return ours / theirs
