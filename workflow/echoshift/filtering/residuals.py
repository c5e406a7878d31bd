"""Correcting a prediction by the last measured output.

The state of a model cannot explain a disturbance that the model does not know. So, τ rows after a
measurement y₀ for which the prediction was ŷ₀, the prediction ŷ becomes

    ŷ + a(τ) (y₀ - ŷ₀) + b(τ) (ŷ₀ - ŷ).

With a = b = 0 that is the model alone, and with a = b = 1 it holds the last measurement. Both
gains are fitted to held-out rows, so the result is as good there as either.
"""

from typing import NamedTuple

import numpy as np

from echoshift.compiled.cache import kernel
from echoshift.esn.cross_validation import Rows
from echoshift.esn.readout import Array

LAGS = np.array([0, *np.unique(np.geomspace(1, 4096, 25).round())])
WORTHWHILE = 0.97  # Of the mean square error. Once a measurement leaves more, it is forgotten.


class Gains(NamedTuple):
    """Each is shaped (output, lag), for the LAGS."""

    residual: Array  # a
    hold: Array  # b
    narrowing: Array  # The error after the correction, over that before it.

    @classmethod
    def without_memory(cls, outputs: int) -> Gains:
        """Return the gains by which a measurement counts only in its own row."""
        own_row = np.tile(LAGS == 0, (outputs, 1)).astype(float)
        return cls(own_row, own_row.copy(), 1 - own_row)

    @classmethod
    def learnt(cls, predictions: Array, labels: Array, rows: Rows, runs: Rows) -> Gains:
        """Fit to held-out rows, of which `rows` has the numbers and `runs` the unbroken runs."""
        gains = cls.without_memory(labels.shape[1])
        for output, known in enumerate(~np.isnan(labels).T):
            known = np.flatnonzero(known)[np.argsort(rows[known])]
            value, at, run = predictions[known, output], rows[known], runs[known]
            residuals = labels[known, output] - value
            for index, lag in enumerate(LAGS[1:], start=1):
                # With sparse labels, the next one stands in for a lag that none has.
                later = np.searchsorted(at, at + lag).clip(max=len(at) - 1)
                now = np.flatnonzero((run[later] == run) & (at[later] >= at + lag))
                if 3 * len(now) < len(at):
                    break
                terms = np.column_stack([residuals[now], value[now] - value[later[now]]])
                wanted = residuals[later[now]]
                a, b = np.linalg.lstsq(terms, wanted)[0].clip(0, 1)
                left = np.sum((wanted - terms @ (a, b)) ** 2) / (wanted @ wanted + 1e-300)
                if left > WORTHWHILE:
                    break
                for table, found in zip(gains, (a, b, np.sqrt(left)), strict=True):
                    table[output, index] = found
        return gains


@kernel
def correct(gains: Gains, last: Array, measured: Array, value: Array, half_width: Array) -> None:
    """Correct `value` and `half_width` in place. `last` has τ, y₀ and ŷ₀ for each output."""
    for row, output in np.ndindex(value.shape):
        if not np.isnan(measured[row, output]):
            last[output] = 0.0, measured[row, output], value[row, output]
        lag, sample, predicted = last[output]
        last[output, 0] += 1
        if lag < LAGS[-1]:
            index = np.searchsorted(LAGS, lag, "right") - 1
            along = (lag - LAGS[index]) / (LAGS[index + 1] - LAGS[index])
            a, b, narrowing = [
                table[output, index] * (1 - along) + table[output, index + 1] * along
                for table in (gains.residual, gains.hold, gains.narrowing)
            ]
            value[row, output] += a * (sample - predicted) + b * (predicted - value[row, output])
            half_width[row, output] *= narrowing
