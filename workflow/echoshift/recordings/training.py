"""Recordings as segments to learn from: cleaned, on the grid, with labels at their own times."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from echoshift.esn.interpolation import LONGEST_STEP
from echoshift.esn.readout import Array
from echoshift.esn.segments import Segment, runs
from echoshift.recordings.cleaning import Missing, cleaned
from echoshift.recordings.glitches import without_glitches
from echoshift.recordings.recording import Recording
from echoshift.recordings.resampling import Resampler
from echoshift.recordings.sampling import Sampling


def on_grid(recording: Recording, sampling: Sampling, gaps: bool = True) -> tuple[Array, Array]:
    """A whole recording's positions, and its values on the grid. `gaps` are reported."""
    resampler = Resampler(sampling, recording)
    if recording.clock is None and not np.isnan(recording.values).any():
        positions, grid = np.arange(len(recording), dtype=float), recording.values
    else:
        _, positions, grid = resampler.push(recording, last=True)
    resampler.report(gaps)
    return positions, grid


def _shares_rows(outputs: Recording, inputs: Recording) -> bool:
    """Otherwise the outputs have times of their own."""
    ours, theirs = (each.clock and not each.clock.counts for each in (outputs, inputs))
    if len(outputs) == len(inputs):
        return not (ours and theirs) or np.array_equal(outputs.seconds, inputs.seconds, True)
    if bool(ours) != bool(theirs) or not (outputs.clock or inputs.clock or outputs.time[0]):
        raise ValueError(f"X has {len(inputs)} rows, but y has {len(outputs)}")
    return False


def label_positions(outputs: Recording, inputs: Recording, positions: Array) -> Array:
    """From the positions of the inputs' rows. NaN in a gap, or outside the inputs."""
    if _shares_rows(outputs, inputs):
        return positions
    timed = ~np.isnan(inputs.time)
    times, positions = inputs.seconds[timed], positions[timed]
    if (np.diff(times) < 0).any():
        raise ValueError("X's time goes back, so y must have the same rows")
    before = (np.searchsorted(times, outputs.seconds, "right") - 1).clip(min=0)
    in_gap = (np.diff(positions, append=np.inf)[before] > LONGEST_STEP) & (
        outputs.seconds > times[before]
    )
    return np.where(in_gap, np.nan, np.interp(outputs.seconds, times, positions, np.nan))


def in_rows_of(inputs: Recording, outputs: Recording) -> Array:
    """Return the outputs in the inputs' rows. One that lies between two rows goes to the later."""
    if _shares_rows(outputs, inputs):
        return outputs.values
    if (np.diff(inputs.seconds) < 0).any():
        raise ValueError("X's time goes back, so the measured outputs must have the same rows")
    found = np.full((len(inputs) + 1, outputs.values.shape[1]), np.nan)
    rows, columns = np.nonzero(
        ~np.isnan(outputs.values) & (outputs.seconds >= inputs.seconds[0])[:, None]
    )
    found[np.searchsorted(inputs.seconds, outputs.seconds[rows]), columns] = outputs.values[
        rows, columns
    ]
    return found[:-1]


def _nearest_labels(values: Array, positions: Array, rows: int) -> tuple[Array, Array]:
    """For each grid point, the nearest label within half an interval, and how far off it lies."""
    labels, offsets = np.full((rows, values.shape[1]), np.nan), np.zeros((rows, values.shape[1]))
    nearest = np.rint(positions).clip(max=rows - 1)
    offset = positions - nearest
    farthest_first = np.argsort(-abs(offset), kind="stable")
    for column, each in enumerate(values.T):
        used = farthest_first[(~np.isnan(each) & (abs(offset) <= 0.5))[farthest_first]]
        labels[nearest[used].astype(int), column] = each[used]
        offsets[nearest[used].astype(int), column] = offset[used]
    return labels, offsets


def as_segments(
    inputs: Sequence[Recording], outputs: Sequence[Recording], sampling: Sampling, missing: Missing
) -> list[Segment]:
    """Split where interpolation cannot bridge. No label is interpolated."""
    if len(inputs) != len(outputs):
        raise ValueError(f"X has {len(inputs)} sequences, but y has {len(outputs)}")
    segments = []
    sides = without_glitches(cleaned(inputs, missing), cleaned(outputs, missing), missing)
    for recording, labelled in zip(*sides, strict=True):
        positions, grid = on_grid(recording, sampling)
        if len(grid):
            positions = label_positions(labelled, recording, positions)
            labels, offsets = _nearest_labels(labelled.values, positions, len(grid))
            segments += [Segment(grid[run], labels[run], offsets[run]) for run in runs(grid)]
    if not segments:
        raise ValueError("too few rows: none has all of its inputs")
    return segments


def screened(
    recordings: Sequence[Recording],
    outputs: int,
    missing: Missing,
    limits: Array | None = None,
    spared: int = 0,
) -> list[Recording]:
    """Return series without codes and glitches. The first columns are outputs, the rest inputs."""
    recordings = cleaned(recordings, missing, limits)
    given, found = ([each.take(part) for each in recordings] for part in np.s_[outputs:, :outputs])
    pairs = zip(recordings, *without_glitches(given, found, missing, spared), strict=True)
    return [replace(each, values=np.hstack([y.values, u.values])) for each, u, y in pairs]


def as_sequences(
    recordings: Sequence[Recording], sampling: Sampling, missing: Missing = ()
) -> list[Array]:
    """The unbroken runs of the recordings on the grid."""
    width = recordings[0].values.shape[1]
    grids = (on_grid(each, sampling)[1] for each in screened(recordings, width, missing))
    return [grid[run] for grid in grids for run in runs(grid)]
