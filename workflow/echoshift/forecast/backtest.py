"""Forecasts from many starts within recordings that the model has not seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from echoshift.esn.readout import Array
from echoshift.forecast.histories import Case
from echoshift.forecast.tuned import Tuned
from echoshift.models.coordinates import Series

MOST_STARTS = 40


def _starts(series: Series, washout: int, steps: int) -> list[int]:
    """Return the rows that follow a whole history, and begin `steps` rows without a gap."""
    whole = ~np.isnan(np.hstack(series[:2])).any(axis=1)
    if len(whole) < washout + steps:
        return []
    return (washout + np.flatnonzero(sliding_window_view(whole, washout + steps).all(1))).tolist()


class Backtest(NamedTuple):
    """Errors are shaped (lead, column), in the user's units."""

    starts: int
    rmse: Array
    persistence: Array  # The RMSE of repeating the last row.
    coverage: Array  # (column,): the share of the true values that the band holds.
    breakdowns: int

    @classmethod
    def of(cls, tuned: Tuned, data: Sequence[Series], steps: int) -> Backtest:
        places = [(each, row) for each in data for row in _starts(each, tuned.washout, steps)]
        if not places:
            raise ValueError(
                f"a test needs {tuned.washout + steps} rows without a gap: "
                f"a history of {tuned.washout}, and {steps} steps"
            )
        chosen = np.unique(np.linspace(0, len(places) - 1, MOST_STARTS).astype(int))
        pasts = [each.rows(slice(row)) for each, row in map(places.__getitem__, chosen)]
        futures = [
            each.rows(slice(row, row + steps)) for each, row in map(places.__getitem__, chosen)
        ]
        outlooks = tuned.outlooks(
            [Case(a, b.inputs, steps) for a, b in zip(pasts, futures, strict=True)]
        )
        truth = np.array([each.outputs for each in futures])
        answers = [each.values for each in outlooks], [each.outputs[-1:] for each in pasts]
        rmse, persistence = (np.sqrt(np.square(each - truth).mean(axis=0)) for each in answers)
        low, high = np.stack([each.band for each in outlooks], axis=1)
        coverage = ((low <= truth) & (truth <= high)).mean(axis=(0, 1))
        return cls(len(chosen), rmse, persistence, coverage, sum(not o.sound[-1] for o in outlooks))
