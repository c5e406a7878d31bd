"""The soft sensor's 90% band. Its half-width is

    √(k² (s² + floor) + 1.645² (doubt² + drift)) + 2 d² extrapolation_error.

s² is the variance between the members, and `doubt` the deviation due to the unknown first state.
k is a conformal factor for the row's regime, which is a range of the prediction or of one input.
d ≤ 1 is how far an input or the prediction lies outside its labelled range, in widths of it.
There, the change from the source may not have been learnt, so its size sets the last term.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.compiled.cache import kernel
from echoshift.esn.cross_validation import Rows
from echoshift.esn.readout import Array
from echoshift.learning.calibrate import NORMAL_HALF_WIDTH, calibrate, interval_scores

REGIMES, ROWS_IN_REGIME = 12, 100  # Fewer rows give a poor 90% quantile, since they are correlated.
CLEARER = 0.95  # Of the interval score with one regime. Several must do better on held-out folds.


def _regimes(
    scores: Array, scales: Array, folds: Rows, covariates: Array
) -> tuple[int, Array, Array]:
    """Return the covariate whose ranges give the best band, their edges, and their factors."""
    count = int(np.clip(len(scores) // ROWS_IN_REGIME, 1, REGIMES))

    def held_out_score(groups: Rows) -> float:
        total = 0.0
        for fold in np.unique(folds):
            own = folds == fold
            factors = calibrate(scores[~own], groups[~own], count)[groups[own]]
            total += interval_scores(scores[own], factors) @ scales[own]
        return total

    best = 0, np.full(count - 1, np.inf), np.zeros(len(scores), np.intp)
    if count > 1 and np.ptp(folds):
        least = CLEARER * held_out_score(best[2])
        for index, values in enumerate(covariates.T):
            edges = np.quantile(values, np.arange(1, count) / count)
            if (score := held_out_score(groups := np.searchsorted(edges, values))) < least:
                least, best = score, (index, edges, groups)
    spare = 0, REGIMES - count
    factors = np.pad(calibrate(scores, best[2], count), spare, "edge")
    return best[0], np.pad(best[1], spare, constant_values=np.inf), factors


class Unseen(NamedTuple):
    """What a target's folds cannot show, for each output."""

    drift: Array | float = 0.0  # The variance of errors that last as long as the target.
    change: Array | float = 0.0  # The source's RMSE on it. Far from the labels, that is not learnt.


class Band(NamedTuple):
    """In the user's units. The first axis of each array runs over the outputs."""

    covariates: NDArray[np.int64]  # The input that sets the regime, or one more for the prediction.
    edges: Array  # (output, regime - 1)
    factors: Array  # (output, regime)
    floors: Array  # The variance to expect even where the members agree.
    drifts: Array  # The variance that a short target cannot show.
    extrapolation_errors: Array
    known_ranges: Array  # (output, 2, input + 1): the least and greatest input, and label.

    @classmethod
    def calibrated(
        cls, held_out: Array, labels: Array, inputs: Array, folds: Rows, unseen: Unseen
    ) -> Band:
        """Calibrate on `held_out`, which stacks the predictions, s² and the doubt."""
        found = []
        for output, (drift, change) in enumerate(
            zip(*np.broadcast_arrays(*unseen, labels[0])[:2], strict=True)
        ):
            known = ~np.isnan(labels[:, output])
            (value, spread, doubt), truth = held_out[:, known, output], labels[known, output]
            residuals = value - truth
            floor = np.median(abs(residuals)) ** 2 + 1e-300
            scales = np.sqrt(spread + floor)
            unexplained = np.sqrt(np.maximum(residuals**2 - (NORMAL_HALF_WIDTH * doubt) ** 2, 0))
            covariates = np.column_stack([inputs[known], value])
            regimes = _regimes(unexplained / scales, scales, folds[known], covariates)
            covariates[:, -1] = truth
            ranges = np.array([covariates.min(axis=0), covariates.max(axis=0)])
            beyond = min(change, truth.std()) / 2
            found.append((*regimes, floor, drift, beyond, ranges))
        return cls(*map(np.array, zip(*found, strict=True)))

    def half_widths(self, value: Array, spread: Array, doubt: Array, inputs: Array) -> Array:
        return _half_widths(*self, value, spread, doubt, inputs)


@kernel
def _half_widths(
    covariates: NDArray[np.int64],
    edges: Array,
    factors: Array,
    floors: Array,
    drifts: Array,
    extrapolation_errors: Array,
    known_ranges: Array,
    value: Array,
    spread: Array,
    doubt: Array,
    inputs: Array,
) -> Array:
    found = np.empty(value.shape)
    for row, output in np.ndindex(value.shape):
        distance, regime = 0.0, 0
        for column in range(inputs.shape[1] + 1):
            seen = inputs[row, column] if column < inputs.shape[1] else value[row, output]
            low, high = known_ranges[output, 0, column], known_ranges[output, 1, column]
            if not low <= seen <= high:
                outside = max(low - seen, seen - high) / ((high - low) or 1)
                distance = max(distance, min(outside, 1))
            if column == covariates[output]:
                while regime < edges.shape[1] and edges[output, regime] < seen:
                    regime += 1
        seen = factors[output, regime] ** 2 * (spread[row, output] + floors[output])
        unseen = NORMAL_HALF_WIDTH**2 * (doubt[row, output] ** 2 + drifts[output])
        found[row, output] = np.sqrt(seen + unseen) + 2 * distance**2 * extrapolation_errors[output]
    return found
