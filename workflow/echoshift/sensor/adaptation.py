"""Adapting a source model to a target, using nothing but the target's own rows.

Candidates are scored by cross-validation in contiguous blocks and averaged by their scores, which
is steadier than picking one. A few rows may cover only a corner of the attractor, where
cross-validation favours a readout that is wild elsewhere. So a score also counts how a candidate
behaves on the source's inputs, which needs no labels: see `Candidates.penalties`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling
from echoshift.esn.segments import Flags, Segment, excerpts, output_groups
from echoshift.sensor.candidates import FOLDS, PRIORS, REUSE, VIEWS, Candidates, weigh
from echoshift.sensor.ensemble import Band, Ensemble
from echoshift.sensor.labels import Labels
from echoshift.sensor.source import SourceModel, input_views, probe_inputs

METHODS = ("transfer", "scratch", "reuse")
RATES = np.array([0, *np.logspace(-14, 2, 17), np.inf])  # From round-off to no change at all.
SCORED_ROWS = 4000  # Enough to rank candidates; scoring more rows only costs time.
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
    half_width: Array  # Half the width of the band.
    passing_offset: float = 0.0  # In the measured rows, and left out of the model on purpose.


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
    passing_offset: float = 0.0


def _means_without_each_fold(values: Array) -> list[Array]:
    return [np.delete(values, fold, axis=-1).mean(axis=-1) for fold in range(FOLDS)]


def _transient_offset(weights: Array, offsets: Array, drift: float) -> float:
    """b exp(-b² / (18 drift)): the blend's offset b from the source, faded out beyond 3 σ."""
    learnt = (weights * offsets).sum() - offsets[REUSE]
    return float(learnt * np.exp(-(learnt**2) / (2 * 3**2 * drift)))


def _remove_passing_offset(
    blend: _Blend,
    fold_weights: list[Array],
    offsets: Array,
    drift: float,
    labels: Labels,
    output: int,
) -> _Blend:
    """The band stays as it is, since its `drift` already covers the offset."""
    readouts, held_out = blend.readouts.copy(), blend.held_out.copy()
    view = blend.weights.sum(axis=(1, 2)).argmax()
    readouts[view, :, -1] -= _transient_offset(blend.weights, offsets.mean(axis=-1), drift)
    for fold, others in enumerate(_means_without_each_fold(offsets)):
        held_out[:, labels.kept_folds == fold] -= _transient_offset(
            fold_weights[fold], others, drift
        )
    offset = labels.kept_outputs[:, output].mean() - held_out.mean()
    return blend._replace(readouts=readouts, held_out=held_out, passing_offset=offset)


def _blends(
    candidates: Candidates,
    errors: Array,
    offsets: Array,
    output: int,
    drift: float,
    mu: float | None,
) -> list[_Blend]:
    """One for each of METHODS."""
    instability, departure = candidates.penalties(output)
    # An offset that the source model also has on its own data, over as many rows, is no sign of a
    # different system. It passes with time, so it is forgiven in the scores, and whatever of it is
    # learnt all the same is taken off the constant again.
    passing = offsets.mean(axis=-1, keepdims=True).clip(-2 * drift**0.5, 2 * drift**0.5)
    lasting = (errors - 2 * passing * offsets + passing**2).clip(min=0)
    mean, labels = lasting.mean(axis=-1) + 1e-300, candidates.labels
    # The departure is penalised with weight (best error / source's error)². That keeps a source
    # which nearly fits the labelled rows from being changed where there are none.
    trust = (mean.min() / mean[REUSE]) ** 2
    blends = []
    for method in METHODS:
        risks = errors if method == "scratch" else lasting + trust * departure[..., None]
        risks = risks + CAUTION * instability[..., None]
        allowed = _allowed(method, candidates.rates, mu)
        weights = weigh(risks.mean(axis=-1), allowed)
        fold_weights = [weigh(others, allowed) for others in _means_without_each_fold(risks)]
        predictions = candidates.held_out(fold_weights, output)
        measured = labels.kept_outputs[:, output]
        extrapolation_error = (
            measured.std() if method == "scratch" else min(measured.std(), 3 * mean[REUSE] ** 0.5)
        )
        band = Band.calibrate(predictions, measured, drift, extrapolation_error, labels.input_range)
        blend = _Blend(weights, candidates.blend(weights, output), predictions, band)
        if method == "transfer" and mu is None and drift:
            blend = _remove_passing_offset(blend, fold_weights, offsets, drift, labels, output)
        blends.append(blend)
    return blends


