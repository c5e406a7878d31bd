"""The four families of forecasters. Each turns settings into a validated candidate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import ceil, log

import numpy as np
from scipy import sparse
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from echoshift.esn.features import FeatureMap
from echoshift.esn.radial import RadialMap, similarities
from echoshift.esn.random_reservoirs import ReservoirSettings, sparse_reservoir
from echoshift.esn.readout import Array
from echoshift.esn.tuning import Point
from echoshift.forecast.predictors import Analogues, Feedback, Predictor, window_of
from echoshift.forecast.trials import FOLDS, LONGEST_MEMORY, Trials, typical

INPUTS_PER_NODE = 6
NONLINEAR_HANDICAP = 1.25  # About what the best of many settings gains on noise, by chance.
FORGOTTEN = 1e-8  # Of the start from rest, when a reservoir counts as warm.
LONGEST_SETTLING = 96  # Rows. Validation counts what is left of the start after so many.


@dataclass(frozen=True, eq=False)
class Candidate:
    family: str
    settings: Point
    errors: Array  # (start, horizon)
    held_out: Sequence[Predictor]  # Without each fold in turn.
    refit: Callable[[], Predictor]  # On all rows, which gives `whole`.

    @cached_property
    def whole(self) -> Predictor:
        return self.refit()

    @property
    def mean_square(self) -> float:
        """Like `error`, but with the plain mean over the starts, in which rare failures count."""
        return float(np.exp(np.nanmean(np.log(typical(self.errors, power=1)))))

    @cached_property
    def error(self) -> float:
        """The geometric mean over the horizons, with handicaps that favour a simple model."""
        handicap = 1 + (self.held_out[0].memory / LONGEST_MEMORY) ** 2
        handicap *= 1 if self.family == "linear" else NONLINEAR_HANDICAP
        return float(handicap * np.exp(np.nanmean(np.log(typical(self.errors)))))


def _delays(trials: Trials, lags: int) -> FeatureMap:
    outputs = trials.outputs.shape[1]
    inputs = trials.inputs.shape[1] + outputs * bool(trials.coordinates.model)
    return FeatureMap.linear(inputs, lags, outputs, lags)


def _memory(trials: Trials, lags: int, settling: int = 0) -> int:
    return min(
        lags + bool(trials.coordinates.model) + min(settling, LONGEST_SETTLING), trials.washout
    )


def _first_guess(trials: Trials, features: FeatureMap) -> Array:
    """The readout that repeats the last output, or passes on the one-step model's prediction."""
    outputs = trials.outputs.shape[1]
    first = features.width - 1 - outputs * features.output_lags
    if trials.coordinates.model:
        first = features.nodes + trials.inputs.shape[1]
    return np.eye(features.width, outputs, -first)


def validated(
    trials: Trials,
    family: str,
    settings: Point,
    features: FeatureMap,
    memory: int,
    rates: Array,
    solve: Callable[[int | None, Array], Array],
) -> list[Candidate]:
    """`solve` gives a readout for each rate, without one fold or, for None, from all rows."""
    paths = [solve(fold, rates) for fold in range(FOLDS)]

    def refit(rate: float) -> Feedback:
        readout = solve(None, np.array([rate]))[0]
        return Feedback(features, readout, memory, settings.get("noise", 0))

    return [
        Candidate(
            family,
            settings | {"ridge": rate},
            errors,
            [Feedback(features, readout, memory) for readout in readouts],
            partial(refit, rate),
        )
        for rate, errors, *readouts in zip(
            rates.tolist(), trials.errors(features, paths, memory), *paths, strict=True
        )
    ]


def _ridge(
    trials: Trials, family: str, point: Point, features: FeatureMap, memory: int, rates: Array
) -> list[Candidate]:
    folds = trials.folds_of(trials.driven(features, memory, point.get("noise", 0)), memory)

    def solve(fold: int | None, rates: Array) -> Array:
        regression = folds.whole() if fold is None else folds.without(fold)
        return regression.few_readouts(rates, _first_guess(trials, features))

    return validated(trials, family, point, features, memory, rates, solve)


def linear(trials: Trials, point: Point, rates: Array) -> list[Candidate]:
    """An autoregression."""
    lags = int(point["delays"])
    return _ridge(trials, "linear", point, _delays(trials, lags), _memory(trials, lags), rates)


