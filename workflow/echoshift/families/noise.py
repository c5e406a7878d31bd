"""Whether a series has enough noise for the families that are made for it."""

from collections.abc import Mapping

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.segments import spectrum
from echoshift.learning.family import Candidate
from echoshift.tasks.task import Task

NEGLIGIBLE_NOISE = 1e-5  # Of the variance, which is 0.3% of the deviation.


def noise_floor(task: Task, earlier: Mapping[str, Candidate]) -> Array | None:
    """Return each output's variance of white noise, or None if that is negligible.

    It is the level of the weakest quarter of the spectrum. Sharp peaks raise that too, but no noise
    exceeds the error of an `earlier` family's shortest forecasts.
    """
    longest = max((each.outputs for each in task.segments), key=len)
    power = spectrum(longest, min(64, len(longest)))
    power = power[1 : max(len(power) - 1, 2)]  # The first and last frequencies are biased.
    error = min(np.nanmedian(each.errors[:, 0]) for each in earlier.values())
    floor = np.minimum(np.quantile(power, 0.125, axis=0), longest.shape[1] * error)
    return floor.clip(min=NEGLIGIBLE_NOISE / 10) if floor.mean() > NEGLIGIBLE_NOISE else None