def _validation(
    candidates: Candidates, output: int, errors: Array, blends: list[_Blend], scaling: Scaling
) -> Validation:
    labels, chosen = candidates.labels, blends[0]
    measured = scaling.undo(labels.kept_outputs[:, output])
    predicted = [scaling.undo(blend.held_out.mean(axis=0)) for blend in blends]
    summary = [float(np.mean((each - measured) ** 2)) for each in predicted]
    half_width = chosen.band.half_width(chosen.held_out[..., None], labels.kept_inputs)[:, 0]
    return Validation(
        candidates.rates,
        errors * scaling.scale**2,
        chosen.weights,
        dict(zip(METHODS, summary, strict=True)),
        labels.count,
        measured,
        predicted[0],
        half_width * scaling.scale,
        float(chosen.passing_offset * scaling.scale),
    )


def _ensemble(source: SourceModel, views: list[Scaling], outputs: list[_Blend]) -> Ensemble:
    used = np.flatnonzero(sum(blend.weights.sum(axis=(1, 2)) for blend in outputs))
    readouts = np.stack([blend.readouts[used] for blend in outputs], axis=-1)
    band = Band.joined([blend.band for blend in outputs])
    return Ensemble(source, [views[view] for view in used], readouts, band)


def adapt(
    source: SourceModel, segments: Sequence[Segment], mu: float | None = None
) -> tuple[dict[str, Ensemble], list[Validation]]:
    """A model for each of METHODS, and each output's cross-validation.

    A given `mu` makes `transfer` plain Eq. 3 of Inubushi & Goto, with the source's scaling.
    """
    if mu is not None and not mu >= 0:
        raise ValueError(f"mu must be zero or more, not {mu}")
    rates = RATES if mu is None else np.union1d(RATES, [mu])
    views, probes = input_views(source, segments), probe_inputs(source, segments)
    blends, validations = {}, {}
    for columns, group in output_groups(source.scaled(segments)):
        labels = Labels(group, source.washout, FOLDS, keep=SCORED_ROWS)
        candidates = Candidates(source, views, labels, columns, rates, probes)
        for output, column in enumerate(columns):
            errors, offsets = candidates.fold_errors(output)
            drift = source.drift(labels.count, column)
            blends[column] = _blends(candidates, errors, offsets, output, drift, mu)
            scaling = Scaling(*(part[column] for part in source.output_scaling))
            validations[column] = _validation(candidates, output, errors, blends[column], scaling)
    models = {
        method: _ensemble(source, views, [blends[column][index] for column in sorted(blends)])
        for index, method in enumerate(METHODS)
    }
    return models, [validations[column] for column in sorted(validations)]


def reuse(source: SourceModel, segments: Sequence[Segment]) -> Ensemble:
    """The source's model as it is, with a band from its residuals on its own `segments`."""
    bands = {}
    for columns, group in output_groups(source.scaled(segments)):
        labels = Labels(
            excerpts(group, source.washout, SCORED_ROWS), source.washout, 1, SCORED_ROWS
        )
        kept = [labels.respond(each, source.input_scaling).kept for each in source.reservoirs]
        predictions = np.array(kept) @ source.readouts[..., columns]
        for output, column in enumerate(columns):
            measured = labels.kept_outputs[:, output]
            bands[column] = Band.calibrate(
                predictions[..., output], measured, 0, measured.std(), labels.input_range
            )
    band = Band.joined([bands[column] for column in sorted(bands)])
    return Ensemble(source, [source.input_scaling], source.readouts[None], band)
