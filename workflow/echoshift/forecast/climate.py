"""The statistics of a model's long free runs, beside the data's."""

from typing import NamedTuple

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.segments import spectrum
from echoshift.forecast.guard import Flags, Guard, Window
from echoshift.forecast.trials import STARTS
from echoshift.models.analogues import Analogues
from echoshift.models.committee import Model
from echoshift.tasks.forecasts import Forecasts

STEPS = 2000  # Of a free run.
BINS, SEGMENT = 20, 256  # Of a histogram, and the rows of a segment of Welch's spectrum.
NUDGE = 1e-7  # Deviations. A twin's history differs by this, far above any model's round-off.
ALIGNED = 10  # Once a distance has grown by this factor, the fastest direction rules it.
SEPARATIONS = 1e-12, 1e-2  # Between these, the distance of two twins grows exponentially.


def free_window(model: Model, data: Forecasts, count: int, steps: int) -> Window:
    """Return starts from all over the data. Any inputs repeat those of the data."""
    starts = np.flatnonzero(data.ages >= min(model.memory, data.washout))
    starts = starts[np.linspace(0, len(starts) - 1, count).astype(int), None]
    rows = (starts + np.arange(-model.memory, steps)) % len(data.ages)
    window = Window(data.inputs[rows], data.outputs[rows], steps)
    window.outputs[:, -steps:] = np.nan
    return window


def _overlap(first: Array, second: Array) -> float:
    """Return the share that two densities have in common, as a mean over the columns."""
    total = np.maximum(first.sum(axis=0), second.sum(axis=0))
    return float(np.mean(np.minimum(first, second).sum(axis=0) / (total + 1e-300)))


def _histograms(values: Array, extremes: Array) -> Array:
    pairs = zip(values.T, extremes.T, strict=True)
    return np.transpose([np.histogram(own, BINS, tuple(ends))[0] for own, ends in pairs]) / len(
        values
    )


def _exponent(runs: Array, twins: Array, sound: Flags, timescale: int) -> float:
    """Return the total growth of the distances' logarithms, over the total steps that it took."""
    squares = np.square(runs - twins).mean(axis=-1).clip(max=1)
    window = np.ones(2 * timescale) / (2 * timescale)
    growth, steps = 0.0, 0
    for own, valid in zip(squares, sound, strict=True):
        # The first rows are spent in turning toward the fastest direction.
        if len(turned := own[valid][len(window) :]) <= len(window):
            continue
        distances = np.sqrt(np.convolve(turned, window, "valid"))
        # A distance that grows is measured once the fastest direction has come to rule it.
        distances = distances[np.argmax(distances > ALIGNED * distances[0]) :]
        inside = (SEPARATIONS[0] < distances) & (distances < SEPARATIONS[1])
        if last := min(int(np.append(inside, False).argmin()), len(distances) - 1):
            growth, steps = growth + np.log((distances[last] + 1e-300) / distances[0]), steps + last
    return growth / steps if steps else np.nan


class Climate(NamedTuple):
    """An overlap is 1 for the same density, and 0 for none in common or for no sound run."""

    broken: float  # The share of the runs that broke down. They count in neither overlap.
    histogram: float
    spectrum: float
    exponent: float  # The largest Lyapunov exponent, for each step. NaN if it cannot be measured.

    @classmethod
    def of(cls, model: Model, guard: Guard, data: Forecasts) -> Climate:
        window = free_window(model, data, STARTS, STEPS)
        runs, sound = guard.forecast(model, data.coordinates, window)
        window.outputs[:, -STEPS - 1] += NUDGE
        twins, also_sound = guard.forecast(model, data.coordinates, window)
        exponent = _exponent(runs, twins, sound & also_sound, min(data.timescale, STEPS // 100))
        exponent = np.nan if isinstance(model, Analogues) else exponent
        if not len(late := runs[sound[:, -1], STEPS // 2 :]):
            return cls(1.0, 0.0, 0.0, exponent)
        longest = max((each.outputs for each in data.segments), key=len)
        length = min(SEGMENT, len(longest))
        spectra = (spectrum(each, length).mean(axis=0) for each in (late, longest[None]))
        extremes = np.array([data.outputs.min(axis=0), data.outputs.max(axis=0)])
        histograms = (_histograms(each, extremes) for each in (np.vstack(list(late)), data.outputs))
        return cls(
            float(1 - sound[:, -1].mean()), _overlap(*histograms), _overlap(*spectra), exponent
        )
