"""Adapting a source model to a target, using nothing but the target's own rows.

A candidate is Eq. 3 with one choice each of

    view    inputs scaled as the source's were, or by the target's own mean and variance
    prior   the source readout; the same with its scale and offset refitted; or only an offset
    rate    μ

Candidates are scored by cross-validation in contiguous blocks and averaged by their scores, which
is steadier than picking one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from echoshift.learning.ensemble import Ensemble, band_scale
from echoshift.learning.folds import Labels
from echoshift.learning.readout import Array, Regression
from echoshift.learning.scaling import Scaling
from echoshift.learning.source import SourceModel, input_views
from echoshift.learning.stretches import Flags, Stretch, excerpts, output_groups

VIEWS = ("source", "target")
PRIORS = ("source", "calibrated", "none")
METHODS = ("transfer", "scratch", "reuse")
RATES = np.array([0, *np.logspace(-14, 2, 17), np.inf])
FOLDS, SCORED_ROWS = 5, 4000
SHARPNESS = 8  # A candidate's weight is its error to minus this power.
NEGLIGIBLE = 0.02  # A view with less weight is dropped, which halves the cost of predicting.
COVERAGE = 0.9


@dataclass(frozen=True, eq=False)
class Validation:
    """How one output fared on held-out target rows, in the user's units."""

    rates: Array
    fold_errors: Array  # (view, prior, rate, fold)
    weights: Array  # (view, prior, rate)
    errors: dict[str, float]  # For each of METHODS.
    rows: int
    measured: Array
    predicted: Array
    reach: Array  # Half the width of the band.


def _priors(fit: Regression, readout: Array) -> list[Array]:
    rows, targets = fit.triangles
    calibrated, offset = np.zeros((2, *readout.shape))
    constant = rows[:, -1]
    offset[-1] = constant @ targets / (constant @ constant)
    for output in range(readout.shape[1]):
        terms = np.column_stack([rows @ readout[:, output], constant])
        gain, shift = np.linalg.lstsq(terms, targets[:, output], rcond=1e-10)[0]
        calibrated[:, output] = gain * readout[:, output]
        calibrated[-1, output] += shift
    return [readout, calibrated, offset]


def _weights(errors: Array, allowed: Flags) -> Array:
    """From mean errors shaped (view, prior, rate)."""
    errors = np.where(allowed, errors, np.inf) + 1e-300
    weights = (errors.min() / errors) ** SHARPNESS
    weights[weights.sum(axis=(1, 2)) < NEGLIGIBLE * weights.sum()] = 0
    return weights / weights.sum()


def _band(members: Array, measured: Array) -> tuple[float, float]:
    """The floor and the factor of a band round the mean of `members`, shaped (member, row).

    The factor is a quantile of the scaled misses, raised as a conformal one is when there are few.
    Neighbouring misses are alike, so their number is taken as that of their changes of sign.
    """
    misses = members.mean(axis=0) - measured
    floor = float(np.median(abs(misses))) ** 2 + 1e-300
    independent = 1 + np.count_nonzero(np.diff(misses > 0))
    level = min(COVERAGE * (1 + 1 / independent), 0.97)
    return floor, float(
        np.quantile(abs(misses) / band_scale(members, floor), level, method="higher")
    )


class Candidates:
    """Every candidate's readouts and held-out errors, for outputs that share their rows."""

    def __init__(
        self,
        source: SourceModel,
        views: list[Scaling],
        labels: Labels,
        columns: list[int],
        rates: Array,
    ) -> None:
        self.labels, self.rates = labels, rates
        paths, kept = [], []
        for scaling in views:
            for reservoir, readout in zip(
                source.reservoirs, source.readouts[..., columns], strict=True
            ):
                folds = labels.respond(reservoir, scaling)
                fits = [*map(folds.without, range(FOLDS)), folds.whole()]
                paths.append(
                    [[fit.readouts(rates, p) for p in _priors(fit, readout)] for fit in fits]
                )
                kept.append(folds.kept)
        grid = len(views), len(source.reservoirs)
        # (view, member, fold or all, prior, rate, feature, output) and (view, member, row, feature)
        self._paths = np.reshape(paths, grid + np.shape(paths[0]))
        self._kept = np.reshape(kept, grid + kept[0].shape)
        self._held = [labels.kept_folds == fold for fold in range(FOLDS)]

    def fold_errors(self, output: int) -> Array:
        """Of the members' mean prediction, shaped (view, prior, rate, fold)."""
        errors = []
        for fold, held in enumerate(self._held):
            paths, rows = self._paths[:, :, fold, ..., output], self._kept[:, :, None, held]
            predicted = (paths @ rows.swapaxes(-1, -2)).mean(axis=1)
            errors.append(((predicted - self.labels.kept_outputs[held, output]) ** 2).mean(axis=-1))
        return np.stack(errors, axis=-1)

    def blend(self, weights: Array, output: int, fold: int = FOLDS) -> Array:
        """Readouts (view, member, feature), trained without `fold`; by default on every row."""
        return np.einsum("vpr,vmprf->vmf", weights, self._paths[:, :, fold, ..., output])

    def held_out(self, errors: Array, allowed: Flags, output: int) -> Array:
        """Predictions (member, row), for which a fold has had no say in the weights either."""
        members = np.empty(self._kept.shape[1:3])
        for fold, held in enumerate(self._held):
            weights = _weights(np.delete(errors, fold, axis=-1).mean(axis=-1), allowed)
            readouts = self.blend(weights, output, fold)
            members[:, held] = np.einsum("vmnf,vmf->mn", self._kept[:, :, held], readouts)
        return members


