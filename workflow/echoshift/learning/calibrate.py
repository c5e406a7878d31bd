"""The widths of a band, by conformal prediction on held-out residuals."""

from math import ceil

import numpy as np

from echoshift.esn.cross_validation import Rows
from echoshift.esn.readout import Array

COVERAGE = 0.9
NORMAL_HALF_WIDTH = 1.645  # Standard deviations that hold that much of a normal distribution.


def calibrate(scores: Array, groups: Rows, count: int) -> Array:
    """Return the bound that a new score stays within, with probability COVERAGE, for each group.

    A group is a forecast's lead, or a sensor's regime. One without scores gets the bound of all.

    >>> calibrate(np.arange(1.0, 39), np.arange(38) // 19, 2).tolist()
    [18.0, 37.0]
    """

    def bound(own: Array) -> Array:
        return np.sort(own, axis=0)[min(ceil(COVERAGE * (len(own) + 1)), len(own)) - 1]

    parts = (scores[groups == group] for group in range(count))
    return np.array([bound(own if len(own) else scores) for own in parts])


def interval_scores(residuals: Array, half_widths: Array) -> Array:
    """Return Winkler's score of each row, which punishes both a wide band and a miss."""
    return 2 * half_widths + 2 / (1 - COVERAGE) * np.maximum(abs(residuals) - half_widths, 0)
