"""Where each row of a recording lies on a model's regular grid.

A row's position is its time in grid intervals. A gap, however long, takes up a few grid points, and
the grid starts again at the row after it.
"""

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.interpolation import COINCIDENT, LONGEST_STEP
from echoshift.esn.readout import Array
from echoshift.recordings.recording import Places, Recording
from echoshift.recordings.sampling import SAME_RATE, Sampling, require_bridgeable, typical_step

HEAD_ROWS = 200  # From the first row off the grid. They tell the rate to within SAME_RATE.
_GAP = int(LONGEST_STEP) + 2  # Grid intervals that a gap takes up.


def _snapped(steps: Array) -> Array:
    whole = np.rint(steps)
    return np.where(abs(steps - whole) <= SAME_RATE * np.minimum(whole, 1), whole, steps)


class Timeline:
    """Takes a recording a block at a time."""

    def __init__(self, sampling: Sampling, first: Recording) -> None:
        self._sampling, self.interval = sampling, sampling.interval_for(first)
        self.step: float | None = None  # The recording's own, once it has left the grid.
        self.end = -float(_GAP)  # The last row's position.
        self.gaps, self.dropouts, self.uneven = Places(), Places(), False
        self._time, self._rounded = np.nan, (np.inf, np.inf)

    def _steps(self, block: Recording) -> tuple[NDArray[np.intp], Array]:
        """The rows that have a time, and the step to each. The first of all is NaN."""
        timed = np.flatnonzero(~np.isnan(block.time))
        return timed, self._sampling.steps(block, self._sampling.times(block)[timed], self._time)

    def rows_on_grid(self, block: Recording) -> int:
        """How many can be placed without knowing the recording's rate."""
        if self.interval is None:
            return 0
        rows, steps = self._steps(block)
        steps = _snapped(steps / self.interval)
        off = (steps > 0) & (steps <= LONGEST_STEP) & (steps % 1 > 0)
        if self.end <= 0 and len(first := np.flatnonzero(~np.isnan(steps))[:1]):
            off[first] = steps[first] != 1  # A gap here is more likely a slower rate.
        return int(rows[off.argmax()]) if off.any() else len(block)

    def learn_rate(self, block: Recording) -> None:
        steps = self._steps(block)[1][:HEAD_ROWS]
        earlier = int(np.clip(self.end, 0, HEAD_ROWS - len(steps)))  # Near the end, they count too.
        steps = np.concatenate([[self.interval or 1] * earlier, steps[~np.isnan(steps)]])
        self.step = typical_step(steps, block.label)
        self.interval = self.interval or self.step
        require_bridgeable(self.step, self.interval, block.label)
        # Even times that were rounded show as just two steps, one last digit apart.
        if len(ordinary := steps[abs(steps - self.step) <= self.step / 2]):
            low, high = ordinary.min(), ordinary.max()
            if high < 1.9 * low and np.minimum(ordinary - low, high - ordinary).max() < 1e-3 * low:
                self._rounded = low * (1 - 1e-3), high * (1 + 1e-3)

    def place(self, block: Recording) -> Array:
        """Each row's position, or NaN if it has no time."""
        positions, (rows, steps) = np.full(len(block), np.nan), self._steps(block)
        if not (len(rows) and self.interval):
            return positions
        own = self.step or self.interval
        steps[(self._rounded[0] < steps) & (steps < self._rounded[1])] = own
        steps /= self.interval
        if self.step is None or self._rounded[0] < np.inf:  # Uneven steps are taken as they are.
            steps = _snapped(steps)
        starts = ~((steps >= 0) & (steps <= LONGEST_STEP))
        run, along = np.cumsum(starts), self.end + np.cumsum(np.where(starts, 0, steps))
        along -= np.concatenate([[0], along[starts]])[run]
        lengths = np.concatenate([[self.end], along[:-1]])[starts]
        along += np.concatenate([[0], np.cumsum(np.ceil(lengths - COINCIDENT) + _GAP)])[run]
        positions[rows] = np.where(abs(along - np.rint(along)) < COINCIDENT, np.rint(along), along)
        self.gaps.add(block, rows[starts & ~np.isnan(steps)])
        self.dropouts.add(block, rows[~starts & (steps > 1.95 * max(1, own / self.interval))])
        self.uneven |= bool((positions[rows] % 1).any())
        self._time, self.end = self._sampling.times(block[rows[-1:]])[0], positions[rows[-1]]
        return positions
