"""A recording's own sampling interval, and how it stands to a model's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from echoshift.esn.interpolation import LONGEST_STEP
from echoshift.esn.readout import Array
from echoshift.recordings.calendars import Calendar
from echoshift.recordings.dates import is_dated
from echoshift.recordings.recording import Recording

MOST_THINNING = 20_000  # Days mistaken for seconds lie beyond this.
FEW_REPEATS, HOUR = 3, 3600
SAME_RATE = 0.01  # Relative difference between steps that count as equal: a clock's drift is less.


def steps_of(recording: Recording) -> Array:
    return np.diff(recording.elapsed[~np.isnan(recording.time)])


def require_one_run(recording: Recording, anywhere: bool = False) -> None:
    """Refuse times that recur with other values: in the next row, or with `anywhere` in any row.

    A few are let pass, since a logger may stamp two rows alike, and clocks go back once a year.
    """
    if not recording.clock or (steps_of(recording) > 0).all():
        return
    times, values = recording.time, np.nan_to_num(recording.values)
    if anywhere:
        times, values = times[order := np.argsort(times, kind="stable")], values[order]
    repeated = (np.diff(times) == 0) & np.diff(values, axis=0).any(axis=1)
    allowed = max(FEW_REPEATS, len(recording) // 100)
    if anywhere and is_dated(recording.clock):
        allowed += (
            HOUR // np.median(steps_of(recording).clip(min=0)).clip(min=1) * _went_back(recording)
        )
    if repeated.sum() > allowed:
        raise ValueError(
            f"{recording.label}: {repeated.sum():,} times are repeated with other values. If it "
            "holds several runs, name the column that tells them apart with --runs (runs= in "
            "Python). Otherwise record time more finely"
        )


def _went_back(recording: Recording) -> int:
    steps = steps_of(recording)
    return int(np.isclose(steps + HOUR, np.median(steps), rtol=SAME_RATE).sum())


def typical_step(steps: Array, label: str) -> float:
    """The mean of the ordinary steps, which is right even if the time stamps are rounded."""
    if (steps < 0).sum() > len(steps) / 2:
        raise ValueError(f"{label}: time runs backward: put the earliest row first")
    if not len(steps := steps[steps > 0]):
        return 1.0
    usual = np.quantile(steps, 0.5, method="lower")
    return float(steps[abs(steps - usual) <= usual / 2].mean())


class Sampling(NamedTuple):
    """A model's regular grid. It `counts` rows if its data had no times."""

    interval: float
    counts: bool
    calendar: Calendar | None = None  # If there is one, the interval is in its seconds.

    @classmethod
    def of(cls, recordings: Sequence[Recording], longest_stretch: float = np.inf) -> Sampling:
        """Take the typical step, or one so long that 95% of a solver's adaptive steps are bridged.

        A regular pause is a part of the calendar if the rows between two are no more than
        `longest_stretch`. Otherwise it is a break.
        """
        timed = [each for each in recordings if each.clock and not each.clock.counts]
        steps = np.concatenate([steps_of(each) for each in timed or recordings])
        interval = typical_step(steps, recordings[0].label)
        calendar = Calendar.of(timed, interval)
        if calendar and calendar.longest_stretch <= longest_stretch:
            steps = np.concatenate([np.diff(calendar.seconds(each)) for each in timed])
            return cls(float(np.nanmedian(steps)), False, calendar)
        even = np.isclose(steps, interval, rtol=10 * SAME_RATE, atol=0).sum() > len(steps) / 2
        if len(steps) > 100 and not even:
            interval = max(interval, float(np.quantile(steps, 0.95, method="lower")) / 4)
        return cls(interval, not timed)

    def times(self, recording: Recording) -> Array:
        """Return the recording's times, in the calendar's seconds if it has dates."""
        if self.calendar and is_dated(recording.clock):
            return self.calendar.seconds(recording)
        return recording.elapsed

    def moment(self, recording: Recording) -> float:
        """Return the first row's time, from an origin that all recordings share."""
        first = recording[:1]
        return float((self.times(first) if self.calendar else first.seconds)[0])

    def steps(self, recording: Recording, times: Array, before: float = np.nan) -> Array:
        """Return the step to each of its `times`. Where the clocks went back, that is undone."""
        steps = np.diff(times, prepend=before)
        if self.calendar or not is_dated(recording.clock) or not (steps <= 0).any():
            return steps
        usual = np.nanmedian(steps) if len(steps) > 2 else self.interval
        went_back = (steps <= 0) & np.isclose(steps + HOUR, usual, rtol=SAME_RATE)
        return steps + HOUR * went_back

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
