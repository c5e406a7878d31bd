"""95% intervals, by resampling the units that are independent: windows, reservoirs or series."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, stdtrit

LEVEL, RESAMPLES = 0.95, 1000
FEWEST_UNITS = 6  # Even the whole range of five misses the median once in 16 times.


class Estimate(NamedTuple):
    """Numbers, or arrays of one shape."""

    value: Any
    low: Any
    high: Any

    def at(self, index: Any) -> Estimate:
        return Estimate(*(each[index] for each in self))


def student(value: Any, error: Any, units: int) -> Estimate:
    """For a mean of so many units, from its standard error."""
    half_width = stdtrit(units - 1, (1 + LEVEL) / 2) * error
    return Estimate(value, value - half_width, value + half_width)


def bootstrap(statistic: Callable[[Any], Any], values: ArrayLike, axes: int = 1) -> Estimate:
    """A percentile interval. The first `axes` axes of `values` are each resampled on their own.

    With few units the plain percentiles are too narrow, so they are moved out until they match
    Student's interval for a normal mean. Too few units give no bounds. An axis with a single one
    is taken as given, so the interval holds for that unit alone.
    """
    values, random = np.asarray(values), np.random.default_rng(0)
    value, sizes = statistic(values), values.shape[:axes]
    if (units := min((size for size in sizes if size > 1), default=1)) < FEWEST_UNITS:
        return Estimate(value, value * np.nan, value * np.nan)
    picks = (
        np.ix_(*(random.integers(size, size=size) for size in sizes)) for _ in range(RESAMPLES)
    )
    found = [statistic(values[pick]) for pick in picks]
    tail = ndtr(student(0, np.sqrt(units / (units - 1)), units).low)
    low, high = np.quantile(found, [tail, 1 - tail], axis=0, method="nearest")
    return Estimate(value, low, high)
