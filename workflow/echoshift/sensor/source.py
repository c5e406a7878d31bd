"""Learning one output on the source domain, with every setting chosen on that data alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.esn import search
from echoshift.esn.features import FeatureMap
from echoshift.esn.fitting import EXACT, Fit, fit, refine, reliable
from echoshift.esn.labels import Labels
from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling
from echoshift.esn.segments import Segment, excerpts, scalings
from echoshift.esn.tuning import Point
from echoshift.machine import in_parallel
from echoshift.sensor.band import Band
from echoshift.sensor.ensemble import Ensemble, Network
from echoshift.sensor.validation import Validation

MEMBERS, SIZE = 8, 100  # The paper's size. Averaging removes most of the scatter between draws.
SEARCH_ROWS, FOLDS = 10_000, 4  # Keep the search near a second, however long the source.
SEARCH_COST = 40_000  # The search takes as long as the final fit to this many rows.
PROBE_PIECES, PROBE_ROWS = 12, 200  # Enough to span the source's range in a small model file.
DRIFT_SCALES = 28  # 2**28 rows exceed any source.
SHORTEST_WASHOUT, LONGEST_WASHOUT = 10, 20_000  # Bounds on the estimate from the timescale.
LONGEST_RINGING = 5000  # A resonance with poles at 0.999 has died away by then.
HOPELESS = 4  # Times the best family's error. Refinement and averaging seldom gain more.
TRANSIENT_SHARE = 0.25  # Of the model's error: a smaller start-up transient hardly shows.
SETTLED = 1e-6  # Of the output's variance. No measurement shows a transient below this.
CLEAR_GAIN = 1.1  # Smaller differences between cross-validated errors are within their noise.
STACKING_STEPS = 10  # A family with less than a tenth is not worth its cost in every prediction.


class Draws(NamedTuple):
    """The random draws of one family, with their readouts and their share of the model."""

    family: str
    features: list[FeatureMap]
    readouts: list[Array]
    weight: float

    def describe(self) -> str:
        first = self.features[0]
        delays = f" ({first.input_lags} past inputs, {first.output_lags} fed back)"
        return self.family + delays * (self.family != "reservoirs")

    def networks(self, scaling: Scaling, bound: float, members: int) -> list[Network]:
        """With fewer draws than members, each serves several."""
        serves = np.arange(members) % len(self.features)
        return [
            Network(features, scaling, readout, bound, self.weight * (serves == index))
            for index, (features, readout) in enumerate(
                zip(self.features, self.readouts, strict=True)
            )
        ]


@dataclass(frozen=True, eq=False)
class SourceModel:
    """What adaptation needs of a source. Outputs are in scaled units."""

    families: list[Draws]  # The reservoirs first. They stay even without weight, to learn a change.
    input_scaling: Scaling
    output_scaling: Scaling
    bound: float
    washout: int
    probes: Array  # (piece, row, input): excerpts of the inputs from all over the source.
    drifts: Array  # The variance of the mean residual over 2**index rows.
    whitening: Array  # Gives the first reservoir's features unit covariance.
    seed: int

    @property
    def members(self) -> int:
        return len(self.families[0].features)

    def drift(self, rows: int) -> float:
        return float(np.interp(np.log2(rows), np.arange(DRIFT_SCALES), self.drifts))

    def networks(self, scaling: Scaling, first: int = 0) -> list[Network]:
        used = (each for each in self.families[first:] if each.weight)
        return [n for each in used for n in each.networks(scaling, self.bound, self.members)]


class SourceFit(NamedTuple):
    source: SourceModel
    ensemble: Ensemble
    validation: Validation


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
    white, drifts = np.mean(np.diff(residuals) ** 2) / 2, np.zeros(DRIFT_SCALES)
    for scale in range(DRIFT_SCALES):
        group = max(1, round(2**scale * len(residuals) / rows))
        if groups := len(residuals) // group:
            means = residuals[: groups * group].reshape(groups, group).mean(axis=1)
            drifts[scale] = (means**2).mean() - white / group
    return drifts.clip(min=0)


def by_member(fits: Sequence[Fit], members: int) -> Array:
    return np.array([fits[index % len(fits)].held_out for index in range(members)])


def _stacked(residuals: Array) -> Array:
    """The weights, positive and of sum 1, whose mix of these held-out residuals is least."""
    # On a grid, since there are at most three and small differences are noise.
    grid = np.array(list(product(range(STACKING_STEPS + 1), repeat=len(residuals))))
    grid = grid[grid.sum(axis=1) == STACKING_STEPS] / STACKING_STEPS
    return grid[((grid @ (residuals @ residuals.T)) * grid).sum(axis=1).argmin()]


def _washouts(lengths: NDArray[np.intp], slowness: float, longest: int | None) -> tuple[int, int]:
    """The most that a reservoir may take to forget its start, and the most that feedback may."""
    typical = int(lengths @ lengths / lengths.sum())  # The segment that a typical row lies in.
    affordable = min(max(typical // 8, SHORTEST_WASHOUT), longest or LONGEST_WASHOUT)
    fading = min(max(round(10 * slowness), 50), affordable)
    return fading, max(fading, min(LONGEST_RINGING, affordable))


class _Tuned(NamedTuple):
    family: search.Family
    point: Point
    error: float
    washout: int  # The rows after which its start no longer matters.


def _tuned(family: search.Family, labels: Labels, inputs: Array) -> _Tuned:
    point, trial = search.tune(family, labels, inputs)
    left = search.transient(trial.features, trial.readout, inputs, labels.washout, labels.bound)
    matters = np.flatnonzero(left > max(trial.error * TRANSIENT_SHARE, SETTLED))
    return _Tuned(family, point, trial.error, min(labels.washout, int(matters.max(initial=0)) + 2))


def _tune_families(
    segments: list[Segment], size: int, seed: int, longest_washout: int | None
) -> list[_Tuned]:
    """Reservoirs, a linear filter and delay networks, in that order."""
    lengths = np.array([len(segment.inputs) for segment in segments])
    longest, slowness = segments[lengths.argmax()].inputs, search.timescale(segments)
    fading, ringing = _washouts(lengths, slowness, longest_washout)
    inputs = longest.shape[1]

    def sample(washout: int) -> Labels:
        return Labels(excerpts(segments, washout, SEARCH_ROWS), washout, FOLDS)

    def reservoirs() -> list[_Tuned]:
        return [_tuned(search.reservoirs(size, inputs, seed, slowness), sample(fading), longest)]

    def delays() -> list[_Tuned]:
        labels = sample(ringing)
        linear = _tuned(search.linear_filters(labels, inputs), labels, longest)
        return [linear, _tuned(search.delay_networks(labels, size, inputs, seed), labels, longest)]

    return [each for part in in_parallel([reservoirs, delays]) for each in part]


def fit_source(
    segments: Sequence[Segment],
    size: int = SIZE,
    members: int = MEMBERS,
    seed: int = 0,
    longest_washout: int | None = None,
    report: Callable[[float], None] = lambda done: None,
) -> SourceFit:
    """Tune each family, fit its draws to the source, and weigh the families by validation."""
    if (longest := max(len(segment.inputs) for segment in segments)) < 5 * SHORTEST_WASHOUT:
        raise ValueError(
            f"too few rows: the longest unbroken segment has {longest}, not 50 or more"
        )
    input_scaling, output_scaling = scalings(segments)
    scaled = [segment.scaled(input_scaling, output_scaling) for segment in segments]
    tuned = _tune_families(scaled, size, seed, longest_washout)
    # The reservoirs are fitted in any case, to learn a change; and the linear filter, as the rival.
    errors = np.array([max(each.error, EXACT) for each in tuned])
    errors[2] = errors[2] if CLEAR_GAIN * errors[2] < errors[1] else np.inf
    contends = errors < HOPELESS * errors.min()
    counts = members, 1, (members + 1) // 2 * contends[2]
    washout = max(each.washout for each, used in zip(tuned, contends, strict=True) if used)
    needed, washout = washout, max(washout, tuned[0].washout)
    labels = Labels(scaled, washout, FOLDS)

    def fitted(family: int, draw: int) -> Fit:
        first = fit(tuned[family].family.draw(tuned[family].point, draw), labels)
        return refine(first, labels) if contends[family] else first

    jobs = [(family, draw) for family in (2, 1, 0) for draw in range(counts[family])]
    searched = SEARCH_COST / (SEARCH_COST + labels.count)
    report(searched)
    done = in_parallel(
        [partial(fitted, *job) for job in jobs],
        lambda share: report(searched + share * (1 - searched)),
    )
    fits = [
        [f for job, f in zip(jobs, done, strict=True) if job[0] == i] for i in range(3) if counts[i]
    ]
    fits = list(map(reliable, fits))
    held_out, contends = (
        np.array([by_member(each, members) for each in fits]),
        contends[: len(fits)],
    )
    weights = np.zeros(len(fits))
    weights[contends] = _stacked(held_out[contends].mean(axis=1) - labels.measured)
    predictions = np.tensordot(weights, held_out, 1)

    families = [
        Draws(each.family.name, [f.features for f in own], [f.readout for f in own], weight)
        for each, own, weight in zip(tuned, fits, weights.tolist(), strict=False)
    ]
    source = SourceModel(
        *(families, input_scaling, output_scaling, labels.bound, washout),
        _probes(segments, min(washout + PROBE_ROWS, longest)),
        _drifts(predictions.mean(axis=0) - labels.measured, labels.count),
        Labels(excerpts(scaled, washout, SEARCH_ROWS), washout, 1)
        .driven(fits[0][0].features)
        .whole()
        .whitening(),
        seed,
    )
    extent = float(np.std(predictions.mean(axis=0) - labels.measured))
    band = Band.calibrate(
        predictions, labels.measured, input_scaling.undo(labels.input_range), 0, extent
    )
    choice = ", ".join(f"{each.weight:.0%} {each.describe()}" for each in families if each.weight)
    rivals = {"model": predictions, "linear": held_out[1]}
    validation = Validation.of(labels, rivals, band, input_scaling, output_scaling, choice)
    ensemble = Ensemble(source.networks(input_scaling), 0.0, output_scaling, band, needed)
    return SourceFit(source, ensemble, validation)
