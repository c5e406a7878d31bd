"""Recordings on a forecaster's grid: to learn from, and as the history that a forecast follows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from echoshift.esn.readout import Array
from echoshift.models.coordinates import Series
from echoshift.recordings.cleaning import Missing, cleaned, without_codes
from echoshift.recordings.continuation import following
from echoshift.recordings.forms import Data, Layout, in_order_of
from echoshift.recordings.glitches import SPIKE_ROWS
from echoshift.recordings.recording import Clock, Recording
from echoshift.recordings.sampling import Sampling, require_one_run
from echoshift.recordings.training import on_grid, screened

LONGEST_GAP = 100_000  # Grid intervals. What lies before such a gap in a history tells nothing.


def _evenly_timed(recording: Recording, sampling: Sampling) -> tuple[Recording, Sampling]:
    """Return the rows that have a time, with plain numbers for it, and the grid that suits them."""
    if sampling.interval_for(recording) is None:
        sampling = Sampling.of([recording])
    if not len(timed := recording[np.flatnonzero(~np.isnan(recording.time))]):
        raise ValueError(f"too few rows: {recording.label} has none with a time")
    times = np.nancumsum(sampling.steps(timed, sampling.times(timed)))
    clock = timed.clock and Clock(timed.clock.name, counts=timed.clock.counts)
    return replace(timed, time=times, clock=clock, stamps=None), sampling._replace(calendar=None)


def _with_times(recording: Recording, sampling: Sampling, gaps: bool = True) -> tuple[Array, Array]:
    """The values on the grid, and their times in intervals, which show each gap's true length.

    The recording is evenly timed.
    """
    positions, grid = on_grid(recording, sampling, gaps)
    rows, lost = (
        np.arange(len(grid)),
        recording.time / (sampling.interval_for(recording) or 1) - positions,
    )
    return grid, rows + lost[np.searchsorted(positions, rows, "right") - 1] - lost[0]


def _by_time(outputs: Recording, inputs: Recording) -> bool:
    """Whether both have times or row numbers to be matched by. Otherwise their first rows match."""
    if outputs.clock or inputs.clock:
        return bool(outputs.clock and inputs.clock)
    return bool(inputs.time[0] or (outputs.time[0] and len(inputs) > outputs.time[-1]))


def _follows(inputs: Recording, history: Recording, steps: int, sampling: Sampling) -> bool:
    """Whether the inputs are those of the steps alone."""
    if not _by_time(history, inputs):
        return len(inputs) == steps
    following_time = following(history, sampling, 1).seconds[0]
    return bool(
        abs(inputs.seconds[0] - following_time) < (following_time - history.seconds[-1]) / 4
    )


def beside(
    outputs: Recording, inputs: Recording, sampling: Sampling | None = None, spare: int = 0
) -> Recording:
    """One recording of both, from the outputs' first row. The inputs have `spare` more rows."""
    if _by_time(outputs, inputs):
        if not np.array_equal(inputs.seconds[: len(outputs)], outputs.seconds, equal_nan=True):
            inputs = inputs[int(np.argmax(inputs.seconds >= outputs.seconds[0])) :]
        if not np.array_equal(inputs.seconds[: len(outputs)], outputs.seconds, equal_nan=True):
            raise ValueError("the inputs must have a row at the time of each row of the series")
    elif len(inputs) != len(outputs) + spare:
        raise ValueError(f"the inputs must have {len(outputs) + spare} rows, not {len(inputs)}")
    unknown = np.full((len(inputs) - len(outputs), outputs.values.shape[1]), np.nan)
    values = np.hstack([np.vstack([outputs.values, unknown]), inputs.values])
    columns = outputs.columns + inputs.columns if outputs.columns and inputs.columns else None
    if outputs.clock and not inputs.clock:  # Rows to come go on at the series' own pace.
        later = (
            following(outputs, sampling, len(unknown)) if sampling and len(unknown) else outputs[:0]
        )
        inputs = Recording.joined([outputs.take(slice(0)), later.take(slice(0))])
    return replace(inputs, values=values, columns=columns)


def read_inputs(
    inputs: Data, layout: Layout | None, series: Sequence[Recording]
) -> Sequence[Recording | None]:
    """Return the known inputs of each sequence, or None for each if the model has none."""
    if (inputs is None) != (layout is None):
        raise ValueError(f"it was fitted {'with' if layout else 'without'} `inputs`")
    found = in_order_of(series, layout.read(inputs)) if layout else [None] * len(series)
    if len(found) != (count := len(series)):
        raise ValueError(f"there are {count} sequences, but inputs for {len(found)}")
    return found


def with_inputs(
    series: Data, inputs: Data, layout: Layout, known: Layout | None
) -> list[Recording]:
    """Return each sequence's outputs and inputs as one recording."""
    found = layout.read(series)
    pairs = zip(found, read_inputs(inputs, known, found), strict=True)
    found = [beside(own, given)[: len(own)] if given else own for own, given in pairs]
    names = layout.names + (known.names if known else [])
    for name, column in zip(names, np.vstack([each.values for each in found]).T, strict=True):
        if np.isnan(column).all():
            raise ValueError(f"too few rows: {name!r} has no values")
    return found


