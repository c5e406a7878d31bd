"""Learning the source domain of a user's data, with settings chosen on that data alone."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from echoshift.esn.random_reservoirs import ReservoirSettings, sparse_reservoir
from echoshift.esn.readout import Array
from echoshift.esn.reservoir import Reservoir
from echoshift.esn.scaling import Scaling, is_constant
from echoshift.esn.segments import Segment, excerpts, output_groups
from echoshift.esn.tuning import Axis, Point, maximise
from echoshift.sensor.labels import Labels

RESERVOIRS, SIZE = 8, 100  # The paper's size. Averaging removes most of the scatter between draws.
DEGREE = 8  # Sparse for speed; accuracy hardly depends on it.
RIDGES = np.logspace(-14, 0, 8)  # From round-off to the features' own variance.
SEARCH_ROWS, SEARCH_FOLDS = 10_000, 4  # Keep the search near a second, however long the source.
PROBE_PIECES, PROBE_ROWS = 12, 200  # Enough to span the source's range in a small model file.
DRIFT_SCALES, DRIFT_ROWS = 28, 4000  # 2**28 rows exceed any source.
FRESH_STARTS = 6  # Places at which the start-up transient is measured.
SHORTEST_WASHOUT, LONGEST_WASHOUT = 10, 20_000  # Bounds on the estimate from the timescale.


@dataclass(frozen=True, eq=False)
class SourceModel:
    """An ensemble of reservoirs, with readouts (reservoir, feature, output) in scaled units."""

    reservoirs: list[Reservoir]
    input_scaling: Scaling
    output_scaling: Scaling
    readouts: Array
    washout: int
    whitening: Array  # (reservoir, feature, feature): gives the source's features unit covariance.
    probes: Array  # (piece, row, input): excerpts of input from all over the source.
    drifts: (
        Array  # (scale, output): variance of the mean residual over 2**scale rows of the source.
    )
    settings: dict[str, float]

    def drift(self, rows: int, output: int) -> float:
        """The variance of the source model's own mean residual, over segments of this length."""
        return float(np.interp(np.log2(rows), np.arange(DRIFT_SCALES), self.drifts[:, output]))

    def scaled(self, segments: Sequence[Segment]) -> list[Segment]:
        return [each._replace(outputs=self.output_scaling.apply(each.outputs)) for each in segments]


def _timescale(segments: Sequence[Segment]) -> float:
    """Roughly the rows in which the slowest column moves by a standard deviation.

    It is read from the growth of its changes with the lag, so that noise does not shorten it.
    """
    values = np.hstack(max(segments, key=lambda segment: len(segment.inputs))[:2])[:100_000]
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

    def __init__(self, segments: Sequence[Segment], scaling: Scaling, washout: int) -> None:
        self._scaling, self._washout = scaling, washout
        self.longest = scaling.apply(max((segment.inputs for segment in segments), key=len))
        self._outputs = segments[0].outputs.shape[1]
        self._groups = [
            (columns, Labels(excerpts(group, washout, SEARCH_ROWS), washout, SEARCH_FOLDS))
            for columns, group in output_groups(segments)
        ]

    def errors(self, reservoir: Reservoir) -> Array:
        """(ridge, output). A memory longer than the washout counts as error."""
        errors = np.empty((len(RIDGES), self._outputs))
        for columns, labels in self._groups:
            folds = labels.respond(reservoir, self._scaling)
            paths = [folds.without(fold).readouts(RIDGES) for fold in range(SEARCH_FOLDS)]
            held_out = [part.mse(path) for part, path in zip(folds.parts, paths, strict=True)]
            transient = _start_errors(reservoir, paths[0], self.longest, self._washout)[:, -1]
            errors[:, columns] = np.mean(held_out, axis=0) + transient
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


def _probes(segments: Sequence[Segment], rows: int) -> Array:
    pieces = [
        inputs[start : start + rows]
        for inputs, *_ in segments
        for start in range(0, len(inputs) - rows + 1, rows)
    ]
    chosen = np.linspace(0, len(pieces) - 1, min(PROBE_PIECES, len(pieces))).round().astype(int)
    return np.array([pieces[index] for index in chosen])


def _drifts(residuals: Array, rows: int) -> Array:
    """From evenly spaced residuals among `rows` rows, less what white noise would give."""
    white = np.mean(np.diff(residuals, axis=0) ** 2, axis=0) / 2
    drifts = np.zeros((DRIFT_SCALES, residuals.shape[1]))
    for scale in range(DRIFT_SCALES):
        group = max(1, round(2**scale * len(residuals) / rows))
        if groups := len(residuals) // group:
            means = residuals[: groups * group].reshape(groups, group, -1).mean(axis=1)
            drifts[scale] = (means**2).mean(axis=0) - white / group
    return drifts.clip(min=0)


