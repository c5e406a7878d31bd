"""Learning the source domain of a user's data, with settings chosen on that data alone."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from echoshift.learning.folds import Labels
from echoshift.learning.random_reservoirs import ReservoirSettings, sparse_reservoir
from echoshift.learning.readout import Array
from echoshift.learning.reservoir import Reservoir
from echoshift.learning.scaling import Scaling, is_constant
from echoshift.learning.search import Axis, Point, maximise
from echoshift.learning.stretches import Stretch, excerpts, output_groups

MEMBERS, SIZE = 8, 100
RIDGES = np.logspace(-14, 0, 8)
SEARCH_ROWS, SEARCH_FOLDS = 10_000, 4
PROBE_PIECES, PROBE_ROWS = 12, 200
DRIFT_SCALES, DRIFT_ROWS = 28, 4000
DEGREE = 8
FRESH_STARTS = 6
SHORTEST_WASHOUT, LONGEST_WASHOUT = 10, 20_000


@dataclass(frozen=True, eq=False)
class SourceModel:
    """An ensemble of reservoirs, with readouts (member, feature, output) in scaled units."""

    reservoirs: list[Reservoir]
    input_scaling: Scaling
    output_scaling: Scaling
    readouts: Array
    washout: int
    whitening: Array  # (member, feature, feature): gives the source's features unit covariance.
    probes: Array  # (piece, row, input): stretches of input from all over the source.
    drifts: Array  # (scale, output): variance of the mean miss over 2**scale rows of the source.
    settings: dict[str, float]

    def drift(self, rows: int, output: int) -> float:
        """The variance of the source model's own mean miss, over stretches of this length."""
        return float(np.interp(np.log2(rows), np.arange(DRIFT_SCALES), self.drifts[:, output]))

    def scaled(self, stretches: Sequence[Stretch]) -> list[Stretch]:
        return [
            Stretch(inputs, self.output_scaling.apply(outputs)) for inputs, outputs in stretches
        ]


