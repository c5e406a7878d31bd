"""Ridge regression for a readout of any features: on new data, or drawn toward a source's."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from echoshift.esn.features import FeatureMap
from echoshift.esn.readout import Array, Regression
from echoshift.esn.tuning import Point
from echoshift.learning.family import Candidate, Pull
from echoshift.models.committee import Model
from echoshift.models.feedback import Feedback
from echoshift.tasks.task import MOST_DELAYS, ROWS_PER_WEIGHT, Regressions, Task

TRANSFER_RATES = np.logspace(-22, 2, 13)


def lags(task: Task, columns: int, longest: int, most_values: float | None = None) -> list[int]:
    """Return the powers of two, from 2, for which so many delays of the columns can be fitted."""
    if most_values is None:
        most_values = min(MOST_DELAYS, len(task.scored) / ROWS_PER_WEIGHT)
    most = min(longest, task.washout - bool(task.guesses), most_values / columns)
    return [2**power for power in range(1, int(np.log2(max(most, 1))) + 1)]


def delays(task: Task, point: Point) -> FeatureMap:
    """Return the features without nodes. `delays` counts outputs, and `history` may add inputs."""
    fed_back = int(point["delays"])
    history = fed_back if task.closed_loop else max(fed_back + 1, int(point.get("history", 1)))
    inputs, outputs = task.inputs.shape[1] + task.guesses, task.outputs.shape[1]
    return FeatureMap.linear(inputs, history, outputs, fed_back)


def memory_of(task: Task, features: FeatureMap, settling: int = 0) -> int:
    longest = max(features.input_lags, features.output_lags)
    return min(longest + bool(task.guesses) + settling, task.washout)


def first_guess(task: Task, features: FeatureMap) -> Array:
    """Return the readout that passes on a one-step model's guess, or repeats the last output.

    A free run has no last output that is worth repeating, so there it is zero.
    """
    outputs = task.outputs.shape[1]
    first = features.width - 1 - outputs * features.output_lags
    if task.guesses:
        first = features.nodes + task.inputs.shape[1]
    return np.eye(features.width, outputs, -first) * task.closed_loop


def validated(
    task: Task,
    family: str,
    settings: Point,
    model: Feedback,
    rates: Array,
    solve: Callable[[int | None, Array], Array],
    fitted: Regressions,
) -> list[Candidate]:
    """Return a candidate for each rate, which is `model` with another readout.

    `solve` gives a readout for each rate, without one fold or, for None, from all rows.
    """
    features, memory = model.features, model.memory
    paths = [solve(fold, rates) for fold in range(task.fold_count)]
    variances = np.ones((len(rates), task.outputs.shape[1]))
    for outputs, folds in fitted.items():
        own = [
            (p.count, p.mse(path[..., outputs]))
            for p, path in zip(folds.parts, paths, strict=True)
            if p.count
        ]
        variances[:, outputs] = sum(n * each for n, each in own) / max(sum(n for n, _ in own), 1)

    def refit(index: int) -> list[Model]:
        readout = solve(None, rates[index : index + 1])[0]
        return [Feedback(features, readout, memory, variances[index], model.noise)]

    return [
        Candidate.of(
            family,
            settings | {"ridge": float(rates[index])},
            task,
            [[Feedback(features, path[index], memory, variances[index])] for path in paths],
            partial(refit, index),
            errors,
        )
        for index, errors in enumerate(task.readout_errors(features, paths, memory, fitted))
    ]


def _unchanged(model: Feedback, pull: Pull) -> Array:
    """Return made-up features that have the source's mean products, times λ."""
    assert pull.source
    examples = pull.source.examples(model.features, model.memory, model.noise)
    reduced = Regression.of((each.features, each.labels[:, :0]) for each in examples)
    return reduced.factor * np.sqrt(pull.pooling / reduced.count)


def ridge(task: Task, family: str, settings: Point, prior: Feedback, pull: Pull) -> list[Candidate]:
    """Fit a readout of `prior`'s features, drawn toward its readout."""
    fitted = task.regressions(prior.features, prior.memory, prior.noise)
    anchors = _unchanged(prior, pull) if pull.pooling else None

    @cache
    def regression(outputs: tuple[int, ...], fold: int | None) -> Regression:
        found = fitted[outputs].whole() if fold is None else fitted[outputs].without(fold)
        if anchors is None:
            return found
        rows = anchors * np.sqrt(found.count)
        both = Regression.of([(rows, rows @ prior.readout[:, outputs])], found)
        return Regression(both.factor, both.features, found.count)

    def solve(fold: int | None, rates: Array) -> Array:
        readouts = np.array([prior.readout] * len(rates))
        for outputs in fitted:
            own, toward = regression(outputs, fold), prior.readout[:, outputs]
            # With far fewer rows than features, one small SVD is quicker than the QR updates.
            few = anchors is None and 2 * own.count < own.features
            if own.count:
                readouts[..., outputs] = (own.readouts if few else own.few_readouts)(rates, toward)
        return readouts

    assert pull.rates is not None
    return validated(task, family, settings, prior, pull.rates, solve, fitted)


def fitted_anew(
    task: Task, family: str, point: Point, features: FeatureMap, memory: int, rates: Sequence[float]
) -> list[Candidate]:
    variance, noise = np.ones(task.outputs.shape[1]), point.get("noise", 0)
    prior = Feedback(features, first_guess(task, features), memory, variance, noise)
    return ridge(task, family, point, prior, Pull(np.array(rates)))


def corrected(family: str, model: Model, task: Task, pull: Pull) -> list[Candidate]:
    assert isinstance(model, Feedback)
    if model.features.output_lags and not task.can_feed_back(model.features.output_lags):
        return []
    rates = TRANSFER_RATES[task.solved**2 < TRANSFER_RATES] if pull.rates is None else pull.rates
    return ridge(task, family, {}, model, pull._replace(rates=rates))
