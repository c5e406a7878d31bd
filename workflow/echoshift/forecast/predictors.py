"""The two ways to continue a series: feed a readout back, or copy what followed a like past.

Both take `outputs` that are NaN where they are to be forecast, after `memory` complete rows, and
`inputs` for all rows. These are shaped (start, time, column), in a model's coordinates.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from echoshift.esn.closed_loop import Runs
from echoshift.esn.features import FeatureMap
from echoshift.esn.radial import fading_window
from echoshift.esn.readout import Array
from echoshift.forecast.coordinates import Coordinates

MOST_TAPS, MOST_VALUES = 32, 96  # That stand for a window: for each column, and for all together.


@lru_cache(maxsize=64)
def window_of(lags: int, columns: int) -> sparse.csr_array:
    return fading_window(lags, columns, min(MOST_TAPS, max(MOST_VALUES // max(columns, 1), 2)))


def closed_loop(
    features: FeatureMap,
    readouts: Array,
    coordinates: Coordinates,
    limits: Array,
    inputs: Array,
    outputs: Array,
) -> Array:
    """For each readout, the rows that follow the first few, which fill the delays."""
    filled = features.output_lags + bool(coordinates.model)
    past = coordinates.with_guesses(inputs[:, :filled], outputs[:, :filled]), outputs[:, :filled]
    delays = [each[:, ::-1][:, : features.output_lags].reshape(len(each), -1) for each in past]
    rest = np.zeros((len(outputs), features.nodes))
    runs = Runs(features, readouts, np.hstack([rest, *delays, np.ones((len(rest), 1))]), limits)
    if coordinates.model is None:
        return runs.advance(inputs[:, filled:], outputs[:, filled:])
    inputs, found = (np.array([each] * len(readouts)) for each in (inputs, outputs))
    for time in range(filled, outputs.shape[1]):
        guesses = np.fmin(np.fmax(coordinates.guess(found[:, :, time - 1]), limits[0]), limits[1])
        row = np.concatenate([inputs[:, :, time], guesses], axis=-1)[:, :, None]
        found[:, :, time] = runs.advance(row, found[:, :, time, None])[:, :, 0]
    return found[:, :, filled:]


@dataclass(frozen=True, eq=False)
class Feedback:
    features: FeatureMap
    readout: Array
    memory: int
    noise: float = 0.0  # That it was trained with.

    def forecast(
        self, coordinates: Coordinates, limits: Array, inputs: Array, outputs: Array
    ) -> Array:
        """The rows after the first `memory`."""
        found = closed_loop(self.features, self.readout[None], coordinates, limits, inputs, outputs)
        return found[0, :, self.memory - outputs.shape[1] :]


@dataclass(frozen=True, eq=False)
class Analogues:
    """Lorenz's method of analogues. `library` is the training data, with NaN rows at its breaks."""

    library: Array
    memory: int
    shortest_copy: int  # Without this, a window at the library's end would match its own neighbour.

    @cached_property
    def _weights(self) -> Array:
        columns = self.library.shape[1]
        return window_of(self.memory, columns)[::columns, ::columns].toarray()[:, ::-1].T.copy()

    def _windows(self, rows: Array) -> Array:
        """Each run of `memory` rows, as a short vector."""
        view = np.lib.stride_tricks.sliding_window_view(rows, self.memory, axis=0)
        return (view @ self._weights).reshape(len(view), -1)

    def _rows_left(self) -> NDArray[np.intp]:
        rows = np.arange(len(self.library) + 1)
        breaks = rows[np.append(np.isnan(self.library[:, 0]), True)]
        return breaks[np.searchsorted(breaks, rows)] - rows

    def forecast(
        self, coordinates: Coordinates, limits: Array, inputs: Array, outputs: Array
    ) -> Array:
        keys, left = self._windows(self.library), self._rows_left()
        whole = np.flatnonzero(~np.isnan(keys[:, 0]))
        following = whole + self.memory
        usable = left[following] >= min(self.shortest_copy, left[following].max())
        keys, following, found = keys[whole[usable]], following[usable], outputs.copy()
        norms = np.square(keys).sum(axis=1)
        for run in found:
            unknown, row = np.append(np.isnan(run).any(axis=1), False), 0
            while unknown[row := row + int(unknown[row:].argmax())]:
                key = self._windows(run[row - self.memory : row])[0]
                match = following[(norms - 2 * keys @ key).argmin()]
                count = min(left[match], int(unknown[row:].argmin()))
                span = run[row : row + count]
                np.copyto(span, self.library[match : match + count], where=np.isnan(span))
                row += count
        return found[:, self.memory :]


Predictor = Feedback | Analogues


@dataclass(frozen=True, eq=False)
class Guarded:
    """A predictor whose runaway forecasts are continued by a `fallback` that has none."""

    predictor: Predictor
    fallback: Predictor

    @classmethod
    def of(cls, predictor: Predictor, fallback: Predictor) -> Guarded:
        if isinstance(fallback, Analogues):
            fallback = replace(fallback, memory=min(fallback.memory, predictor.memory))
        return cls(predictor, fallback)

    @property
    def memory(self) -> int:
        return max(self.predictor.memory, self.fallback.memory)

    def forecast(
        self, coordinates: Coordinates, limits: Array, inputs: Array, outputs: Array
    ) -> Array:
        return self.with_handovers(coordinates, limits, inputs, outputs)[0]

    def with_handovers(
        self, coordinates: Coordinates, limits: Array, inputs: Array, outputs: Array
    ) -> tuple[Array, NDArray[np.intp]]:
        """The forecasts, and how many rows of each are the predictor's own."""

        def run(predictor: Predictor, inputs: Array, outputs: Array) -> Array:
            skip = self.memory - predictor.memory
            return predictor.forecast(coordinates, limits, inputs[:, skip:], outputs[:, skip:])

        found = run(self.predictor, inputs, outputs)
        kept, escaped = (
            np.full(len(found), found.shape[1]),
            (found <= limits[0]) | (found >= limits[1]),
        )
        if len(lost := np.flatnonzero(escaped.any(axis=(1, 2)))):
            known = outputs.copy()
            for index in lost:
                # It is cut where it last left the middle half of the limits: the data's range.
                before = found[index, : escaped[index].any(axis=1).argmax()]
                inside = abs(before - limits.mean(axis=0)) <= np.ptp(limits, axis=0) / 4
                kept[index] = np.flatnonzero([True, *inside.all(axis=1)])[-1]
                known[index, self.memory :][: kept[index]] = before[: kept[index]]
            found[lost] = run(self.fallback, inputs[lost], known[lost])
        return found, kept
