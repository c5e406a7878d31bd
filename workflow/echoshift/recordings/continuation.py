"""The times that follow a recording, and values for them in the form of the user's data."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from echoshift.esn.readout import Array
from echoshift.recordings import cells
from echoshift.recordings.forms import Data, is_many
from echoshift.recordings.recording import Recording, seconds_in
from echoshift.recordings.writing import decoded

CALENDAR_ROWS = 12  # By which months, quarters and days across a change of clocks are recognised.
DAY = 86_000  # Seconds, a little short.


def as_dates(recording: Recording) -> pd.DatetimeIndex | None:
    """Its times, if they are dates of the ordinary calendar. Any time zone is UTC."""
    if (dates := decoded(recording.time, recording.clock)) is None or dates.dtype.kind != "M":
        return None
    return pd.DatetimeIndex(dates).round("us")


def _frequency(dates: pd.DatetimeIndex) -> Any:
    with pd.option_context("future.infer_freq_returns_offset", True):
        return dates.inferred_freq


def following(recording: Recording, interval: float, steps: int, zone: Any = None) -> Recording:
    """Rows without values at the next times. `interval` is in seconds, if the unit is known."""
    ahead, dates = interval * np.arange(1, steps + 1), as_dates(recording[-CALENDAR_ROWS:])
    if dates is not None and zone:
        dates = dates.tz_localize("UTC").tz_convert(zone)
    if (
        dates is not None
        and len(dates) > 2
        and interval >= DAY
        and not dates.hasnans
        and (rule := _frequency(dates))
    ):
        by_calendar = cells.seconds(pd.Series(pd.date_range(dates[-1], None, steps + 1, rule)))
        if np.allclose(np.diff(by_calendar), interval, rtol=0.1):
            ahead = by_calendar[1:] - by_calendar[0]
    unit = seconds_in(recording.clock.units if recording.clock else "") or 1
    times = recording.time[~np.isnan(recording.time)][-1] + ahead / unit
    # Round-off in a mean interval would turn 10.1 into 10.099999999999998.
    times = times.round(6 - int(np.floor(np.log10(interval / unit))))
    return replace(recording, values=np.empty((steps, 0)), time=times, places=np.arange(steps))


def _index(
    frame: pd.DataFrame | pd.Series, recording: Recording, interval: float, steps: int
) -> pd.Index:
    index, clock = frame.index, recording.clock
    if clock and isinstance(frame, pd.DataFrame) and clock.name in frame:
        index = pd.Index(frame[clock.name])
    rows = following(recording, interval, steps, zone := getattr(index, "tz", None))
    if isinstance(index, pd.PeriodIndex):
        return pd.period_range(index[-1] + 1, periods=steps, name=index.name)
    if isinstance(index, xr.CFTimeIndex):
        return xr.CFTimeIndex([index[-1] + timedelta(0, interval * (k + 1)) for k in range(steps)])
    if index.dtype.kind == "m":
        return pd.to_timedelta(rows.time, unit="s").round("us").rename(index.name)
    if clock and clock.units.startswith("seconds since 1970"):
        dates = pd.to_datetime(rows.time, unit="s", utc=True).round("us").tz_convert(zone)
        return dates.rename(index.name)
    whole = index.dtype.kind in "iu" and not (rows.time % 1).any()
    return pd.Index(rows.time.astype(int) if whole else rows.time, name=index.name)


def continued(
    data: Data, results: list[tuple[Recording, float, Array]], names: Sequence[str]
) -> Data:
    """What follows `data`, in its form. Takes (recording, interval, values) from the front."""
    if is_many(data):
        found = [continued(item, results, names) for item in data]
        return np.array(found) if all(isinstance(each, np.ndarray) for each in found) else found
    if isinstance(data, xr.DataArray | xr.Dataset):
        return _like_xarray(data, results, names)
    if np.ndim(data) == 3:
        return np.array([results.pop(0)[2] for _ in data])
    recording, interval, values = results.pop(0)
    if not isinstance(data, pd.Series | pd.DataFrame):
        return values[:, 0] if np.ndim(data) == 1 else values
    index = _index(data, recording, interval, len(values))
    if isinstance(data, pd.Series):
        return pd.Series(values[:, 0], index, name=data.name)
    own = data.columns if recording.columns is None else names
    return pd.DataFrame(values, index, list(own))


def _like_xarray(
    data: xr.DataArray | xr.Dataset,
    results: list[tuple[Recording, float, Array]],
    names: Sequence[str],
) -> xr.DataArray | xr.Dataset:
    along = "time" if "time" in data.dims else next(iter(data.dims))
    own = [results.pop(0) for _ in range(data.sizes.get("member", 1))]
    values = np.array([each[2] for each in own])
    index = _index(data[along].to_series(), *own[0][:2], values.shape[1])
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