def _distances(trials: Trials, lags: int) -> Array:
    """Between the delayed values, if the columns are points on a ring. Inputs are near to all."""
    columns = np.arange(count := trials.outputs.shape[1])
    guesses = columns if trials.coordinates.model else columns[:0]
    inputs = [np.nan] * trials.inputs.shape[1]
    places = np.concatenate([np.tile([*inputs, *guesses], lags), np.tile(columns, lags)])
    apart = abs(places - places[:, None])
    return np.nan_to_num(np.minimum(apart, count - apart), nan=1)


def reservoir(trials: Trials, point: Point, rates: Array) -> list[Candidate]:
    """An echo state network beside the linear path. It may have no memory but the delays."""
    lags, radius, leak = int(point["delays"]), point["spectral_radius"], point["leak"]
    settings = ReservoirSettings(
        int(point["size"]), 3 * bool(radius), radius, point["input_scale"], leak, 1, INPUTS_PER_NODE
    )
    distances = _distances(trials, lags) if point["local"] else None
    nodes = sparse_reservoir(settings, _delays(trials, lags).width - 1, (trials.seed, 0), distances)
    kept = 1 - leak * (1 - radius)  # Of a perturbation, in each step.
    memory = _memory(trials, lags, ceil(log(FORGOTTEN) / log(kept)) if kept else 0)
    return _ridge(trials, "reservoir", point, FeatureMap(nodes, lags, lags), memory, rates)


def kernel_ridge(trials: Trials, point: Point, rates: Array, prior: Feedback) -> list[Candidate]:
    """`prior` is a radial readout. Its residuals are fitted, with a new centre for each row."""
    features, memory = prior.features, prior.memory
    assert isinstance(features, RadialMap)
    usable = trials.training_rows(memory)
    chosen = np.linspace(0, len(usable) - 1, min(int(point["size"]), len(usable))).astype(int)
    delays = FeatureMap(features.reservoir, features.input_lags, features.output_lags)
    done, kept = 0, []
    for x, y in trials.driven(delays, memory):
        own, done = chosen[(done <= chosen) & (chosen < done + len(x))] - done, done + len(x)
        kept.append((x[own], y[own]))
    x, y = map(np.vstack, zip(*kept, strict=True))
    centres = x[:, :-1] @ features.projection.T
    residuals = y - np.hstack([similarities(centres, features.centres), x]) @ prior.readout
    gram, folds = similarities(centres, centres), trials.folds[usable[chosen]]

    def solve(fold: int | None, rates: Array) -> Array:
        own, weights = np.flatnonzero(folds != fold), np.zeros((len(rates), *y.shape))
        part = gram.take(own, 0).take(own, 1)
        for rate, found in zip(rates, weights, strict=True):
            shifted = part.copy()
            shifted.flat[:: len(own) + 1] += rate
            try:
                factor = cho_factor(shifted.T, lower=True, overwrite_a=True, check_finite=False)
            except LinAlgError:  # The rate is lost in round-off, so the prior stands.
                continue
            found[own] = cho_solve(factor, residuals[own], check_finite=False)
        return np.concatenate([weights, [prior.readout] * len(rates)], axis=1)

    grown = replace(features, centres=np.vstack([centres, features.centres]))
    return validated(trials, "kernel", point | {"size": len(centres)}, grown, memory, rates, solve)


def kernel(trials: Trials, point: Point, rates: Array) -> list[Candidate]:
    """Kernel ridge regression on a fading window of the past."""
    delays = _delays(trials, lags := int(point["delays"]))
    outputs = trials.outputs.shape[1]
    blocks = [window_of(lags, count) for count in ((delays.width - 1) // lags - outputs, outputs)]
    projection = sparse.block_diag(blocks, "csr") / point["width"]
    empty = np.empty((0, projection.shape[0]))
    features = RadialMap(delays.reservoir, lags, lags, projection=projection, centres=empty)
    start = point["increments"] * _first_guess(trials, features)
    return kernel_ridge(trials, point, rates, Feedback(features, start, _memory(trials, lags)))


def analogues(trials: Trials, point: Point, rates: Array) -> list[Candidate]:
    memory = int(point["delays"])

    def without(fold: int | None) -> Analogues:
        rows = np.where((trials.folds == fold)[:, None], np.nan, trials.outputs)
        library = np.insert(rows, np.flatnonzero(trials.ages == 0)[1:], np.nan, axis=0)
        return Analogues(library, memory, 2 * trials.timescale)

    held_out = [without(fold) for fold in range(FOLDS)]
    errors = trials.errors_for(held_out)
    return [Candidate("analogues", point, errors, held_out, partial(without, None))]
