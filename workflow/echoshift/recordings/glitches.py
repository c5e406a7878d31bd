"""Lone glitches in training data: far-off values that nothing explains and nothing responds to.

A value is never left out for its looks alone. An input's spike stays if an output then does what it
otherwise never does, and an output's spike stays if an input has just done so.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.esn.segments import LONGEST_MEMORY
from echoshift.messages import notes
from echoshift.recordings.cleaning import Missing, split_codes
from echoshift.recordings.recording import Places, Recording

SPIKE_HEIGHT = 3  # In ranges of all other values. A flood or a burst has neighbours nearly as high.
SPIKE_ROWS = 3  # As many as interpolation can bridge.
RARE = 500  # At most one value in so many is a spike; more are a signal of pulses.
UNHEARD_OF = 1.5  # Times the largest excursion, or the largest change, away from all spikes.
Mask = NDArray[np.bool_]


def _ordinary_range(values: Array) -> tuple[float, float, float]:
    """Widen the bulk's range until the next value lies too far beyond all that came before."""
    if not len(values := np.sort(values[~np.isnan(values)])):
        return np.nan, np.nan, np.nan
    few = min(max(SPIKE_ROWS, len(values) // RARE), len(values) // 4)
    low, high = few, len(values) - 1 - few
    while True:
        reach = SPIKE_HEIGHT * (values[high] - values[low]) or np.inf
        wider = (
            np.searchsorted(values, values[low] - reach),
            np.searchsorted(values, values[high] + reach, "right") - 1,
        )
        if wider == (low, high):
            return values[low], values[len(values) // 2], values[high]
        low, high = map(int, wider)


def _spikes(values: Array, low: float, middle: float, high: float) -> Mask:
    """Return the few rows that lie far beyond the range, between ordinary neighbours."""
    excess = np.maximum(low - values, values - high) / ((high - low) or np.nan)
    spikes = np.zeros(len(values), bool)
    # A signal that mostly rests at one end of its range, as rain does, has real spikes.
    if low < middle < high and (excess > SPIKE_HEIGHT).any():
        rows = np.flatnonzero(~np.isnan(values))
        ordinary = np.array([True, *(excess[rows] < 0.5), True])
        edges = np.flatnonzero(np.diff(excess[rows] > SPIKE_HEIGHT, prepend=False, append=False))
        for start, stop in edges.reshape(-1, 2):
            spikes[rows[start:stop]] = (
                stop - start <= SPIKE_ROWS and ordinary[[start, stop + 1]].all()
            )
    return spikes


def _answered(rows: NDArray[np.intp], others: Array, spikes: Mask, direction: int) -> Mask:
    """Return at which rows another column is unheard of soon after (1), or just before (-1)."""
    reach = max(min(LONGEST_MEMORY, len(others) // (2 * len(rows) + 6)), SPIKE_ROWS)
    first, last = np.sort([rows - direction, rows + direction * reach], axis=0).clip(min=0)
    near = np.zeros(len(others), bool)
    for start, stop in zip(first, last + 1, strict=True):
        near[start:stop] = True
    found = np.zeros(len(rows), bool)
    for column, own_spikes in zip(others.T, spikes.T, strict=True):
        if len(known := np.flatnonzero(~np.isnan(column))) < 2:
            continue
        # The column's own spikes, and the changes that end them, are no measure of what is usual.
        own, usual = column[known], ~(near | own_spikes)[known] & ~np.roll(own_spikes[known], 1)
        for sizes in (abs(own - np.median(own)), abs(np.diff(own, prepend=own[0]))):
            loud = known[sizes > UNHEARD_OF * sizes[usual].max(initial=0)]
            found |= np.searchsorted(loud, last, "right") > np.searchsorted(loud, first)
    return found


def _with_spikes(recordings: Sequence[Recording]) -> list[tuple[Recording, Mask]]:
    ranges = list(map(_ordinary_range, np.vstack([each.values for each in recordings]).T))
    masks = (
        [_spikes(c, *own) for c, own in zip(r.values.T, ranges, strict=True)] for r in recordings
    )
    return [
        (each, np.reshape(mask, each.values.T.shape).T.astype(bool))
        for each, mask in zip(recordings, masks, strict=True)
    ]


def _screened(
    own: tuple[Recording, Mask], others: tuple[Recording, Mask], direction: int, spared: int
) -> Recording:
    (recording, spikes), (other, other_spikes) = own, others
    values = recording.values.copy() if spikes.any() else recording.values
    for column in np.flatnonzero(spikes.any(axis=0)).tolist():
        if not len(rows := np.flatnonzero(spikes[: len(values) - spared, column])):
            continue
        same = len(other) == len(recording)
        there = rows if same else np.searchsorted(other.seconds, recording.seconds[rows])
        if len(rows := rows[~_answered(there, other.values, other_spikes, direction)]):
            values[rows, column], places = np.nan, Places()
            places.add(recording, rows)
            notes.warning(
                "%s: %s has a lone spike that %s, which counts as missing: %s.",
                *(recording.label, recording.name(column)),
                *("no output responds to" if direction > 0 else "no input explains", places),
            )
    return replace(recording, values=values)


def without_glitches(
    inputs: Sequence[Recording], outputs: Sequence[Recording], missing: Missing, spared: int = 0
) -> tuple[list[Recording], list[Recording]]:
    """Return both with NaN for each glitch, except in the last `spared` rows of a recording."""
    if "none" in split_codes(missing)[1]:
        return list(inputs), list(outputs)
    pairs = list(zip(_with_spikes(inputs), _with_spikes(outputs), strict=True))
    return (
        [_screened(given, answer, 1, spared) for given, answer in pairs],
        [_screened(answer, given, -1, spared) for given, answer in pairs],
    )
