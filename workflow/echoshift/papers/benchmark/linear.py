"""The soft sensor's simple rivals: a constant, and the best of FIR filters and ARX models.

    y(t) = Σ A(k) y(t - k) + Σ B(k) u(t - k) + c,    k = 1 … order for A, and 0 … lags for B

An FIR filter has order 0. The weights come from ridge regression, and the order, the lags and the
penalty from the error of free runs on held-out quarters of the training data.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numba
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from echoshift.esn.readout import Array, Regression
from echoshift.esn.scaling import Scaling
from echoshift.papers.benchmark.measures import MISSED, Answer

FOLDS = 4
FIR_LAGS = (0, 1, 2, 4, 8, 16, 32, 64, 128, 256)
ARX_ORDERS = (1, 2, 3, 4, 6, 8, 12, 16, 20, 32, 48)
PENALTIES = (1e-16, 1e-12, 1e-9, 1e-6, 1e-4, 1e-3, 1e-2, 1e-1, 1.0)
FORGOTTEN = 0.05  # What may be left of a wrong initial state when the scored rows begin.


class Recording(NamedTuple):
    """Inputs and outputs shaped (time, column). An output that is NaN is not labelled."""

    inputs: Array
    outputs: Array


def lagged(values: Array, first: int, last: int) -> Array:
    """Return the rows `first` to `last` steps back, side by side. Rows before the start are zero.

    >>> lagged(np.array([[1.0], [2.0], [3.0]]), 1, 2).tolist()
    [[0.0, 0.0], [1.0, 0.0], [2.0, 1.0]]
    """
    padded = np.vstack([np.zeros((last, values.shape[1])), values])
    windows = sliding_window_view(padded, last + 1, axis=0)[..., ::-1][..., first:]
    return windows.swapaxes(1, 2).reshape(len(values), -1)


@numba.njit
def free_run(feedback: Array, drive: Array, known: Array) -> Array:
    """Return `known` with each NaN replaced by the model's output, which is then fed back.

    `feedback` weighs `lagged(outputs, 1, order)`, and `drive` is the sum of all other terms.
    """
    outputs, width = known.copy(), known.shape[1]
    for row in range(len(outputs)):
        for column in range(width):
            if np.isnan(known[row, column]):
                total = drive[row, column]
                for lag in range(min(len(feedback) // width, row)):
                    for other in range(width):
                        weight = feedback[lag * width + other, column]
                        total += weight * outputs[row - 1 - lag, other]
                outputs[row, column] = total
    return outputs


def spectral_radius(feedback: Array) -> float:
    """Return the factor by which the slowest mode of a free run changes in each step."""
    size, width = feedback.shape
    if not size:
        return 0.0
    return float(abs(np.linalg.eigvals(np.vstack([feedback.T, np.eye(size - width, size)]))).max())


def _input_terms(inputs: Array, lags: int) -> Array:
    return np.column_stack([lagged(inputs, 0, lags), np.ones(len(inputs))])


class Linear(NamedTuple):
    """A fitted model. Its band holds 90% of the errors that it had on the held-out rows."""

    input_scaling: Scaling
    output_scaling: Scaling
    lags: int
    feedback: Array
    gains: Array
    half_width: Array

    def answer(self, inputs: Array, measured: Array | None = None) -> Answer:
        """Return a free run, which takes up the `measured` outputs where they are not NaN."""
        drive = _input_terms(self.input_scaling.apply(inputs), self.lags) @ self.gains
        known = np.nan * drive if measured is None else self.output_scaling.apply(measured)
        value = self.output_scaling.undo(free_run(self.feedback, drive, known))
        return Answer(value, value - self.half_width, value + self.half_width)


class _Candidate(NamedTuple):
    lags: int
    feedback: Array
    gains: Array
    held_out_errors: Array


def _folds(outputs: Array, skipped: int) -> Array:
    """Number the quarters of a recording's labelled rows. All other rows get -1."""
    rows = skipped + np.flatnonzero(~np.isnan(outputs[skipped:]).any(axis=1))
    folds = np.full(len(outputs), -1.0)
    folds[rows] = FOLDS * np.arange(len(rows)) // len(rows)
    return folds


