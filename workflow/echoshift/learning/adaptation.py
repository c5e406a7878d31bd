"""Adapting a source model to a target, using nothing but the target's own rows.

A candidate is Eq. 3 with one choice each of

    view    inputs scaled as the source's were, or by the target's own mean and variance
    prior   the source readout; the same with its scale and offset refitted; or only an offset
    rate    μ

Candidates are scored by cross-validation in contiguous blocks and averaged by their scores, which
is steadier than picking one. A few rows may cover only a corner of the attractor, where
cross-validation favours a readout that is wild elsewhere. So a score also counts how a candidate
behaves on the source's inputs, which needs no labels: see `Candidates.hazards`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from echoshift.learning.ensemble import Band, Ensemble
from echoshift.learning.folds import Labels, features
from echoshift.learning.readout import Array, Regression
from echoshift.learning.reservoir import Reservoir
from echoshift.learning.scaling import Scaling
from echoshift.learning.source import SourceModel, input_views, probe_inputs
from echoshift.learning.stretches import Flags, Stretch, excerpts, output_groups

VIEWS = ("source", "target")
PRIORS = ("source", "calibrated", "none")
METHODS = ("transfer", "scratch", "reuse")
RATES = np.array([0, *np.logspace(-14, 2, 17), np.inf])
FOLDS, SCORED_ROWS = 5, 4000
SHARPNESS = 8  # A candidate's weight is its error to minus this power.
NEGLIGIBLE = 0.02  # A view with less weight is dropped, which halves the cost of predicting.
_REUSE = (0, 0, -1)  # The source's view and readout, at μ = ∞.
PROBES = 300
CAUTION = 0.1  # The weight of instability in a score.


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


def _probed(reservoir: Reservoir, pieces: Array, washout: int) -> Array:
    rows = np.linspace(washout, pieces.shape[1] - 1, PROBES // len(pieces)).astype(int)
    return np.vstack([features(reservoir.drive(piece)[rows], piece[rows]) for piece in pieces])


class Candidates:
    """Every candidate's readouts and held-out errors, for outputs that share their rows."""

    def __init__(
        self,
        source: SourceModel,
        views: list[Scaling],
        labels: Labels,
        columns: list[int],
        rates: Array,
        probes: Array,
    ) -> None:
        self.labels, self.rates = labels, rates
        paths, kept, probed = [], [], []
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
                probed.append(_probed(reservoir, scaling.apply(probes), source.washout))
        grid = len(views), len(source.reservoirs)
        # (view, member, fold or all, prior, rate, feature, output) and (view, member, row, feature)
        self._paths = np.reshape(paths, grid + np.shape(paths[0]))
        self._kept = np.reshape(kept, grid + kept[0].shape)
        self._probed = np.reshape(probed, grid + probed[0].shape)
        self._held = [labels.kept_folds == fold for fold in range(FOLDS)]

    def fold_errors(self, output: int) -> Array:
        """Of the members' mean prediction, shaped (view, prior, rate, fold)."""
        errors = []
        for fold, held in enumerate(self._held):
            paths, rows = self._paths[:, :, fold, ..., output], self._kept[:, :, None, held]
            predicted = (paths @ rows.swapaxes(-1, -2)).mean(axis=1)
            errors.append(((predicted - self.labels.kept_outputs[held, output]) ** 2).mean(axis=-1))
        return np.stack(errors, axis=-1)

    def hazards(self, output: int) -> tuple[Array, Array]:
        """Two mean squares over the probes, each shaped (view, prior, rate).

        The instability is how much the answers vary between members and between folds.
        The departure is how far their mean lies from the source model's.
        """
        paths = self._paths[:, :, :FOLDS, ..., output]
        answers = paths.reshape(*paths.shape[:2], -1, paths.shape[-1]) @ self._probed.swapaxes(
            -1, -2
        )
        answers = answers.reshape(*paths.shape[:-1], -1)
        means = answers.mean(axis=(1, 2))
        return answers.var(axis=(1, 2)).mean(axis=-1), ((means - means[_REUSE]) ** 2).mean(axis=-1)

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


def _allowed(method: str, rates: Array, mu: float | None) -> Flags:
    allowed = np.zeros((len(VIEWS), len(PRIORS), len(rates)), bool)
    if method == "scratch":
        allowed[:, PRIORS.index("none")] = True
    elif method == "reuse" or mu is not None:
        allowed[0, 0] = rates == (np.inf if method == "reuse" else mu)
    else:
        allowed[:] = True
    return allowed