def to_learn(recordings: Sequence[Recording], outputs: int, sampling: Sampling) -> list[Series]:
    """The first `outputs` columns are outputs, and any others are known inputs."""
    for each in recordings:
        require_one_run(each, anywhere=True)
    grids = (_with_times(*_evenly_timed(each, sampling)) for each in recordings)
    return [Series(grid[:, :outputs], grid[:, outputs:], times) for grid, times in grids]


def widest(limits: Array, other: Array) -> Array:
    """Of two sets of ordinary limits, with the first's median."""
    return np.array([np.fmin(limits[0], other[0]), limits[1], np.fmax(limits[2], other[2])])


def _backward(recording: Recording, sampling: Sampling) -> tuple[Recording, Sampling]:
    """So that the grid ends on the last row."""
    even, sampling = _evenly_timed(recording, sampling)
    return replace(even[::-1], time=-even.time[::-1]), sampling


def last_rows(recording: Recording, sampling: Sampling, rows: int, missing: Missing) -> Array:
    recent = on_grid(*_backward(cleaned([recording], missing)[0], sampling))[1][:rows][::-1]
    if len(recent) < rows or np.isnan(recent).any():
        raise ValueError(f"a history must end in {rows} rows without a gap")
    return recent


class Case(NamedTuple):
    """What one forecast starts from."""

    history: Series
    inputs: Array  # Those of the steps.
    measured: int  # How many steps come before the first that rests on a filled-in value.


class Reader(NamedTuple):
    """Reads histories for a tuned forecaster."""

    sampling: Sampling
    limits: Array  # The training data's least, median and greatest values.
    missing: Missing
    tail: Series  # The last rows that it was fitted on.

    def _cleaned(self, recording: Recording, outputs: int) -> Recording:
        """Blank codes, and glitches that later rows have shown to be such."""
        limits = self.limits[:, : recording.values.shape[1]]
        (found,) = screened([recording], outputs, self.missing, limits, SPIKE_ROWS)
        # What the fitted series has had is no glitch, though it may be rare in this one.
        familiar = (limits[0] <= recording.values) & (recording.values <= limits[2])
        kept = np.where(familiar, without_codes(recording.values, self.missing), np.nan)
        return replace(found, values=np.where(np.isnan(found.values), kept, found.values))

    def _past(self, recording: Recording) -> Array:
        """A row for every grid point, from the last restart of the clock or very long gap."""
        grid, times = _with_times(*_backward(recording, self.sampling), gaps=False)
        measured = ~np.isnan(grid).all(axis=1)
        grid, ages = grid[measured], np.rint(times[measured]).astype(int)
        steps = np.diff(ages, prepend=-1)
        if not (count := np.append((steps < 1) | (steps > LONGEST_GAP), True).argmax()):
            raise ValueError(f"too few rows: {recording.label} has no values")
        values = np.full((ages[count - 1] + 1, grid.shape[1]), np.nan)
        values[ages[:count]] = grid[:count]
        return values[::-1]

    def _future(self, inputs: Recording, steps: int, skip: int) -> Array:
        grid = on_grid(inputs, self.sampling, gaps=False)[1][skip : skip + steps]
        if (known := np.append(np.isnan(grid).any(axis=1), True).argmax()) < steps:
            raise ValueError(f"the inputs are known for {known} steps ahead, not for {steps}")
        return grid

    def _fitted_inputs(self, past: Array) -> Array:
        rows = min(len(past), len(self.tail.times))
        tolerance = 1e-6 * np.ptp(self.limits[:, : past.shape[1]], axis=0)
        if not np.allclose(past[-rows:], self.tail.outputs[-rows:], 0, tolerance, equal_nan=True):
            raise ValueError("`inputs` must have the history's rows too, before those of the steps")
        earlier = np.full((len(past) - rows, self.tail.inputs.shape[1]), np.nan)
        return np.vstack([earlier, self.tail.inputs[-rows:]])

    def read(self, history: Recording, inputs: Recording | None, steps: int) -> Case:
        require_one_run(history, anywhere=True)
        width, count = history.values.shape[1], len(history)
        if inputs is not None:
            (inputs,) = cleaned([inputs], self.missing, self.limits[:, width:])
        if inputs is None:
            history, later = self._cleaned(history, width), history[:0]
            past, future = self._past(history), np.empty((steps, 0))
        elif _follows(inputs, history, steps, self.sampling):
            history, later = self._cleaned(history, width), inputs
            past, future = self._past(history), self._future(inputs, steps, skip=0)
            past = np.hstack([past, self._fitted_inputs(past)])
        else:
            both = beside(history, inputs, self.sampling, spare=steps)
            history, known = self._cleaned(both[:count], width), both.take(slice(width, None))
            past, future = self._past(history), self._future(known[count - 1 :], steps, skip=1)
            later = known[count:]
        gaps = np.isnan(history.values[-SPIKE_ROWS:]).any(), *np.isnan(later.values).any(axis=1)
        filled = max(int(np.argmax(gaps)) - 1, 0) if any(gaps) else steps
        times = np.arange(len(past), dtype=float)
        return Case(Series(past[:, :width], past[:, width:], times), future, filled)
