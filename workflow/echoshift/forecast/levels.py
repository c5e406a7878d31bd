"""A sudden and lasting shift in a series' level, found from an autoregression's residuals."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from echoshift.esn.readout import Array

LAGS = 8  # Of the autoregression that tells how surprising each row is.
SUDDEN = 3  # Times the largest other surprise.
FEWEST_AFTER = 3  # Rows that must keep the new level.


def _windows(values: Array) -> Array:
    """Return each row with the LAGS rows before it, newest first, and then a constant."""
    windows = sliding_window_view(np.append([np.nan] * LAGS, values), LAGS + 1)[:, ::-1]
    return np.column_stack([windows, np.ones(len(values))])


def whitener(values: Array) -> Array:
    """Return the weights that turn a window into the residual of an autoregression."""
    windows = _windows(values)
    windows = windows[~np.isnan(windows).any(axis=1)]
    return np.append(1, -np.linalg.lstsq(windows[:, 1:], windows[:, 0])[0])


def surprises(values: Array, weights: Array) -> Array:
    """Return an autoregression's one-step residuals, given its `whitener`. Near a gap, 0."""
    return np.nan_to_num(_windows(values) @ weights)


def _step(values: Array, weights: Array, ordinary: float) -> Array:
    """Return a level shift as a step function, with Tsay's least-squares estimate of its size.

    It is all zeros unless taking it out brings every residual down to about `ordinary`.
    """
    found = surprises(values, weights)
    row = int(np.argmax(abs(found) > SUDDEN * ordinary))
    step = 1.0 * (np.arange(len(values)) >= row)
    if not row or np.isfinite(values[row:]).sum() < FEWEST_AFTER:
        return 0 * step
    signature = surprises(step + 0 * values, np.append(weights[:-1], 0))
    step *= signature @ found / (signature @ signature)
    return step * (abs(surprises(values - step, weights)).max() < SUDDEN / 2 * ordinary)


class Shifts(NamedTuple):
    """Finds a shift in one column, such as a sensor's after it has been remounted."""

    weights: Array
    ordinary: float  # The largest surprise in the fitted series, apart from any shift.
    levels: Array  # The fitted series' median; and again, moved by any shift.

    @classmethod
    def of(cls, values: Array) -> Shifts:
        """Learn what is ordinary from the rows before the largest surprise, if that is a shift."""
        found = abs(surprises(values, weights := whitener(values)))
        before = values[: found.argmax()]
        if np.count_nonzero(found[: len(before)]) > 4 * LAGS:
            ordinary = abs(surprises(before, earlier := whitener(before))).max()
            if size := _step(values, earlier, ordinary + 1e-9 * np.nanstd(values))[-1]:
                return cls(
                    earlier, ordinary + 1e-9 * abs(size), np.nanmedian(before) + np.r_[0, size]
                )
        return cls(weights, float(found.max() + 1e-9 * np.nanstd(values)), np.zeros(2))

    def offsets(self, values: Array) -> Array:
        """Return how far each row lies from the level at which the model was fitted."""
        first = np.nanmedian(values[np.isfinite(values)][: 4 * LAGS])  # Before any shift.
        offset = self.levels[abs(self.levels - first).argmin()] - self.levels[0]
        return offset + _step(values - offset, self.weights, self.ordinary)