def _candidates(
    data: Sequence[Recording], folds: Sequence[Array], order: int, lags: int
) -> Iterator[_Candidate]:
    """Yield the model of this shape for each penalty, unless too few rows have every lag."""
    terms = [_input_terms(each.inputs, lags) for each in data]
    outputs, fold_of = np.vstack([each.outputs for each in data]), np.concatenate(folds)
    past = np.vstack([lagged(each.outputs, 1, order) for each in data])
    features, split = np.hstack([past, np.vstack(terms)]), past.shape[1]
    complete = np.concatenate([np.arange(len(each)) >= lags for each in terms])
    complete &= ~np.isnan(past).any(axis=1) & ~np.isnan(outputs).any(axis=1)
    # The skipped first rows are never held out, and are fitted together with the first fold.
    chosen = [complete & (np.maximum(fold_of, 0) == fold) for fold in range(FOLDS)]
    if not all(rows.any() for rows in chosen):
        return
    parts = [Regression.of([(features[rows], outputs[rows])]) for rows in chosen]
    errors: list[list[Array]] = [[] for _ in PENALTIES]
    for fold in range(FOLDS):
        fits = Regression.pooled(parts[:fold] + parts[fold + 1 :]).readouts(PENALTIES)
        for each, own_terms, own_folds in zip(data, terms, folds, strict=True):
            held = own_folds == fold
            known = np.where(held[:, None], np.nan, each.outputs)
            for found, weights in zip(errors, fits, strict=True):
                run = free_run(weights[:split], own_terms @ weights[split:], known)
                found.append((run - each.outputs)[held])
    for found, weights in zip(errors, Regression.pooled(parts).readouts(PENALTIES), strict=True):
        yield _Candidate(lags, weights[:split], weights[split:], np.vstack(found))


@np.errstate(all="ignore")  # The free run of an unstable candidate overflows.
def fit_linear(recordings: Sequence[Recording], lead: int, measured: bool) -> Linear:
    """Return the best linear model for a test whose first `lead` rows are not scored.

    If those rows' outputs are `measured`, they must suffice to start an ARX model. If they are
    not, the model must forget its initial state within them.
    """
    input_scaling = Scaling.of(np.vstack([each.inputs for each in recordings]))
    output_scaling = Scaling.of(np.vstack([each.outputs for each in recordings]))
    data = [
        Recording(input_scaling.apply(inputs), output_scaling.apply(outputs))
        for inputs, outputs in recordings
    ]
    longest = min(min(len(each.inputs) for each in data) // 6, max(FIR_LAGS))
    folds = [_folds(each.outputs, longest) for each in data]
    shapes = [(0, lags) for lags in FIR_LAGS if lags <= longest]
    shapes += [(order, order) for order in ARX_ORDERS if order <= min(longest, lead)]
    ranked = sorted(
        (each for shape in shapes for each in _candidates(data, folds, *shape)),
        key=lambda each: np.nan_to_num(np.mean(each.held_out_errors**2), nan=np.inf),
    )
    slowest = np.inf if measured else FORGOTTEN ** (1 / lead)
    best = next(each for each in ranked if spectral_radius(each.feedback) <= slowest)
    half_width = np.quantile(abs(best.held_out_errors), 1 - MISSED, axis=0) * output_scaling.scale
    return Linear(input_scaling, output_scaling, best.lags, best.feedback, best.gains, half_width)


def constant(outputs: Array, rows: int) -> Answer:
    """Return the mean of the training outputs for every row, with their quantiles as the band."""
    levels = np.nanmean(outputs, axis=0), *np.nanquantile(outputs, [MISSED / 2, 1 - MISSED / 2], 0)
    return Answer(*(np.tile(level, (rows, 1)) for level in levels))
