"""Recordings on a forecaster's grid: to learn from, and as the history that a forecast follows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from echoshift.esn.readout import Array
from echoshift.models.coordinates import Series
from echoshift.recordings.cleaning import Cleaner, Missing, cleaned, ordinary_limits
from echoshift.recordings.recording import Recording
from echoshift.recordings.sampling import Sampling, steps_of, typical_step
from echoshift.recordings.training import on_grid

LONGEST_GAP = 100_000  # Grid intervals. What lies before such a gap in a history tells nothing.


def interval_of(recording: Recording, sampling: Sampling) -> float:
    return sampling.interval_for(recording) or typical_step(steps_of(recording), recording.label)


def _with_times(recording: Recording, sampling: Sampling, gaps: bool = True) -> tuple[Array, Array]:
    """The values on the grid, and their times in intervals, which show each gap's true length."""
    positions, grid = on_grid(recording, sampling, gaps)
    if not len(grid):
        raise ValueError(f"too few rows: {recording.label} has none with a time")
    timed, rows = ~np.isnan(positions), np.arange(len(grid))
    lost = recording.seconds[timed] / interval_of(recording, sampling) - positions[timed]
    return grid, rows + lost[np.searchsorted(positions[timed], rows, "right") - 1] - lost[0]


def _by_time(outputs: Recording, inputs: Recording) -> bool:
    """Whether both have times or row numbers to be matched by. Otherwise their first rows match."""
    if outputs.clock or inputs.clock:
        return bool(outputs.clock and inputs.clock)
    return bool(inputs.time[0] or (outputs.time[0] and len(inputs) > outputs.time[-1]))


def _follows(inputs: Recording, history: Recording, steps: int, sampling: Sampling) -> bool:
    """Whether the inputs are those of the steps alone."""
    if not _by_time(history, inputs):
        return len(inputs) == steps
    return bool(
        abs((inputs.seconds[0] - history.seconds[-1]) / interval_of(history, sampling) - 1) < 0.25
    )


def beside(outputs: Recording, inputs: Recording, spare: int = 0) -> Recording:
    """One recording of both, from the outputs' first row. The inputs have `spare` more rows."""
    if _by_time(outputs, inputs):
        if not np.array_equal(inputs.time[: len(outputs)], outputs.time, equal_nan=True):
            inputs = inputs[int(np.argmax(inputs.seconds >= outputs.seconds[0])) :]
        if not np.array_equal(inputs.seconds[: len(outputs)], outputs.seconds, equal_nan=True):
            raise ValueError("the inputs must have a row at the time of each row of the series")
    elif len(inputs) != len(outputs) + spare:
        raise ValueError(f"the inputs must have {len(outputs) + spare} rows, not {len(inputs)}")
    unknown = np.full((len(inputs) - len(outputs), outputs.values.shape[1]), np.nan)
    values = np.hstack([np.vstack([outputs.values, unknown]), inputs.values])
    columns = outputs.columns + inputs.columns if outputs.columns and inputs.columns else None
    if outputs.clock and not inputs.clock:  # Rows to come go on at the series' own pace.
        step = typical_step(np.diff(outputs.time), outputs.label)
        time = np.append(outputs.time, outputs.time[-1] + step * np.arange(1, len(unknown) + 1))
        inputs = replace(inputs, time=time, clock=outputs.clock)
    return replace(inputs, values=values, columns=columns)


def to_learn(
    recordings: Sequence[Recording], outputs: int, sampling: Sampling, missing: Missing
) -> list[Series]:
    """The first `outputs` columns are outputs, and any others are known inputs."""
    grids = (_with_times(each, sampling) for each in cleaned(recordings, missing))
    return [Series(grid[:, :outputs], grid[:, outputs:], times) for grid, times in grids]


def widest(limits: Array, other: Array) -> Array:
    """Of two sets of ordinary limits, with the first's median."""
    return np.array([np.fmin(limits[0], other[0]), limits[1], np.fmax(limits[2], other[2])])


def _backward(recording: Recording) -> Recording:
    """So that the grid ends on the last row."""
    return replace(recording[::-1], time=-recording.time[::-1])


def last_rows(recording: Recording, sampling: Sampling, rows: int, missing: Missing) -> Array:
    recent = on_grid(cleaned([_backward(recording)], missing)[0], sampling)[1][:rows][::-1]
    if len(recent) < rows or np.isnan(recent).any():
        raise ValueError(f"a history must end in {rows} rows without a gap")
    return recent


class Reader(NamedTuple):
    """Reads histories for a tuned forecaster."""

    sampling: Sampling
    limits: Array  # The training data's ordinary values, so that a flood is not taken for a spike.
    missing: Missing
    tail: Series  # The last rows that it was fitted on.

    def _cleaned(self, recording: Recording, columns: slice) -> Recording:
        limits = widest(self.limits[:, columns], ordinary_limits([recording], self.missing))
        return Cleaner(limits, self.missing).push(recording, last=True)

    def _past(self, recording: Recording) -> Array:
        """A row for every grid point, from the last restart of the clock or very long gap."""
        grid, times = _with_times(_backward(recording), self.sampling, gaps=False)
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

    def read(
        self, history: Recording, inputs: Recording | None, steps: int
    ) -> tuple[Series, Array]:
        """The past, and the inputs to come."""
        width, future = history.values.shape[1], np.empty((steps, 0))
        history = self._cleaned(history, slice(width))
        if inputs is None:
            past = self._past(history)
        elif _follows(
            inputs := self._cleaned(inputs, slice(width, None)), history, steps, self.sampling
        ):
            past, future = self._past(history), self._future(inputs, steps, skip=0)
            past = np.hstack([past, self._fitted_inputs(past)])
        else:
            both = beside(history, inputs, spare=steps)
            past = self._past(both[: len(history)])
            future = self._future(both[len(history) - 1 :].take(slice(width, None)), steps, skip=1)
        return Series(past[:, :width], past[:, width:], np.arange(len(past), dtype=float)), future
