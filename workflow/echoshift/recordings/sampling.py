"""A recording's own sampling interval, and how it stands to a model's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from echoshift.esn.interpolation import LONGEST_STEP
from echoshift.esn.readout import Array
from echoshift.recordings.recording import Recording

MOST_THINNING = 20_000  # Days mistaken for seconds lie beyond this.
SAME_RATE = 0.01  # Relative difference between steps that count as equal: a clock's drift is less.


def steps_of(recording: Recording) -> Array:
    return np.diff(recording.seconds[~np.isnan(recording.time)])


def typical_step(steps: Array, label: str) -> float:
    """The mean of the ordinary steps, which is right even if the time stamps are rounded."""
    if (steps < 0).sum() > len(steps) / 2:
        raise ValueError(f"{label}: time runs backward: put the earliest row first")
    if (steps == 0).sum() > 0.45 * len(steps):
        raise ValueError(
            f"{label}: most times are repeated: give each run a file of its own, or record time "
            "more finely"
        )
    if not len(steps := steps[steps > 0]):
        return 1.0
    usual = np.quantile(steps, 0.5, method="lower")
    return float(steps[abs(steps - usual) <= usual / 2].mean())


class Sampling(NamedTuple):
    """A model's regular grid. It `counts` rows if its data had no times."""

    interval: float
    counts: bool

    @classmethod
    def of(cls, recordings: Sequence[Recording]) -> Sampling:
        """The typical step; but so long that 95% of a solver's adaptive steps can be bridged."""
        timed = [each for each in recordings if each.clock and not each.clock.counts]
        steps = np.concatenate([steps_of(each) for each in timed or recordings])
        interval = typical_step(steps, recordings[0].label)
        longest = np.quantile(steps, 0.95, method="lower") / 4 if len(steps) > 100 else 0
        return cls(float(max(interval, longest)), not timed)

    def interval_for(self, recording: Recording) -> float | None:
        """One interval of the grid in the recording's time, or None if only its own steps tell."""
        if recording.clock is None:
            return 1.0
        if recording.clock.counts == self.counts:
            return self.interval
        if recording.clock.counts:  # Whole numbers are times after all, unless they go up by one.
            return 1.0 if typical_step(steps_of(recording), recording.label) == 1 else self.interval
        return None


def require_bridgeable(step: float, interval: float, label: str) -> None:
    if not interval / MOST_THINNING <= step <= LONGEST_STEP * interval:
        how = "coarsely" if step > interval else "finely"
        raise ValueError(
            f"{label} is sampled every {step:.6g}, too {how} for the model's interval of "
            f"{interval:.6g}. Is its time in other units? Give them in its name, as in `t (ms)`"
        )
