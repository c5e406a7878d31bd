"""The band that a forecaster of file format 2 was calibrated for, having no ensemble.

With w the 90% quantile of the errors, and the data's middle 95% written as m ± s, it is

    m + √(1 - a²) (forecast - m) ± a s,    a = min(w / s, 1)
"""

import numpy as np

from echoshift.esn.readout import Array
from echoshift.forecast.skill import Skill


def _half_widths(skill: Skill, leads: Array) -> Array:
    """Past the last lead that was tried they grow as they did, and at least as √lead."""
    logs, last = np.log(skill.half_widths), skill.leads[-1]
    found = np.column_stack([np.interp(leads, skill.leads, each) for each in logs.T])
    middle = max(int(np.searchsorted(skill.leads, last / 2, "right")) - 1, 0)
    rate = (logs[-1] - logs[middle]) / max(last - skill.leads[middle], 1)
    beyond = np.maximum(leads, last)[:, None]
    growth = np.maximum(rate * (beyond - last), np.log(beyond / last) / 2)
    return np.exp(np.minimum(found + growth, 700))


def earlier_band(skill: Skill, forecast: Array, leads: Array, least_opening: Array) -> Array:
    """Return the low and the high edge."""
    middle, half = skill.spread.mean(axis=0), np.ptp(skill.spread, axis=0) / 2
    half = np.maximum(half, skill.half_widths[0])
    opening = np.maximum(np.minimum(_half_widths(skill, leads), half) / half, least_opening)
    centre = middle + np.sqrt(1 - opening**2) * (forecast - middle)
    return np.array([centre - opening * half, centre + opening * half])
