"""Missing-value codes and isolated spikes, which count as missing. Real extremes stay."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.messages import notes
from echoshift.recordings.recording import Places, Recording

Missing = Sequence[float | str] | float | str | None
"""Further codes for a missing value, or "none" to take every number as measured."""

_NINES = [10.0**n - last for n in range(3, 10) for last in (1, 0.1, 0.01)]
_FILLS = [-99, -99.9, -99.99, -999.25, -32767, -32768, 32767, 65535, 1e20, 1e30, -1e30, 9.96921e36]
CODES = np.array([*_NINES, *np.negative(_NINES), *_FILLS])
SPIKE_HEIGHT = 3  # In ranges of all other values. A flood or a burst has neighbours nearly as high.
SPIKE_ROWS = 3  # As many as interpolation can bridge.
RARE = 500  # At most one value in so many is a spike; more are a signal of pulses.


def as_codes(missing: Missing) -> list[float | str]:
    return [missing] if isinstance(missing, str | float | int) else list(missing or ())


def split_codes(missing: Missing) -> tuple[list[float], list[str]]:
    """The numbers, and the words."""
    numbers, words = [], []
    for code in as_codes(missing):
        try:
            numbers.append(float(code))
        except ValueError:
            words.append(str(code))
    return numbers, words


def _among(values: Array, codes: Array | Sequence[float]) -> NDArray[np.bool_]:
    if not (abs(values) >= 0.99 * abs(np.asarray(codes)).min(initial=np.inf)).any():
        return np.zeros(values.shape, bool)
    with np.errstate(over="ignore"):  # A code may have been stored in single precision.
        return np.isin(values.astype(np.float32), np.asarray(codes, np.float32))


def without_codes(values: Array, missing: Missing) -> Array:
    """Return values with NaN for any that is a declared code, or one of the usual ones."""
    numbers, words = split_codes(missing)
    codes = numbers if "none" in words else [*numbers, *CODES]
    return np.where(_among(values, codes), np.nan, values)


def _ordinary_range(values: Array) -> tuple[float, float, float]:
    values = np.sort(values[~np.isnan(values)])
    values = plain if len(plain := values[~_among(values, CODES)]) else values
    if not len(values):
        return np.nan, np.nan, np.nan
    middle, few = (
        values[len(values) // 2],
        min(max(SPIKE_ROWS, len(values) // RARE), len(values) // 4),
    )
    low, high = few, len(values) - 1 - few
    # From the bulk outward, until the next value lies too far beyond all that came before.
    while True:
        reach = SPIKE_HEIGHT * (values[high] - values[low]) or np.inf
        wider = (
            np.searchsorted(values, values[low] - reach),
            np.searchsorted(values, values[high] + reach, "right") - 1,
        )
        if wider == (low, high):
            return values[low], middle, values[high]
        low, high = map(int, wider)


def ordinary_limits(recordings: Sequence[Recording], missing: Missing = ()) -> Array:
    """The least, median and greatest of each column's plausible values, shaped (3, column)."""
    values = np.vstack([recording.values for recording in recordings])
    values = np.where(_among(values, split_codes(missing)[0]), np.nan, values)
    return np.array([_ordinary_range(column) for column in values.T]).T


class Cleaner:
    """Takes a recording a block at a time. It holds a suspect row until its successor is known."""

    def __init__(self, limits: Array, missing: Missing = ()) -> None:
        self._declared, words = split_codes(missing)
        self._limits = np.full_like(limits, np.nan) if "none" in words else limits
        self._held: list[Recording] = []
        self._was_ordinary = np.ones(limits.shape[1], bool)
        self._found: dict[str, Places] = defaultdict(Places)

    def _spikes(self, column: int, values: Array, last: bool) -> tuple[NDArray[np.bool_], int]:
        """The spikes, and how many rows are settled."""
        (low, middle, high), spikes = self._limits[:, column], np.zeros(len(values), bool)
        excess = np.maximum(low - values, values - high) / ((high - low) or np.nan)
        # A signal that mostly rests at one end of its range, as rain does, has real spikes.
        if not (low < middle < high and (excess > SPIKE_HEIGHT).any()):
            return spikes, len(values)
        rows = np.flatnonzero(~np.isnan(values))
        ordinary = np.array([self._was_ordinary[column], *(excess[rows] < 0.5), True])
        edges = np.flatnonzero(np.diff(excess[rows] > SPIKE_HEIGHT, prepend=False, append=False))
        for start, stop in edges.reshape(-1, 2):
            if stop - start <= SPIKE_ROWS and ordinary[start] and ordinary[stop + 1]:
                if stop == len(rows) and not last and rows[start] + SPIKE_ROWS >= len(values):
                    return spikes, rows[start]
                spikes[rows[start:stop]] = True
        return spikes, len(values)

    def push(self, block: Recording, last: bool) -> Recording:
        block = Recording.joined([*self._held, block])
        values = np.where(_among(block.values, self._declared), np.nan, block.values)
        # A code lies farther beyond the range than that end of the range lies from the median.
        low, middle, high = self._limits
        codes = ((values < 2 * low - middle) | (values > 2 * high - middle)) & (low < high)
        codes[codes] = _among(values[codes], CODES)
        values[codes] = np.nan
        masks, counts = zip(
            *(self._spikes(*each, last) for each in enumerate(values.T)), strict=True
        )
        spikes, settled = np.column_stack(masks), min(counts)
        values[spikes] = np.nan
        self._held, block = [block[settled:]], block[:settled]
        for kind, mask in (("a code for a missing value", codes), ("an isolated spike", spikes)):
            for column in np.flatnonzero(mask[:settled].any(axis=0)).tolist():
                self._found[f"{block.name(column)} has {kind}"].add(block, mask[:settled, column])
        for column, kept in enumerate(values[:settled].T):
            if len(kept := kept[~np.isnan(kept)]):
                margin = (high[column] - low[column]) / 2
                self._was_ordinary[column] = low[column] - margin < kept[-1] < high[column] + margin
        if last:
            for finding, places in self._found.items():
                notes.warning("%s: %s, which counts as missing: %s.", block.label, finding, places)
        return replace(block, values=values[:settled])


def cleaned(recordings: Sequence[Recording], missing: Missing = ()) -> list[Recording]:
    """Whole recordings of one kind, each judged by the values of all."""
    limits = ordinary_limits(recordings, missing)
    return [Cleaner(limits, missing).push(recording, last=True) for recording in recordings]
