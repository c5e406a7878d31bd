"""The 90% band. In scaled units, its half-width is

    √(factor² (variance between members + floor) + 1.645² drift) + 2 d² extrapolation_error

where d ≤ 1 is how far an input or the prediction lies outside its labelled range, in widths of it.
"""

from math import ceil
from typing import NamedTuple

import numba
import numpy as np

from echoshift.esn.coverage import COVERAGE, NORMAL_HALF_WIDTH
from echoshift.esn.readout import Array


class Band(NamedTuple):
    floor: float  # The variance to expect even where the members agree.
    factor: float
    drift: float  # Variance from slow changes, which a short target cannot show.
    extrapolation_error: float
    known_range: Array  # (2, input + 1): the least and greatest labelled inputs, and output.

    @classmethod
    def calibrate(
        cls,
        held_out: Array,
        measured: Array,
        input_range: Array,
        drift: float,
        extrapolation_error: float,
    ) -> Band:
        """From predictions shaped (member, row). `factor` is a conformal quantile."""
        residuals = held_out.mean(axis=0) - measured
        floor = float(np.median(abs(residuals)) ** 2 + 1e-300)
        scaled = np.sort(abs(residuals) / np.sqrt(held_out.var(axis=0) + floor))
        factor = scaled[min(ceil(COVERAGE * (len(scaled) + 1)), len(scaled)) - 1]
        known = np.column_stack([input_range, [measured.min(), measured.max()]])
        return cls(floor, float(factor), drift, float(extrapolation_error), known)

    def half_widths(self, members: Array, inputs: Array) -> Array:
        """For predictions shaped (member, row)."""
        found = np.empty((len(inputs), 2))
        summarise(
            np.ascontiguousarray(members), inputs, np.array(self[:4]), self.known_range, found
        )
        return found[:, 1]


@numba.njit(cache=True, nogil=True)
def summarise(members: Array, inputs: Array, band: Array, known: Array, found: Array) -> None:
    """Each row's mean and half-width."""
    floor, factor, drift, extrapolation_error = band
    for row in range(len(inputs)):
        mean, distance = members[:, row].mean(), 0.0
        for column in range(known.shape[1]):
            value = inputs[row, column] if column < inputs.shape[1] else mean
            low, high = known[0, column], known[1, column]
            if not low <= value <= high:
                distance = max(
                    distance, min(max(low - value, value - high) / ((high - low) or 1), 1)
                )
        seen = factor**2 * (members[:, row].var() + floor) + NORMAL_HALF_WIDTH**2 * drift
        found[row, 0], found[row, 1] = mean, np.sqrt(seen) + 2 * distance**2 * extrapolation_error
