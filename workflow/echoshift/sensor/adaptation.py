"""Adapting a source model to a target, using nothing but the target's own rows.

The candidates are the source's reservoirs under Inubushi & Goto's Eq. 3, the source's other
families refitted in the same way, and models of the target alone. All are scored on the same
contiguous folds, and averaged by their scores.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.labels import Labels
from echoshift.esn.readout import Array
from echoshift.esn.segments import Segment
from echoshift.machine import in_parallel
from echoshift.sensor import refits
from echoshift.sensor.band import COVERAGE, Band
from echoshift.sensor.candidates import PRIORS, Candidates, same_scale, views
from echoshift.sensor.ensemble import Ensemble, Network, mean_output
from echoshift.sensor.source import SETTLED, SHORTEST_WASHOUT, TRANSIENT_SHARE, SourceModel
from echoshift.sensor.validation import Sweep, Validation
from echoshift.sensor.weighing import Evidence, Rules

METHODS = ("transfer", "scratch", "reuse", "linear")
RATES = np.array([*np.logspace(-13, 2, 16), np.inf])  # From near round-off to no change at all.
FOLDS = 5  # Each readout still learns from four fifths of a short target.
PROBES = 300  # Source rows on which the rules are applied; they need only be rough.
MOST_DRIFT = 20  # Times the least error: what one candidate explains in full is no drift.
NO_SOURCE = Rules(trust=0, corner=0, drift=0)
_TOWARD = {
    "source": "the source",
    "shifted": "the source with a new offset",
    "calibrated": "the source with a new scale and offset",
    "reservoirs": "the source's reservoirs",
    "none": "zero, which is plain ridge regression",
}


class Adapted(NamedTuple):
    ensemble: Ensemble
    held_out: Array  # (member, row)
    weights: Array


def affordable_washout(segments: Sequence[Segment]) -> int:
    """The most warm-up that still leaves two thirds of the labelled rows to learn from."""
    ages = np.concatenate(
        [np.flatnonzero(~np.isnan(each.outputs).all(axis=1)) for each in segments]
    )
    if not len(ages):
        raise ValueError("too few rows: no row of the target has both its inputs and an output")
    return max(int(np.quantile(ages, 1 / 3)), SHORTEST_WASHOUT)


class Adaptation:
    """Every candidate for one output of one target. A method's model is a weighted sum of them."""

    def __init__(
        self, source: SourceModel, segments: Sequence[Segment], mu: float | None = None
    ) -> None:
        if mu is not None and not mu >= 0:
            raise ValueError(f"mu must be zero or more, not {mu}")
        self._source, self._mu, self._views = source, mu, views(source, segments)
        self._rates = np.union1d(RATES, [mu] if mu else [])
        washout = min(max(source.washout, SHORTEST_WASHOUT), affordable_washout(segments))
        scalings = list(self._views.values())
        labels = [
            Labels(
                [s.scaled(view, source.output_scaling) for s in segments],
                washout,
                FOLDS,
                source.bound,
            )
            for view in scalings
        ]
        self._labels = labels[0]
        self._probes = probes = self._views.get("converted", scalings[0]).undo(
            scalings[0].apply(source.probes)
        )
        rows = np.linspace(source.washout, probes.shape[1] - 1, PROBES // len(probes)).astype(int)
        seen = [view.apply(probes) for view in scalings]
        jobs: list[Any] = [partial(refits.of_target, source, segments, labels[0], probes, rows)]
        jobs += [partial(Candidates, source, scalings, labels, seen, rows, self._rates)]
        jobs += [partial(refits.of_source, source, labels[0], probes, rows, RATES[::2])] * (
            mu is None
        )
        own, self._candidates, *transferred = in_parallel(jobs)
        self._refits: list[refits.Refit] = [*own, *chain(*transferred)]
        self._shape = len(scalings), len(PRIORS), len(self._rates)
        self._count = int(np.prod(self._shape))
        self._evidence = self._gather()

    def _gather(self) -> Evidence:
        labels, others = self._labels, self._refits
        answers, instability = self._candidates.probe_answers()
        means = self._candidates.held_out_means().reshape(self._count, -1)
        means = np.vstack([means, *(each.held_out.mean(axis=0) for each in others)])
        answers = np.vstack(
            [
                answers.reshape(self._count, -1),
                *(each.probe_answers.mean(axis=0) for each in others),
            ]
        )
        per_view = self._count // len(self._views)
        unchanged = np.arange(len(self._views)) * per_view + len(self._rates) - 1
        anchor = int(unchanged[np.var(means[unchanged] - labels.measured, axis=1).argmin()])
        # Far is more than the labelled range's own width beyond it, by what the source predicts.
        low, high = means[anchor].min(), means[anchor].max()
        unvisited = (answers[anchor] < 2 * low - high) | (answers[anchor] > 2 * high - low)
        return Evidence(
            errors := labels.fold_errors(means),
            labels.fold_means(means - labels.measured),
            answers,
            np.concatenate(
                [instability.ravel(), [r.probe_answers.var(axis=0).mean() for r in others]]
            ),
            np.concatenate(
                [np.arange(self._count) // per_view, len(self._views) + np.arange(len(others))]
            ),
            int(unchanged[0]),
            anchor,
            unvisited & same_scale(means[anchor].std() / (labels.measured.std() or 1)),
            min(self._source.drift(labels.count), MOST_DRIFT * errors.mean(axis=1).min()),
        )

    def _allowed(self, method: str) -> NDArray[np.bool_]:
        grid, others = np.zeros(self._shape, bool), np.zeros(len(self._refits), bool)
        if method == "scratch":
            grid[:, PRIORS.index("none")], others[:] = True, [not r.transfers for r in self._refits]
        elif method == "linear":
            others[0] = True
        elif method == "reuse" or self._mu is not None:
            grid[0, 0] = self._rates == (np.inf if method == "reuse" else self._mu)
        else:
            grid[:], others[:] = True, True
        return np.concatenate([grid.ravel(), others])

    def _held_out(self, fold: int, weights: Array) -> Array:
        found = self._candidates.held_out(fold, weights[: self._count].reshape(self._shape))
        for weight, refit in zip(weights[self._count :], self._refits, strict=True):
            found += weight * refit.held_out[:, self._labels.fold_of == fold]
        return found

    def _washout(self, networks: list[Network], error: float) -> int:
        """That of the labels; or up to the source's, if a short target could not afford as much."""
        if (washout := self._labels.washout) >= self._source.washout:
            return washout
        late = self._probes.shape[1] - self._source.washout
        gaps = [
            mean_output(networks, p)[late:] - mean_output(networks, p[late:]) for p in self._probes
        ]
        matters = np.flatnonzero(
            np.mean(np.square(gaps), axis=0) > max(error * TRANSIENT_SHARE, SETTLED)
        )
        return max(washout, int(matters.max(initial=0)) + 1)

    def model(self, method: str = "transfer", rules: Rules = Rules()) -> Adapted:  # noqa: B008
        """A fixed μ makes `transfer` plain Eq. 3 at that rate, and μ = 0 makes it `scratch`."""
        method = "scratch" if method == "transfer" and self._mu == 0 else method
        if method != "transfer" or self._mu is not None:
            rules = NO_SOURCE
        source, labels, evidence, allowed = (
            self._source,
            self._labels,
            self._evidence,
            self._allowed(method),
        )
        weights, passing = evidence.weigh(allowed, rules, np.ones(FOLDS, bool))
        # A fold has no say in the weights of its own predictions.
        by_fold = [
            evidence.weigh(allowed, rules, np.arange(FOLDS) != fold) for fold in range(FOLDS)
        ]
        held_out = np.hstack([self._held_out(fold, each) for fold, (each, _) in enumerate(by_fold)])
        networks = self._candidates.networks(weights[: self._count].reshape(self._shape))
        offset = -passing
        for weight, refit in zip(weights[self._count :], self._refits, strict=True):
            networks += [network.times(weight) for network in refit.networks if weight]
            offset += weight * refit.offset
        # Outside the labelled range, the error may be as large as what there was to learn.
        to_learn = min(labels.measured.std(), 3 * evidence.errors[evidence.reuse].mean() ** 0.5)
        if evidence.unvisited.any():  # Or as the change that was made there without labels.
            changes = weights @ evidence.answers - evidence.answers[evidence.anchor]
            to_learn = max(to_learn, np.quantile(abs(changes[evidence.unvisited]), COVERAGE))
        known = source.input_scaling.undo(labels.input_range)
        band = Band.calibrate(held_out, labels.measured, known, evidence.drift, to_learn / 2)
        washout = self._washout(networks, float(labels.fold_errors(held_out.mean(axis=0)).mean()))
        held_out -= np.array([each for _, each in by_fold])[labels.fold_of]
        return Adapted(
            Ensemble(networks, offset, source.output_scaling, band, washout), held_out, weights
        )

    def _choice(self, weights: Array) -> str:
        group = int(np.bincount(self._evidence.groups, weights).argmax())
        if group >= len(self._views):
            return self._refits[group - len(self._views)].name
        prior, rate = np.unravel_index(
            weights[: self._count].reshape(self._shape)[group].argmax(), self._shape[1:]
        )
        return (
            f"reservoirs at μ = {self._rates[rate]:g}, toward {_TOWARD[PRIORS[prior]]}; "
            f"inputs in the {list(self._views)[group]} scaling"
        )

    def validation(self, models: dict[str, Adapted]) -> Validation:
        """`models` has one for each of METHODS."""
        source, chosen, scale = (
            self._source,
            models["transfer"],
            self._source.output_scaling.scale.item(),
        )
        held_out = {method: model.held_out for method, model in models.items()}
        scalings, choice = (
            (source.input_scaling, source.output_scaling),
            self._choice(chosen.weights),
        )
        errors = self._evidence.errors[: self._count].reshape(*self._shape, FOLDS) * scale**2
        weights = chosen.weights[: self._count].reshape(self._shape)
        offset = float(self._labels.measured.mean() - chosen.held_out.mean())
        return replace(
            Validation.of(self._labels, held_out, chosen.ensemble.band, *scalings, choice),
            sweep=Sweep(list(self._views), list(PRIORS), self._rates, errors, weights),
            passing_offset=offset * scale if offset**2 < 3**2 * self._evidence.drift else 0.0,
            unvisited=float(self._evidence.unvisited.mean()),
        )