def _timescale(stretches: Sequence[Stretch]) -> float:
    """Roughly the rows in which the slowest column moves by a standard deviation.

    It is read from the growth of its changes with the lag, so that noise does not shorten it.
    """
    values = np.hstack(max(stretches, key=lambda stretch: len(stretch.inputs)))[:100_000]
    lags = np.unique(np.geomspace(1, len(values) // 4, 30).astype(int))
    with warnings.catch_warnings(action="ignore"):  # An output may have no pair of labels.
        moved = np.array([np.nanmean((values[lag:] - values[:-lag]) ** 2, axis=0) for lag in lags])
        moved /= np.nanvar(values, axis=0)
        least = np.nanmin(moved, axis=0)
    # A column that has forgotten itself has moved by 2.
    reached = moved - least >= 0.1 * (2 - least)
    return float(2 * lags[reached.argmax(axis=0)].max())


def _start_errors(reservoir: Reservoir, readouts: Array, inputs: Array, rows: int) -> Array:
    """How much a start from rest still changes the outputs: mean squares, (..., row, output)."""
    errors = []
    for start in np.linspace(rows, len(inputs) - rows, FRESH_STARTS).astype(int):
        warm = reservoir.drive(inputs[start - rows : start + rows])[rows:]
        gap = reservoir.drive(inputs[start : start + rows]) - warm
        errors.append((gap @ readouts[..., : reservoir.size, :]) ** 2)
    return np.mean(errors, axis=0)


class _Trials:
    """Cross-validates reservoir settings on excerpts of the source."""

    def __init__(self, stretches: Sequence[Stretch], scaling: Scaling, washout: int) -> None:
        self._scaling, self._washout = scaling, washout
        self.longest = scaling.apply(max((stretch.inputs for stretch in stretches), key=len))
        self._outputs = stretches[0].outputs.shape[1]
        self._groups = [
            (columns, Labels(excerpts(group, washout, SEARCH_ROWS), washout, SEARCH_FOLDS))
            for columns, group in output_groups(stretches)
        ]

    def errors(self, reservoir: Reservoir) -> Array:
        """(ridge, output). A memory longer than the washout counts as error."""
        errors = np.empty((len(RIDGES), self._outputs))
        for columns, labels in self._groups:
            folds = labels.respond(reservoir, self._scaling)
            paths = [folds.without(fold).readouts(RIDGES) for fold in range(SEARCH_FOLDS)]
            held_out = [part.mse(path) for part, path in zip(folds.parts, paths, strict=True)]
            lingering = _start_errors(reservoir, paths[0], self.longest, self._washout)[:, -1]
            errors[:, columns] = np.mean(held_out, axis=0) + lingering
        return errors


def _axes(timescale: float, inputs: int) -> list[Axis]:
    leaks = tuple(np.geomspace(1, min(0.3, 1 / timescale), 4).round(5).tolist())
    return [
        Axis("leak", leaks, step=1.5, logarithmic=True, highest=1),
        Axis("spectral_radius", (0.3, 0.6, 0.9), step=0.1, lowest=0.05, highest=1),
        Axis("input_scale", (0.03, 0.1, 0.3, 1.0), step=1.7, logarithmic=True),
        Axis("bias_scale", (0.2, 0.5, 1.0)),
        Axis("inputs_per_node", (1, inputs)),
    ]


def _probes(stretches: Sequence[Stretch], rows: int) -> Array:
    pieces = [
        inputs[start : start + rows]
        for inputs, _ in stretches
        for start in range(0, len(inputs) - rows + 1, rows)
    ]
    chosen = np.linspace(0, len(pieces) - 1, min(PROBE_PIECES, len(pieces))).round().astype(int)
    return np.array([pieces[index] for index in chosen])


def _drifts(misses: Array, rows: int) -> Array:
    """From evenly spaced misses among `rows` rows, less what white noise would give."""
    white = np.mean(np.diff(misses, axis=0) ** 2, axis=0) / 2
    drifts = np.zeros((DRIFT_SCALES, misses.shape[1]))
    for scale in range(DRIFT_SCALES):
        group = max(1, round(2**scale * len(misses) / rows))
        if count := len(misses) // group:
            means = misses[: count * group].reshape(count, group, -1).mean(axis=1)
            drifts[scale] = (means**2).mean(axis=0) - white / group
    return drifts.clip(min=0)


def _fit_readouts(
    reservoirs: list[Reservoir],
    stretches: list[Stretch],
    scaling: Scaling,
    washout: int,
    ridges: Array,
) -> tuple[Array, Array, Array]:
    """The readouts, whitening and drifts of `SourceModel`. Each output has its own ridge."""
    members, width = len(reservoirs), reservoirs[0].size + len(scaling.mean) + 1
    readouts, whitening = np.empty((members, width, len(ridges))), np.empty((members, width, width))
    drifts = np.empty((DRIFT_SCALES, len(ridges)))
    for columns, group in output_groups(stretches):
        labels, own = Labels(group, washout, folds=1, keep=DRIFT_ROWS), np.arange(len(columns))
        misses = -labels.kept_outputs
        for member, reservoir in enumerate(reservoirs):
            folds = labels.respond(reservoir, scaling)
            fit = folds.whole()
            readout = fit.readouts(ridges[columns])[own, :, own].T
            readouts[member][:, columns], whitening[member] = readout, fit.whitening()
            misses += folds.kept @ readout / members
        drifts[:, columns] = _drifts(misses, labels.count)
    return readouts, whitening, drifts


def fit_source(
    stretches: Sequence[Stretch], size: int, members: int, seed: int, longest_washout: int | None
) -> SourceModel:
    """Choose the settings, draw `members` reservoirs, and fit each to all of the source."""
    longest = max(len(stretch.inputs) for stretch in stretches)
    if longest < 5 * SHORTEST_WASHOUT:
        raise ValueError(
            f"too few rows: the longest unbroken stretch has {longest}, not 50 or more"
        )
    input_scaling, output_scaling = (
        Scaling.of(np.vstack(parts)) for parts in zip(*stretches, strict=True)
    )
    stretches = [Stretch(inputs, output_scaling.apply(outputs)) for inputs, outputs in stretches]
    channels, timescale = len(input_scaling.mean), _timescale(stretches)
    wanted = min(max(round(10 * timescale), 50), longest_washout or LONGEST_WASHOUT)
    lengths = np.array([len(stretch.inputs) for stretch in stretches])
    typical = int(lengths @ lengths / lengths.sum())  # The stretch that a typical row lies in.
    allowed = min(wanted, max(typical // 8, SHORTEST_WASHOUT))
    trials = _Trials(stretches, input_scaling, allowed)

    def draw(point: Point, member: int) -> Reservoir:
        settings = ReservoirSettings(size, DEGREE, **point)  # type: ignore[arg-type]
        return sparse_reservoir(settings, channels, (seed, member))

    def score(point: Point) -> float:
        return -float(np.log(trials.errors(draw(point, 0)).min(axis=0) + 1e-300).sum())

    start = {"leak": 1, "spectral_radius": 0.6, "input_scale": 0.3, "bias_scale": 0.5}
    best = maximise(
        score, start | {"inputs_per_node": 1}, _axes(timescale, channels), steps=1, sweeps=2
    )
    reservoirs = [draw(best, member) for member in range(members)]
    errors = trials.errors(reservoirs[0])
    ridges = RIDGES[errors.argmin(axis=0)]

    readouts, whitening, drifts = _fit_readouts(
        reservoirs, stretches, input_scaling, allowed, ridges
    )

    lingering = np.mean(
        [
            _start_errors(*each, trials.longest, allowed)
            for each in zip(reservoirs, readouts, strict=True)
        ],
        axis=0,
    )
    matters = np.flatnonzero((lingering > errors.min(axis=0) / members).any(axis=1))
    washout = min(allowed, int(matters.max(initial=0)) + 2)
    probes = _probes(stretches, min(washout + PROBE_ROWS, longest))
    return SourceModel(
        reservoirs,
        input_scaling,
        output_scaling,
        readouts,
        washout,
        whitening,
        probes,
        drifts,
        best,
    )


def input_views(source: SourceModel, stretches: Sequence[Stretch]) -> list[Scaling]:
    """Two ways to scale a target's inputs: as the source's were, and by their own statistics."""
    inputs, known = np.vstack([stretch.inputs for stretch in stretches]), source.input_scaling
    own = Scaling.of(inputs)
    return [known, Scaling(own.mean, np.where(is_constant(inputs), known.scale, own.scale))]


def probe_inputs(source: SourceModel, stretches: Sequence[Stretch]) -> Array:
    """Inputs that the target may well meet later, beyond those of its few rows: the source's.

    They are moved onto the target's mean and variance only where its units are plainly others.
    """
    known, own = input_views(source, stretches)
    ratio, shift = own.scale / known.scale, abs(own.mean - known.mean) / known.scale
    same_units = (shift < 3) & (ratio > 0.2) & (ratio < 3)
    return np.where(same_units, source.probes, own.undo(known.apply(source.probes)))
