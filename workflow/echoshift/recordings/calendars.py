"""Calendars whose rows follow each other though their times are not evenly spaced.

Months differ in length, a local day can have 23 or 25 hours, and many series skip nights or
weekends. A calendar numbers the moments at which it can have a row.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from echoshift.esn.readout import Array
from echoshift.recordings.dates import Dates, dates_of, is_dated, local
from echoshift.recordings.recording import Recording

DAY, MONTH = 86_400, 2_629_746
FULL = 0.9  # The share of a calendar's moments that must have a row. The others may be holidays.
_MONDAY = pd.Timestamp("1970-01-05")
_EVERY_DAY = np.arange(7.0)


def _timed(recording: Recording) -> Recording:
    known = ~np.isnan(recording.time)
    return recording if known.all() else recording[np.flatnonzero(known)]


def _days(dates: pd.DatetimeIndex) -> tuple[Array, Array]:
    """Return the days since a Monday, and the seconds since midnight."""
    return np.divmod(np.asarray((local(dates) - _MONDAY) / pd.Timedelta(seconds=1)).round(3), DAY)


def _days_in_month(date: Any) -> int:
    return int(date.days_in_month if isinstance(date, pd.Timestamp) else date.daysinmonth)


def _months_on(dates: Dates, months: Array) -> Dates:
    """Return dates so many months after the last, at the others' place in the month."""
    if isinstance(dates, pd.DatetimeIndex) and len(dates) > 2:
        with pd.option_context("future.infer_freq_returns_offset", True):
            if rule := dates.inferred_freq:  # Such as the last working day of each month.
                return pd.date_range(dates[-1], None, len(months) + 1, rule)[1:]
    at_end = (dates.day == dates.days_in_month).all()
    by_month, found = {each.month: each for each in dates}, []
    for year, month in (
        divmod(12 * dates[-1].year + dates[-1].month - 1 + int(k), 12) for k in months
    ):
        like = by_month.get(month + 1, dates[-1])
        first = like.replace(year=year, month=month + 1, day=1)
        found.append(first.replace(day=min(31 if at_end else like.day, _days_in_month(first))))
    return pd.DatetimeIndex(found) if isinstance(dates, pd.DatetimeIndex) else xr.CFTimeIndex(found)


class Calendar(NamedTuple):
    """Months; or else the `weekdays` (Monday is 0), each whole or at these `times` of the day."""

    step: float  # Seconds that stand for the way from one moment to the next.
    weekdays: Array = _EVERY_DAY
    times: Array | None = None

    @classmethod
    def of(cls, recordings: Sequence[Recording], step: float) -> Calendar | None:
        """Return the calendar of recordings with this typical `step`, if even time will not do."""
        if not all(is_dated(each.clock) for each in recordings):
            return None
        if not (recordings := [own for each in recordings if len(own := _timed(each)) > 1]):
            return None
        steps = np.concatenate([np.diff(each.elapsed) for each in recordings])
        zoned = any(each.clock and each.clock.zone for each in recordings)
        daily = step > 0.95 * DAY
        if (np.ptp(steps) == 0 and not (daily and zoned)) or (
            not daily and steps.max() < 1.5 * step
        ):
            return None
        dates = list(map(dates_of, recordings))
        if step > 27 * DAY:
            return cls(MONTH)._if_filled(dates)
        if not all(isinstance(each, pd.DatetimeIndex) for each in dates):
            return None
        days, seconds = map(np.concatenate, zip(*map(_days, dates), strict=True))
        # A day of the week counts as left out once two weeks have passed without it.
        weekdays = np.unique(days % 7) if np.ptp(days) >= 14 and step < 4 * DAY else _EVERY_DAY
        if daily:
            return cls(DAY, weekdays)._if_filled(dates) if np.ptp(seconds) < DAY / 4 else None
        times = np.unique(seconds)
        pauses = len(weekdays) < 7 or len(times) < round(DAY / step)
        return cls(step, weekdays, times)._if_filled(dates) if pauses and np.ptp(days) > 2 else None

    def _if_filled(self, dates: Sequence[Dates]) -> Calendar | None:
        steps = np.concatenate([np.diff(self._numbers(each)) for each in dates])
        usual = np.median(steps)
        regular = usual == 1 or (usual > 0 and self.times is None and len(self.weekdays) == 7)
        return self if regular and (steps == usual).mean() >= FULL and steps.all() else None

    @property
    def longest_stretch(self) -> float:
        """The most rows between two pauses. Without pauses, or with brief ones, it is 0."""
        if self.times is None:
            return 0
        whole_days = len(self.times) >= round(DAY / self.step)
        return len(self.times) * (len(self.weekdays) if whole_days else 1)

    def _numbers(self, dates: Dates) -> Array:
        """Return each date's number, or NaN if it is none of the calendar's moments."""
        if self.step == MONTH:
            return np.asarray(12 * dates.year + dates.month, np.float64)
        days, seconds = _days(dates)
        numbers = days // 7 * len(self.weekdays) + np.searchsorted(self.weekdays, days % 7)
        known = np.isin(days % 7, self.weekdays)
        if self.times is not None:
            numbers = numbers * len(self.times) + np.searchsorted(self.times, seconds)
            known &= np.isin(seconds, self.times)
        return np.where(known, numbers, np.nan)

    def seconds(self, recording: Recording) -> Array:
        """Return times that count only the calendar's moments, one `step` for each."""
        found, known = np.full(len(recording), np.nan), ~np.isnan(recording.time)
        if not known.any():
            return found
        dates = dates_of(timed := _timed(recording))
        if np.isnan(numbers := self._numbers(dates)).any():
            row = int(np.isnan(numbers).argmax())
            raise ValueError(
                f"{recording.label}: {recording.place} {timed.places[row]} is dated "
                f"{dates[row]:%a %Y-%m-%d %H:%M}, but the model's data never had a row at that "
                "time of the week"
            )
        found[known] = numbers * self.step
        return found

    def after(self, recent: Recording, ahead: Array) -> Dates:
        """Return the local dates that lie `ahead` of the last row, in this calendar's seconds."""
        dates, ahead = local(dates_of(recent)), np.rint(ahead / self.step)
        if self.step == MONTH:
            return _months_on(dates, ahead)
        numbers, seconds = (self._numbers(dates[-1:]) + ahead).astype(int), _days(dates[-1:])[1]
        if self.times is not None:
            numbers, slots = np.divmod(numbers, len(self.times))
            seconds = self.times[slots]
        weeks, days = np.divmod(numbers, len(self.weekdays))
        seconds = (7 * weeks + self.weekdays[days]) * DAY + seconds
        return _MONDAY + pd.to_timedelta(np.rint(1000 * seconds).astype(int), unit="ms")
