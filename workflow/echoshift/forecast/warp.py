"""What is done to a series before any model sees it: a logarithm, and the removal of a shift."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.segments import MOST_ROWS
from echoshift.forecast.levels import Shifts, surprises, whitener
from echoshift.learning.search import NOTABLE_GAIN
from echoshift.models.coordinates import Series


def _log_error(values: Array) -> float:
    """Return the logarithm of a short autoregression's mean absolute error."""
    error = abs(surprises(values, whitener(values))).mean()
    return float(np.log(error + 1e-6 * np.nanstd(values) + 1e-300))


class Warp(NamedTuple):
    """With `knees`, y becomes asinh(y / knee): a logarithm above the knee, that also takes zero."""

    knees: Array | None = None
    shifts: Sequence[Shifts] = ()  # One for each column, or none.

    @classmethod
    def of(cls, data: Sequence[Series]) -> Warp:
        """A positive series gets the logarithm if its errors are likelier so, as in Box & Cox."""
        values = max((each.outputs for each in data), key=len)[-MOST_ROWS:]
        least, found = np.nanmin(np.vstack([each.outputs for each in data]), axis=0), cls()
        if np.isnan(values).all(axis=0).any():
            return found
        if (least > 0).all():
            logged = cls(least / 10)
            pairs = zip(values.T, logged.apply(values).T, strict=True)
            gain = np.mean([_log_error(plain) - _log_error(warped) for plain, warped in pairs])
            found = logged if gain - np.nanmean(np.log(values)) > np.log(NOTABLE_GAIN) else found
        return found._replace(shifts=list(map(Shifts.of, found.apply(values).T)))

    def apply(self, values: Array) -> Array:
        return values if self.knees is None else np.arcsinh(values / self.knees)

    def undo(self, values: Array, offsets: Array) -> Array:
        values = values + offsets
        return values if self.knees is None else self.knees * np.sinh(values.clip(-300, 300))

    def on(self, series: Series) -> tuple[Series, Array]:
        """Return the series as a model sees it, and the offsets that were taken out of it."""
        outputs, offsets = self.apply(series.outputs), np.zeros_like(series.outputs)
        for column, shifts in enumerate(self.shifts):
            if np.isfinite(outputs[:, column]).any():
                offsets[:, column] = shifts.offsets(outputs[:, column])
        return series._replace(outputs=outputs - offsets), offsets
