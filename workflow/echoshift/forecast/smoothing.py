"""A recording without its measurement noise."""

import warnings

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import whittaker_henderson
from scipy.stats import median_abs_deviation

from echoshift.esn.readout import Array
from echoshift.esn.segments import runs
from echoshift.forecast.tuned import Tuned
from echoshift.models.coordinates import Series
from echoshift.models.flow import Flow

ORDER = 4  # Of the differences that the fallback penalises. Lower ones flatten an oscillation.


def _graduated(values: Array, noise: float) -> Array:
    """Apply Whittaker's smoother to one column, and then a local Wiener gain to its residuals.

    `noise` bounds the noise's standard deviation. Where the residuals are larger, as at a sharp
    peak, most of them are put back.
    """
    known = np.isfinite(values)
    if known.sum() <= 2 * ORDER or not (scale := np.nanstd(values)):
        return values
    middle = np.nanmean(values)
    scaled = np.where(known, (values - middle) / scale, 0)
    # On pure noise the penalty grows without limit. SciPy then warns, and rightly fits a cubic.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        curve = middle + scale * whittaker_henderson(scaled, order=ORDER, weights=1.0 * known).x
    rough = np.nan_to_num(values - curve)
    local = uniform_filter1d(rough**2, 2 * ORDER + 1)
    return curve + rough * (1 - noise**2 / np.maximum(local, noise**2 + 1e-300))


def _most_noise(tuned: Tuned) -> Array:
    """Return the deviation of the usual error one step ahead, which no noise exceeds."""
    if tuned.shocks and len(tuned.shocks.residuals):
        return median_abs_deviation(tuned.shocks.residuals, scale="normal")
    variances = tuned.skill.rmse[0, 0] ** 2
    variances = variances if tuned.basis is None else variances @ tuned.basis**2
    return np.sqrt(variances) / tuned.scaling.scale


def smoothed(tuned: Tuned, series: Series) -> Array:
    """Use a flow's Kalman smoother, or for other models Whittaker's, with a penalty by REML."""
    (series, offsets), coordinates, model = tuned.warp.on(series), tuned.coordinates, tuned.model
    inputs, outputs, _ = coordinates.encode(series)
    found = outputs.copy()
    # A jump in time, or a gap in the inputs, begins an independent stretch.
    for part in np.split(np.arange(len(found)), 1 + np.flatnonzero(np.diff(series.times) > 1.5)):
        for run in runs(np.column_stack([part, inputs[part]])):
            rows = part[run]
            if isinstance(model, Flow) and len(rows) > model.lead:
                found[rows] = model.smooth(inputs[rows], outputs[rows])
            else:
                found[rows] = np.transpose([*map(_graduated, outputs[rows].T, _most_noise(tuned))])
    trend = coordinates.baseline(series, series.times)
    return tuned.warp.undo(coordinates.decode(found) + trend, offsets)
