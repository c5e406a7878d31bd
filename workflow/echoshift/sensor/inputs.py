"""Which inputs matter to a soft sensor, and after what dead time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_toeplitz

from echoshift.esn.features import FeatureMap
from echoshift.esn.readout import Array, Regression
from echoshift.esn.segments import Segment, lagged_products
from echoshift.learning.search import NOTABLE_GAIN
from echoshift.models.committee import Committee
from echoshift.tasks.free_runs import FreeRuns

WHITENING_LAGS = 8  # A shorter dead time is also within any model's own delays.
SIGNIFICANT = 4.5  # Standard errors. Chance gives this at one of 512 lags in one case of 300.


def _whitened(values: Array) -> Array:
    """Return what each value adds to those before it, with a deviation of 1, or 0 if it is NaN."""
    known = ~np.isnan(values)
    values = np.where(known, values - values[known].sum() / max(known.sum(), 1), 0)
    products = lagged_products(values, values)[: WHITENING_LAGS + 1]
    if known.all() and products[0] > 0:
        products[0] *= 1 + 1e-6
        values = np.convolve(values, [1, *-solve_toeplitz(products[:-1], products[1:])])[
            : len(values)
        ]
        values[:WHITENING_LAGS] = 0
    return values / (np.sqrt(values @ values / max(known.sum(), 1)) or 1)


def dead_times(segments: Sequence[Segment], longest: int) -> NDArray[np.int64]:
    """Return, for each input, the rows before any output responds to it.

    This is Box & Jenkins' prewhitened cross-correlation. It only proposes: validation decides.
    """
    inputs, outputs, _ = max(segments, key=lambda each: len(each.inputs))
    if longest < WHITENING_LAGS:
        return np.zeros(inputs.shape[1], np.int64)
    counts, found = np.maximum(np.isfinite(outputs).sum(axis=0), 1), []
    responses = [_whitened(each) / np.sqrt(n) for each, n in zip(outputs.T, counts, strict=True)]
    for cause in map(_whitened, inputs.T):
        lagged = [lagged_products(each, cause)[: longest + 1] for each in responses]
        scores = abs(np.array(lagged)).max(axis=0)
        onset = int(np.argmax(scores > max(SIGNIFICANT, scores.max() / 4)))
        found.append((onset - WHITENING_LAGS // 4) * (onset >= WHITENING_LAGS))
    return np.array(found, np.int64)


def influences(task: FreeRuns, held_out: Sequence[Committee]) -> Array:
    """Return the factor by which the error grows if an input is scrambled, as (input, output).

    The input is shifted by a large part of all rows, which keeps its own dynamics. A shift within
    each segment would hardly change a slow input.
    """
    found, draws = [], [each.first_draw() for each in held_out]
    for column in range(-1, task.inputs.shape[1]):
        inputs = task.inputs.copy()
        if column >= 0:
            inputs[:, column] = np.roll(inputs[:, column], round(0.382 * len(inputs)))
        parts = zip(task.segments, np.split(inputs, task.firsts[1:]), strict=True)
        segments = [each._replace(inputs=part) for each, part in parts]
        found.append(np.nanmean(replace(task, segments=segments).errors_for(draws), axis=0))
    return np.array(found[1:]) / found[0]


def granger_causes(task: FreeRuns, lags: int) -> NDArray[np.bool_]:
    """Return which inputs notably help a linear prediction of some output, one step ahead.

    This has far more power than a free run's error, which a lucky search can halve.
    """
    count, outputs = task.inputs.shape[1], task.outputs.shape[1]
    if not task.can_feed_back(lags):
        return np.zeros(count, bool)
    features = FeatureMap.linear(count, lags, outputs, lags)
    fitted = Regression.of((e.features, e.labels) for e in task.quick().examples(features, lags))
    terms, labels = np.hsplit(fitted.factor, [features.width])
    owners = np.append(np.tile(np.arange(count), lags), [-1] * (features.width - count * lags))

    def variances(without: int) -> Array:
        own = terms[:, owners != without]
        left = labels - own @ np.linalg.lstsq(own, labels)[0]
        return np.square(left).sum(axis=0) / max(fitted.count - own.shape[1], 1) + task.solved**2

    whole = variances(count)
    return np.array([(variances(each) > NOTABLE_GAIN * whole).any() for each in range(count)])