def _fit_readouts(
    reservoirs: list[Reservoir],
    segments: list[Segment],
    scaling: Scaling,
    washout: int,
    ridges: Array,
) -> tuple[Array, Array, Array]:
    """The readouts, whitening and drifts of `SourceModel`. Each output has its own ridge."""
    count, width = len(reservoirs), reservoirs[0].size + len(scaling.mean) + 1
    readouts, whitening = np.empty((count, width, len(ridges))), np.empty((count, width, width))
    drifts = np.empty((DRIFT_SCALES, len(ridges)))
    for columns, group in output_groups(segments):
        labels, own = Labels(group, washout, folds=1, keep=DRIFT_ROWS), np.arange(len(columns))
        residuals = -labels.kept_outputs
        for index, reservoir in enumerate(reservoirs):
            folds = labels.respond(reservoir, scaling)
            fit = folds.whole()
            readout = fit.readouts(ridges[columns])[own, :, own].T
            readouts[index][:, columns], whitening[index] = readout, fit.whitening()
            residuals += folds.kept @ readout / count
        drifts[:, columns] = _drifts(residuals, labels.count)
    return readouts, whitening, drifts


def fit_source(
    segments: Sequence[Segment], size: int, count: int, seed: int, longest_washout: int | None
) -> SourceModel:
    """Choose the settings, draw `count` reservoirs, and fit each to all of the source."""
    longest = max(len(segment.inputs) for segment in segments)
    if longest < 5 * SHORTEST_WASHOUT:
        raise ValueError(
            f"too few rows: the longest unbroken segment has {longest}, not 50 or more"
        )
    input_scaling, output_scaling = (
        Scaling.of(np.vstack(parts)) for parts in list(zip(*segments, strict=True))[:2]
    )
    segments = [each._replace(outputs=output_scaling.apply(each.outputs)) for each in segments]
    channels, timescale = len(input_scaling.mean), _timescale(segments)
    wanted = min(max(round(10 * timescale), 50), longest_washout or LONGEST_WASHOUT)
    lengths = np.array([len(segment.inputs) for segment in segments])
    typical = int(lengths @ lengths / lengths.sum())  # The segment that a typical row lies in.
    allowed = min(wanted, max(typical // 8, SHORTEST_WASHOUT))
    trials = _Trials(segments, input_scaling, allowed)

    def draw(point: Point, index: int) -> Reservoir:
        settings = ReservoirSettings(size, DEGREE, **point)  # type: ignore[arg-type]
        return sparse_reservoir(settings, channels, (seed, index))

    def score(point: Point) -> float:
        return -float(np.log(trials.errors(draw(point, 0)).min(axis=0) + 1e-300).sum())

    start = {"leak": 1, "spectral_radius": 0.6, "input_scale": 0.3, "bias_scale": 0.5}
    best = maximise(
        score, start | {"inputs_per_node": 1}, _axes(timescale, channels), steps=1, sweeps=2
    )
    reservoirs = [draw(best, index) for index in range(count)]
    errors = trials.errors(reservoirs[0])
    ridges = RIDGES[errors.argmin(axis=0)]

    readouts, whitening, drifts = _fit_readouts(
        reservoirs, segments, input_scaling, allowed, ridges
    )

    transient = np.mean(
        [
            _start_errors(*each, trials.longest, allowed)
            for each in zip(reservoirs, readouts, strict=True)
        ],
        axis=0,
    )
    matters = np.flatnonzero((transient > errors.min(axis=0) / count).any(axis=1))
    washout = min(allowed, int(matters.max(initial=0)) + 2)
    probes = _probes(segments, min(washout + PROBE_ROWS, longest))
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


def input_views(source: SourceModel, segments: Sequence[Segment]) -> list[Scaling]:
    """Two ways to scale a target's inputs: as the source's were, and by their own statistics."""
    inputs, known = np.vstack([segment.inputs for segment in segments]), source.input_scaling
    own = Scaling.of(inputs)
    return [known, Scaling(own.mean, np.where(is_constant(inputs), known.scale, own.scale))]


def probe_inputs(source: SourceModel, segments: Sequence[Segment]) -> Array:
    """Inputs that the target may well meet later, beyond those of its few rows: the source's.

    They are moved onto the target's mean and variance only where its units are plainly others.
    """
    known, own = input_views(source, segments)
    ratio, shift = own.scale / known.scale, abs(own.mean - known.mean) / known.scale
    same_units = (shift < 3) & (ratio > 0.2) & (ratio < 3)
    return np.where(same_units, source.probes, own.undo(known.apply(source.probes)))
