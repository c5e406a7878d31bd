"""Whether a series has enough noise for the families that are made for it."""

from collections.abc import Mapping

import numpy as np

from echoshift.esn.readout import Array
from echoshift.learning.family import Candidate
from echoshift.tasks.task import Task

NEGLIGIBLE_NOISE = 1e-5  # Of the variance, which is 0.3% of the deviation.


def noise_floor(task: Task, earlier: Mapping[str, Candidate]) -> Array | None:
    """Return each output's variance of white noise, or None if that is negligible.

    It is the level of the weakest quarter of the spectrum. Sharp peaks raise that too, but no noise
    exceeds the error of an `earlier` family's shortest forecasts.
    """
    from scipy.signal import welch  # Its import is slow, and a sensor does without it.

    longest = max((each.outputs for each in task.segments), key=len)
    power = welch(longest, nperseg=min(64, len(longest)), axis=0)[1] / 2
    power = power[1 : max(len(power) - 1, 2)]  # The first and last frequencies count only half.
    error = min(np.nanmedian(each.errors[:, 0]) for each in earlier.values())
    floor = np.minimum(np.quantile(power, 0.125, axis=0), longest.shape[1] * error)
    return floor.clip(min=NEGLIGIBLE_NOISE / 10) if floor.mean() > NEGLIGIBLE_NOISE else None