class _Blend(NamedTuple):
    """One method's answer for one output, in scaled units."""

    weights: Array
    readouts: Array
    held_out: Array
    band: Band


def _blends(candidates: Candidates, errors: Array, output: int, mu: float | None) -> list[_Blend]:
    """One for each of METHODS."""
    instability, departure = candidates.hazards(output)
    mean, labels = errors.mean(axis=-1) + 1e-300, candidates.labels
    # The nearer the source comes to the best candidate on the labelled rows, the less reason there
    # is to depart from it where there are none.
    trust = (mean.min() / mean[_REUSE]) ** 2
    blends = []
    for method in METHODS:
        hazard = CAUTION * instability + (0 if method == "scratch" else trust * departure)
        risks, allowed = errors + hazard[..., None], _allowed(method, candidates.rates, mu)
        weights = _weights(risks.mean(axis=-1), allowed)
        members = candidates.held_out(risks, allowed, output)
        measured = labels.kept_outputs[:, output]
        doubt = (
            measured.std() if method == "scratch" else min(measured.std(), 3 * mean[_REUSE] ** 0.5)
        )
        band = Band.calibrate(members, measured, doubt, labels.input_range)
        blends.append(_Blend(weights, candidates.blend(weights, output), members, band))
    return blends


def _validation(
    candidates: Candidates, output: int, errors: Array, blends: list[_Blend], scaling: Scaling
) -> Validation:
    labels, chosen = candidates.labels, blends[0]
    measured = scaling.undo(labels.kept_outputs[:, output])
    predicted = [scaling.undo(blend.held_out.mean(axis=0)) for blend in blends]
    summary = [float(np.mean((each - measured) ** 2)) for each in predicted]
    reach = chosen.band.reach(chosen.held_out[..., None], labels.kept_inputs)[:, 0]
    return Validation(
        candidates.rates,
        errors * scaling.scale**2,
        chosen.weights,
        dict(zip(METHODS, summary, strict=True)),
        labels.count,
        measured,
        predicted[0],
        reach * scaling.scale,
    )


def _ensemble(source: SourceModel, views: list[Scaling], outputs: list[_Blend]) -> Ensemble:
    used = np.flatnonzero(sum(blend.weights.sum(axis=(1, 2)) for blend in outputs))
    readouts = np.stack([blend.readouts[used] for blend in outputs], axis=-1)
    band = Band.joined([blend.band for blend in outputs])
    return Ensemble(source, [views[view] for view in used], readouts, band)


def adapt(
    source: SourceModel, stretches: Sequence[Stretch], mu: float | None = None
) -> tuple[dict[str, Ensemble], list[Validation]]:
    """A model for each of METHODS, and each output's cross-validation.

    A given `mu` makes `transfer` plain Eq. 3 at that rate, with the source's view and readout.
    """
    if mu is not None and not mu >= 0:
        raise ValueError(f"mu must be zero or more, not {mu}")
    rates = RATES if mu is None else np.union1d(RATES, [mu])
    views, probes = input_views(source, stretches), probe_inputs(source, stretches)
    blends, validations = {}, {}
    for columns, group in output_groups(source.scaled(stretches)):
        labels = Labels(group, source.washout, FOLDS, keep=SCORED_ROWS)
        candidates = Candidates(source, views, labels, columns, rates, probes)
        for output, column in enumerate(columns):
            errors = candidates.fold_errors(output)
            blends[column] = _blends(candidates, errors, output, mu)
            scaling = Scaling(*(part[column] for part in source.output_scaling))
            validations[column] = _validation(candidates, output, errors, blends[column], scaling)
    models = {
        method: _ensemble(source, views, [blends[column][index] for column in sorted(blends)])
        for index, method in enumerate(METHODS)
    }
    return models, [validations[column] for column in sorted(validations)]


def reuse(source: SourceModel, stretches: Sequence[Stretch]) -> Ensemble:
    """The source's model as it is, with a band from its misses on the source's own `stretches`."""
    bands = {}
    for columns, group in output_groups(source.scaled(stretches)):
        labels = Labels(
            excerpts(group, source.washout, SCORED_ROWS), source.washout, 1, SCORED_ROWS
        )
        kept = [labels.respond(each, source.input_scaling).kept for each in source.reservoirs]
        members = np.array(kept) @ source.readouts[..., columns]
        for output, column in enumerate(columns):
            measured = labels.kept_outputs[:, output]
            bands[column] = Band.calibrate(
                members[..., output], measured, measured.std(), labels.input_range
            )
    band = Band.joined([bands[column] for column in sorted(bands)])
    return Ensemble(source, [source.input_scaling], source.readouts[None], band)