def _allowed(method: str, views: int, rates: Array, mu: float | None) -> Flags:
    allowed = np.zeros((views, len(PRIORS), len(rates)), bool)
    if method == "scratch":
        allowed[:, PRIORS.index("none")] = True
    elif method == "reuse" or mu is not None:
        allowed[0, 0] = rates == (np.inf if method == "reuse" else mu)
    else:
        allowed[:] = True
    return allowed


def adapt(
    source: SourceModel, stretches: Sequence[Stretch], mu: float | None = None
) -> tuple[dict[str, Ensemble], list[Validation]]:
    """A model for each of METHODS, and each output's cross-validation.

    A given `mu` makes `transfer` plain Eq. 3 at that rate, with the source's view and readout.
    """
    if mu is not None and not mu >= 0:
        raise ValueError(f"mu must be zero or more, not {mu}")
    rates = RATES if mu is None else np.union1d(RATES, [mu])
    views = input_views(source, stretches)
    outputs = source.readouts.shape[-1]
    readouts = np.zeros((len(METHODS), len(views), *source.readouts.shape))
    floors, factors = np.empty((2, len(METHODS), outputs))
    validations = {}
    for columns, group in output_groups(source.scaled(stretches)):
        labels = Labels(group, source.washout, FOLDS, keep=SCORED_ROWS)
        candidates = Candidates(source, views, labels, columns, rates)
        for output, column in enumerate(columns):
            errors, measured = candidates.fold_errors(output), labels.kept_outputs[:, output]
            shown = []
            for index, method in enumerate(METHODS):
                allowed = _allowed(method, len(views), rates, mu)
                weights = _weights(errors.mean(axis=-1), allowed)
                readouts[index, ..., column] = candidates.blend(weights, output)
                members = candidates.held_out(errors, allowed, output)
                floor, factor = floors[index, column], factors[index, column] = _band(
                    members, measured
                )
                shown.append((weights, members.mean(axis=0), factor * band_scale(members, floor)))
            mean, unit = (part[column] for part in source.output_scaling)
            weights, predicted, reach = shown[0]
            summary = [float(np.mean((each[1] - measured) ** 2) * unit**2) for each in shown]
            validations[column] = Validation(
                rates,
                errors * unit**2,
                weights,
                dict(zip(METHODS, summary, strict=True)),
                labels.count,
                measured * unit + mean,
                predicted * unit + mean,
                reach * unit,
            )
    models = {}
    for index, method in enumerate(METHODS):
        used = np.flatnonzero(readouts[index].any(axis=(1, 2, 3))).tolist() or [0]
        kept = [views[view] for view in used]
        models[method] = Ensemble(
            source, kept, readouts[index, used], floors[index], factors[index]
        )
    return models, [validations[column] for column in range(outputs)]


def reuse(source: SourceModel, stretches: Sequence[Stretch]) -> Ensemble:
    """The source's model as it is, with a band from its misses on the source's own `stretches`."""
    floors, factors = np.empty((2, source.readouts.shape[-1]))
    for columns, group in output_groups(source.scaled(stretches)):
        labels = Labels(
            excerpts(group, source.washout, SCORED_ROWS), source.washout, 1, SCORED_ROWS
        )
        kept = [labels.respond(each, source.input_scaling).kept for each in source.reservoirs]
        members = np.array(kept) @ source.readouts[..., columns]
        for output, column in enumerate(columns):
            floors[column], factors[column] = _band(
                members[..., output], labels.kept_outputs[:, output]
            )
    return Ensemble(source, [source.input_scaling], source.readouts[None], floors, factors)
