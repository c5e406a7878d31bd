"""Unbroken, evenly sampled data, so that time never closes up over a gap.

Its spectra come from NumPy's FFT, since importing scipy.signal takes longer than a small fit.
"""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling

LONGEST_MEMORY = 512  # Rows from a cause to its effect: a dead time, or a forecast's history.
MOST_ROWS = 100_000  # Of a longer series, a forecaster and these statistics use only so many.
REPEATED = 0.98  # The correlation at which one stretch of inputs counts as a copy of another.
CHANGES_IN_PERIOD = 8  # A sine's correlation halves in a sixth of its period.


class Segment(NamedTuple):
    """Evenly spaced rows with every input present. An output is NaN where it was not measured."""

    inputs: Array
    outputs: Array
    offsets: Array  # How long after its row each output was measured, from -0.5 to 0.5 rows.

    @classmethod
    def on_grid(cls, inputs: Array, outputs: Array) -> Segment:
        return cls(inputs, outputs, np.zeros(outputs.shape))

    @classmethod
    def split(cls, lengths: NDArray[np.intp], *parts: Array) -> list[Segment]:
        """Return segments of these lengths, from their inputs, outputs and offsets end to end."""
        return list(map(cls, *(np.split(part, lengths.cumsum()[:-1]) for part in parts)))

    def rows(self, chosen: slice) -> Segment:
        return Segment(*(part[chosen] for part in self))

    def only(self, outputs: Sequence[int]) -> Segment:
        """Return the segment with some of its outputs."""
        return Segment(self.inputs, self.outputs[:, outputs], self.offsets[:, outputs])

    def scaled(self, inputs: Scaling, outputs: Scaling) -> Segment:
        return Segment(inputs.apply(self.inputs), outputs.apply(self.outputs), self.offsets)

    def any_labelled(self, washout: int = 0) -> NDArray[np.intp]:
        """Return the rows past a washout in which any output was measured."""
        return washout + np.flatnonzero(~np.isnan(self.outputs[washout:]).all(axis=1))


def runs(values: Array) -> list[slice]:
    """The longest runs of rows without a NaN."""
    complete = ~np.isnan(values).any(axis=1)
    edges = np.flatnonzero(np.diff(complete, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]


def scalings(segments: Sequence[Segment]) -> tuple[Scaling, Scaling]:
    """Of the inputs, and of the outputs."""
    inputs, outputs, _ = zip(*segments, strict=True)
    return Scaling.of(np.vstack(inputs)), Scaling.of(np.vstack(outputs))


def excerpts(segments: Sequence[Segment], washout: int, count: int) -> list[Segment]:
    """About `count` labelled rows, in a few pieces spread over the whole recording."""
    usable = sum(len(segment.any_labelled(washout)) for segment in segments)
    if usable <= count:
        return list(segments)
    size = max(count // 4, 2 * washout)
    pieces = [
        segment.rows(slice(start - washout, start + size))
        for segment in segments
        for start in range(washout, len(segment.inputs), size)
    ]
    pieces = [piece for piece in pieces if len(piece.any_labelled(washout))]
    chosen = np.linspace(0, len(pieces) - 1, max(2, round(len(pieces) * count / usable)))
    return [pieces[index] for index in np.unique(chosen.round().astype(int))]


def timescale(segments: Sequence[Segment]) -> float:
    """Roughly the rows in which the slowest column moves by a standard deviation.

    It is read from the growth of its changes with the lag, so that noise does not shorten it.
    """
    values = np.hstack(max(segments, key=lambda segment: len(segment.inputs))[:2])[:MOST_ROWS]
    lags = np.unique(np.geomspace(1, max(len(values) // 4, 1), 30).astype(int))
    with warnings.catch_warnings(action="ignore"):  # An output may have no pair of labels.
        moved = np.array([np.nanmean((values[lag:] - values[:-lag]) ** 2, axis=0) for lag in lags])
        moved /= np.nanvar(values, axis=0)
        least = np.nanmin(moved, axis=0)
    # Two uncorrelated values differ by 2 variances in the mean square.
    reached = moved - least >= 0.1 * (2 - least)
    return float(2 * lags[reached.argmax(axis=0)].max())


def lagged_products(later: Array, earlier: Array) -> Array:
    """Return Σ later(t + lag) earlier(t) for each lag from 0."""
    size = 2 ** (2 * len(later) - 1).bit_length()
    return np.fft.irfft(np.fft.rfft(later, size) * np.fft.rfft(earlier, size).conj())[: len(later)]


def spectrum(values: Array, length: int) -> Array:
    """Return Welch's two-sided power spectral density, at the frequencies from 0 to Nyquist's.

    `values` are shaped (..., row, column), and the result (..., frequency, column). The Hann
    windows have `length` rows, and overlap by half. For white noise, the density is its variance.
    """
    parts = sliding_window_view(values, length, axis=-2)[..., :: length - length // 2, :, :]
    window = np.hanning(length + 1)[:-1]
    transforms = np.fft.rfft((parts - parts.mean(axis=-1, keepdims=True)) * window)
    return np.square(abs(transforms)).mean(axis=-3).swapaxes(-1, -2) / (window @ window)


def period_of(inputs: Array) -> int:
    """Return the rows after which standardised inputs repeat, or 0 if they do not.

    A plain oscillation does not count: a period must hold many independent changes.
    """
    rows = len(inputs)
    products = sum(lagged_products(each, each) for each in inputs.T)
    energy = np.square(inputs).sum(axis=1).cumsum()
    overlap = energy[::-1] + energy[-1] - np.append(0, energy[:-1])
    alike = (2 * products / (overlap + 1e-300))[: rows // 2 + 1]
    parted = int(np.argmax(alike < 0.5))
    alike[:parted] = 0
    if not parted or alike.max() < REPEATED:
        return 0
    first = int(np.argmax(alike >= REPEATED))
    period = first + int(alike[first : first + parted].argmax())
    return period if period > CHANGES_IN_PERIOD * parted else 0
