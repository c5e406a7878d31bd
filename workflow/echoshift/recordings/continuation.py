"""The times that follow a recording, and values for them in the form of the user's data."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from echoshift.esn.readout import Array
from echoshift.recordings.dates import at_dates, at_times, dates_of, is_dated
from echoshift.recordings.forms import Data, is_many
from echoshift.recordings.recording import Recording, seconds_in
from echoshift.recordings.sampling import SAME_RATE, Sampling

RECENT_ROWS = 24  # They show the spelling, the rounding, and the place of a date in its month.


def _evenly_on(times: Array, interval: float, steps: int) -> Array:
    """Continue numbers. If they are even but for their rounding, so are the next ones."""
    ahead, finest = np.arange(1, steps + 1), 6 - int(np.floor(np.log10(interval)))
    rounded = (
        d
        for d in range(min(finest, 0), finest)
        if np.allclose(times.round(d), times, 0, interval * 1e-7)
    )
    decimals = next(rounded, finest)
    left = times - interval * np.arange(1 - len(times), 1)
    if np.ptp(left) <= 10.0**-decimals < interval * (1 + SAME_RATE):
        return ((left.min() + left.max()) / 2 + interval * ahead).round(decimals)
    return (times[-1] + interval * ahead).round(finest)


def following(recording: Recording, sampling: Sampling, steps: int) -> Recording:
    """Return rows without values at the next times of a model with this `sampling`."""
    if (interval := sampling.interval_for(recording)) is None:
        interval = (sampling := Sampling.of([recording])).interval
    recent = recording[np.flatnonzero(~np.isnan(recording.time))[-RECENT_ROWS:]]
    if sampling.calendar and is_dated(recording.clock):
        return at_dates(
            recent, sampling.calendar.after(recent, interval * np.arange(1.0, steps + 1))
        )
    unit = seconds_in(recording.clock.units if recording.clock else "") or 1
    return at_times(recent, _evenly_on(recent.time, interval / unit, steps))


def _index(frame: pd.DataFrame | pd.Series, rows: Recording) -> pd.Index:
    """Return the times of `rows`, as an index of the kind that the frame's times are."""
    index, clock = frame.index, rows.clock
    if clock and isinstance(frame, pd.DataFrame) and clock.name in frame:
        index = pd.Index(frame[clock.name])
    if isinstance(index, pd.PeriodIndex):
        return pd.period_range(index.max() + 1, periods=len(rows), name=index.name)
    if is_dated(clock) and (index.dtype.kind not in "fiu" or rows.stamps is not None):
        dates = dates_of(rows).rename(
            index.name or (clock and clock.spelling and clock.name) or None
        )
        return dates.astype(index.dtype) if index.dtype.kind == "M" else dates
    if index.dtype.kind == "m" or rows.stamps is not None:
        return pd.to_timedelta(np.rint(1e9 * rows.time).astype(int)).rename(index.name)
    whole = index.dtype.kind in "iu" and not (rows.time % 1).any()
    return pd.Index(rows.time.astype(int) if whole else rows.time, name=index.name)


def continued(data: Data, results: list[tuple[Recording, Array]], names: Sequence[str]) -> Data:
    """What follows `data`, in its form. Takes (next rows, values) from the front."""
    if is_many(data):
        found = [continued(item, results, names) for item in data]
        return np.array(found) if all(isinstance(each, np.ndarray) for each in found) else found
    if isinstance(data, xr.DataArray | xr.Dataset):
        return _like_xarray(data, results, names)
    if np.ndim(data) == 3:
        return np.array([results.pop(0)[1] for _ in data])
    recording, values = results.pop(0)
    if not isinstance(data, pd.Series | pd.DataFrame):
        return values[:, 0] if np.ndim(data) == 1 else values
    index = _index(data, recording)
    if isinstance(data, pd.Series):
        return pd.Series(values[:, 0], index, name=data.name)
    own = data.columns if recording.columns is None else names
    return pd.DataFrame(values, index, list(own))


def _like_xarray(
    data: xr.DataArray | xr.Dataset,
    results: list[tuple[Recording, Array]],
    names: Sequence[str],
) -> xr.DataArray | xr.Dataset:
    along = "time" if "time" in data.dims else next(iter(data.dims))
    own = [results.pop(0) for _ in range(data.sizes.get("member", 1))]
    values = np.array([each[1] for each in own])
    index = _index(data[along].to_series(), own[0][0])
    others = [name for name in data.dims if name not in ("member", along)]
    coordinates = {k: v for k, v in data.coords.items() if along not in v.dims} | {along: index}
    if isinstance(data, xr.Dataset) or not others:
        arrays = {name: (("member", along), values[..., i]) for i, name in enumerate(names)}
        found: Any = xr.Dataset(arrays).assign_coords(coordinates)
        found = found if isinstance(data, xr.Dataset) else found[names[0]].rename(data.name)
    else:
        found = xr.DataArray(values, dims=("member", along, *others), name=data.name)
        if own[0][0].columns:
            coordinates[others[0]] = list(names)
        found = found.assign_coords(coordinates)
    found = (
        found
        if "member" in data.dims
        else found.squeeze("member", drop="member" not in data.coords)
    )
    return found.transpose(*data.dims, missing_dims="ignore")


def with_samples(places: Data, samples: Array) -> Data:
    """Give a result a first axis `sample`. Its values are `places`, which index each sample."""
    if isinstance(places, list):
        return [with_samples(each, samples) for each in places]
    if isinstance(places, xr.Dataset):
        return places.map(with_samples, args=(samples,))
    if isinstance(places, xr.DataArray):
        return xr.DataArray(samples, dims=("sample", "_"), name=places.name).isel(_=places)
    found = samples[:, np.asarray(places)]
    if isinstance(places, np.ndarray):
        return found
    levels = pd.RangeIndex(len(samples), name="sample"), places.index
    index, values = pd.MultiIndex.from_product(levels), found.reshape(-1, *found.shape[2:])
    if isinstance(places, pd.Series):
        return pd.Series(values, index, name=places.name)
    return pd.DataFrame(values, index, places.columns)
