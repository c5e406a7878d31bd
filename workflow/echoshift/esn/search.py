"""The three families of feature maps, and the search for each one's settings."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from echoshift.esn.features import FeatureMap
from echoshift.esn.fitting import EXACT, Fit, fit
from echoshift.esn.labels import Labels
from echoshift.esn.random_reservoirs import ReservoirSettings, sparse_reservoir
from echoshift.esn.readout import Array
from echoshift.esn.segments import Segment
from echoshift.esn.tuning import Axis, Point, maximise

DEGREE = 8  # Sparse for speed; accuracy hardly depends on it.
MOST_DELAYS = 520  # Delayed values in a readout. The cost of a fit grows as their cube.
ROWS_PER_DELAY = 5  # Fewer leave a fold's regression close to singular.
FRESH_STARTS = 6  # Places at which the start-up transient is measured.


def timescale(segments: Sequence[Segment]) -> float:
    """Roughly the rows in which the slowest column moves by a standard deviation.

    It is read from the growth of its changes with the lag, so that noise does not shorten it.
    """
    values = np.hstack(max(segments, key=lambda segment: len(segment.inputs))[:2])[:100_000]
    lags = np.unique(np.geomspace(1, max(len(values) // 4, 1), 30).astype(int))
    with warnings.catch_warnings(action="ignore"):  # An output may have no pair of labels.
        moved = np.array([np.nanmean((values[lag:] - values[:-lag]) ** 2, axis=0) for lag in lags])
        moved /= np.nanvar(values, axis=0)
        least = np.nanmin(moved, axis=0)
    # Two uncorrelated values differ by 2 variances in the mean square.
    reached = moved - least >= 0.1 * (2 - least)
    return float(2 * lags[reached.argmax(axis=0)].max())


def transient(
    features: FeatureMap, readout: Array, inputs: Array, rows: int, bound: float
) -> Array:
    """The mean square by which a start from rest still changes the output, for each of `rows`."""
    errors = []
    for start in np.linspace(rows, max(len(inputs) - rows, rows), FRESH_STARTS).astype(int):
        warm = features.run(readout, inputs[start - rows : start + rows], bound)[rows:]
        errors.append(
            (features.run(readout, inputs[start : start + rows], bound) - warm)[:, 0] ** 2
        )
    return np.mean(errors, axis=0)


@dataclass(frozen=True)
class Family:
    """`draw` makes a feature map from settings and the number of a random draw."""

    name: str
    draw: Callable[[Point, int], FeatureMap]
    start: Point
    axes: Sequence[Axis]
    sweeps: int = 1


def _reservoir(size: int, inputs: int, seed: int, point: Point, index: int) -> FeatureMap:
    settings = ReservoirSettings(size, DEGREE, **point)  # type: ignore[arg-type]
    return FeatureMap(sparse_reservoir(settings, inputs, (seed, index)))


def reservoirs(size: int, inputs: int, seed: int, slowness: float) -> Family:
    """Fading memory of the inputs, as in Inubushi & Goto."""
    leaks = tuple(np.geomspace(1, min(0.3, 1 / slowness), 4).round(5).tolist())
    axes = [
        Axis("leak", leaks, step=1.5, logarithmic=True, highest=1),
        Axis("spectral_radius", (0.3, 0.6, 0.9), step=0.1, lowest=0.05, highest=1),
        Axis("input_scale", (0.03, 0.1, 0.3, 1.0), step=1.7, logarithmic=True),
        Axis("bias_scale", (0.2, 0.5, 1.0)),
        Axis("inputs_per_node", (1, inputs)),
    ]
    start = {"leak": 1, "spectral_radius": 0.6, "input_scale": 0.3, "bias_scale": 0.5}
    draw = partial(_reservoir, size, inputs, seed)
    return Family("reservoirs", draw, start | {"inputs_per_node": 1}, axes, sweeps=2)


def _delays(size: int, inputs: int, seed: int, point: Point, index: int) -> FeatureMap:
    # `order` delays the inputs and the output alike, and `history` the inputs further.
    p, q = int(max(point["order"] + 1, point["history"])), int(point["order"])
    if not size:
        return FeatureMap.linear(inputs, p, 1, q)
    wiring = {"input_scale": point["input_scale"], "inputs_per_node": int(point["inputs_per_node"])}
    settings = ReservoirSettings(size, degree=0, spectral_radius=0, bias_scale=1, **wiring)  # type: ignore[arg-type]
    return FeatureMap(sparse_reservoir(settings, inputs * p + q, (seed, index)), p, q)


def _lags(labels: Labels, inputs: int, longest: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The orders and the histories that the labels can support."""
    most = min(MOST_DELAYS, labels.count // ROWS_PER_DELAY)
    fitting = [
        lag for lag in (2**power for power in range(1, 10)) if lag <= min(labels.washout, longest)
    ]
    orders = [lag for lag in fitting if (inputs + 1) * lag <= most and labels.can_feed_back(lag)]
    return (0, *orders), (1, *(lag for lag in fitting if inputs * lag <= most))


def linear_filters(labels: Labels, inputs: int) -> Family:
    """FIR and ARX. Feedback gives a memory as long as the system rings."""
    orders, histories = _lags(labels, inputs, longest=512)
    axes = [Axis("order", orders, patient=False), Axis("history", histories, patient=False)]
    return Family("linear filter", partial(_delays, 0, inputs, 0), {"order": 0, "history": 1}, axes)


def delay_networks(labels: Labels, size: int, inputs: int, seed: int) -> Family:
    """NARX: random tanh features of the delayed inputs and outputs, beside the linear path."""
    orders, histories = _lags(labels, inputs, longest=64)
    axes = [
        Axis("order", orders[:5]),
        Axis("history", (1, *histories[3::2], *histories[-1:])),
        Axis("input_scale", (0.1, 0.3, 1.0)),
        Axis("inputs_per_node", (1, 3)),
    ]
    start = {"order": orders[:3][-1], "history": 1, "input_scale": 0.3, "inputs_per_node": 3}
    return Family("delay networks", partial(_delays, size, inputs, seed), start, axes, sweeps=2)


def tune(family: Family, labels: Labels, inputs: Array) -> tuple[Point, Fit]:
    """The settings of the least held-out error. A memory longer than the washout counts as error.

    `inputs` is a long segment, on which that memory is measured.
    """
    fits: dict[tuple[float, ...], Fit] = {}

    def score(point: Point) -> float:
        if (key := tuple(point.values())) not in fits:
            if any(each.error < EXACT for each in fits.values()):
                return -np.inf
            found = fit(family.draw(point, 0), labels)
            left = transient(found.features, found.readout, inputs, labels.washout, labels.bound)
            fits[key] = found._replace(error=found.error + left[-1:].sum())
        return -fits[key].error

    best = maximise(score, family.start, family.axes, steps=1, sweeps=family.sweeps)
    return best, fits[tuple(best.values())]
