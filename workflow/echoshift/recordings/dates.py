"""A recording's times as dates, and dates as a recording's times."""

import re
from dataclasses import replace
from typing import Any

import cftime
import numpy as np
import pandas as pd
import xarray as xr
from xarray.coding.times import decode_cf_datetime

from echoshift.esn.readout import Array
from echoshift.recordings import stamps
from echoshift.recordings.recording import Clock, Recording, seconds_in

Dates = Any
"""A DatetimeIndex, or a CFTimeIndex for another calendar or a far century."""

EPOCH = "seconds since 1970-01-01T00:00:00"
FINE_STEP = pd.Timedelta(milliseconds=10)  # Seconds since 1970 resolve only a quarter microsecond.


def clock_of(name: str, times: pd.Series) -> Clock:
    """Return the clock for dates or durations, which holds for any later ones too."""
    if times.dtype.kind == "m":
        return Clock(name, "seconds")
    known, zone = times.dropna(), times.dt.tz
    origin = pd.Timestamp(0)
    if abs(known.diff()).median() < FINE_STEP:
        origin = known.iloc[0].tz_convert(None) if zone else known.iloc[0]
        origin = origin.floor("s")
    units = f"seconds since {origin.isoformat()}{'Z' * bool(zone)}"
    return Clock(name, units, origin=origin.timestamp(), zone=zone)


def times_of(times: pd.Series, clock: Clock) -> Array:
    """Return dates or durations on a clock from `clock_of`, with NaN where one is missing."""
    if times.dtype.kind == "M":
        origin = pd.Timestamp(int(clock.origin), unit="s", tz="UTC" if times.dt.tz else None)
        times = times - origin
    return np.asarray(times / pd.Timedelta(seconds=1), np.float64)


def _since(clock: Clock | None) -> str | None:
    """Return the date from which a clock counts. A month or a year has no fixed length."""
    found = re.fullmatch(r"(?i)\s*(?!month|year)\w+ since (.*)", clock.units if clock else "")
    return found[1] if found else None


def is_dated(clock: Clock | None) -> bool:
    return _since(clock) is not None


def _offsets(recording: Recording) -> pd.TimedeltaIndex | None:
    """Return each row's offset from UTC, if the times are text that gives one."""
    clock, text = recording.clock, recording.stamps
    if text is None or not (clock and clock.units.endswith("Z")):
        return None
    return stamps.offsets(pd.Series(text[:, -1], dtype="string"))


def dates_of(recording: Recording) -> Dates:
    """Return the dates, in their zone if it is known and otherwise as the local clock shows them.

    Every row must have a time.
    """
    clock = recording.clock
    assert clock
    units, calendar = f"seconds since {_since(clock)}", clock.calendar or None
    seconds = recording.elapsed if clock.origin else recording.elapsed.round(6)
    first = decode_cf_datetime(np.array([0.0, *seconds[[0, -1]]]), units, calendar, time_unit="us")
    if first.dtype.kind != "M":
        return xr.CFTimeIndex(cftime.num2date(seconds, units, calendar or "standard"))
    unit = "ns" if clock.origin else "us"
    ticks = np.rint(seconds * (1e9 if clock.origin else 1e6)).astype(f"timedelta64[{unit}]")
    dates = pd.DatetimeIndex(first[0] + ticks)
    if (offsets := _offsets(recording)) is not None:
        return dates + offsets
    return dates.tz_localize("UTC").tz_convert(clock.zone) if clock.zone else dates


def local(dates: Dates) -> Dates:
    """Return what the wall clock shows."""
    return dates.tz_localize(None) if isinstance(dates, pd.DatetimeIndex) else dates


def at_dates(recording: Recording, dates: Dates) -> Recording:
    """Return rows at later local dates. Text keeps the last row's offset from UTC."""
    clock = recording.clock
    assert clock
    last = dates_of(recording[-1:])[0]
    if clock.zone:
        first_time = np.ones(len(dates), bool)
        dates = dates.tz_localize(clock.zone, ambiguous=first_time, nonexistent="shift_forward")
    ahead = np.array([(each - last).total_seconds() for each in dates])
    return at_times(recording, recording.time[-1] + ahead / (seconds_in(clock.units) or 1))


def at_times(recording: Recording, times: Array) -> Recording:
    """Return rows without values at later times, spelt as the recording's last ones are."""
    rows = np.arange(len(times))
    found = replace(recording, values=np.empty((len(rows), 0)), time=times, places=rows)
    if recording.stamps is None or not (clock := recording.clock):
        return found
    found = replace(found, stamps=recording.stamps[[-1] * len(rows)])
    # The longest cell shows the fraction that others may omit, and the last one the offset.
    zone = re.search(stamps.OFFSET, last := " ".join(recording.stamps[-1]))
    example = max(map(" ".join, recording.stamps[::-1]), key=len)
    if zone and (own := re.search(stamps.OFFSET, example)):
        example = example[: own.start(1)] + last[zone.start(1) :]
    if clock.spelling == stamps.DURATION:
        text = stamps.spelt_durations(pd.to_timedelta(times, unit="s"), example)
    else:
        text = stamps.spelt_dates(dates_of(found), clock.spelling, example)
    first_words = recording.stamps[-1, 0].count(" ") + 1
    words = (each.split(" ") for each in text)
    if len(clock.titles) == 2:
        parts = [[" ".join(own[:first_words]), " ".join(own[first_words:])] for own in words]
    else:
        parts = list(words) if len(clock.titles) > 2 else [[each] for each in text]
    return replace(found, stamps=np.array(parts, object))
