"""A recording: what every file, table and array becomes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.recordings.columns import Column, folded

_SECONDS_IN = {"ns": 1e-9, "us": 1e-6, "μs": 1e-6, "ms": 1e-3, "msec": 1e-3, "s": 1, "sec": 1}
_SECONDS_IN |= {"nanosecond": 1e-9, "microsecond": 1e-6, "millisecond": 1e-3, "second": 1}
_SECONDS_IN |= {"min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600, "d": 86400}
_SECONDS_IN |= {"day": 86400, "week": 604800, "month": 2629746, "year": 31556952}


def seconds_in(unit: str) -> float | None:
    """Of a unit of time, which may be a CF one such as `days since 2000-01-01`."""
    unit = folded(unit).partition("_since_")[0]
    return _SECONDS_IN.get(unit) or _SECONDS_IN.get(unit.removesuffix("s"))


class Sequenced(NamedTuple):
    """Which of a file's independent runs some rows belong to."""

    name: str  # Of the NetCDF dimension, or of the table's column.
    number: int
    label: str | None = None  # The cell in that column.


class Sheet(NamedTuple):
    """A table as it was found, a block of rows at a time. The index numbers the lines or rows."""

    columns: list[Column]
    frames: Iterable[pd.DataFrame]
    decimal_marks: Sequence[str] = ()
    axis: int | None = None  # A column that the format itself holds to be the index.
    calendar: str = ""
    sequence: Sequenced | None = None


class Clock(NamedTuple):
    """What the times mean. `units` and `calendar` follow the CF conventions."""

    name: str
    units: str = ""
    calendar: str = ""
    counts: bool = False  # Whole numbers with no sign of being a time: they show gaps, not a rate.
    origin: float = 0.0  # Seconds from 1970 to time 0. A near origin keeps fine steps exact.
    zone: Any = None  # The time zone of dates that came as such, and not as text.
    spelling: str = ""  # Of times that came as text: a format of strftime, or one of `stamps`.
    titles: tuple[str, ...] = ()  # The columns that hold such text.


@dataclass(frozen=True)
class Recording:
    """Consecutive rows of one sequence. Without a clock, `time` counts the rows."""

    values: Array  # (row, column), with NaN where a value is missing.
    columns: tuple[Column, ...] | None
    time: Array
    clock: Clock | None
    places: NDArray[np.int64]  # Each row's number in its file or table, for messages.
    place: str = "row"
    label: str = "the data"
    sequence: Sequenced | None = None
    stamps: NDArray[np.object_] | None = None  # (row, title): the times as the user spelt them.

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> Recording:
        stamps = None if self.stamps is None else self.stamps[rows]
        values, time, places = self.values[rows], self.time[rows], self.places[rows]
        return replace(self, values=values, time=time, places=places, stamps=stamps)

    @property
    def elapsed(self) -> Array:
        """The times since the clock's origin; in seconds, if their unit is known."""
        return self.time * (seconds_in(self.clock.units if self.clock else "") or 1)

    @property
    def seconds(self) -> Array:
        """The same from a fixed origin, by which two recordings can be compared."""
        return self.elapsed + (self.clock.origin if self.clock else 0)

    @property
    def was_reversed(self) -> bool:
        """Whether the user's newest row came first."""
        return len(self) > 1 and bool(self.places[0] > self.places[-1])

    def take(self, part: slice) -> Recording:
        """Some of the columns."""
        return replace(
            self, values=self.values[:, part], columns=self.columns and self.columns[part]
        )

    def name(self, column: int) -> str:
        return repr(self.columns[column].name) if self.columns else f"column {column}"

    @staticmethod
    def joined(parts: Sequence[Recording]) -> Recording:
        if len(filled := [part for part in parts if len(part)] or parts[:1]) == 1:
            return filled[0]
        values, time, places = map(
            np.concatenate, zip(*((p.values, p.time, p.places) for p in filled), strict=True)
        )
        stamps = [part.stamps for part in filled if part.stamps is not None]
        spelt = np.concatenate(stamps) if stamps else None
        return replace(filled[0], values=values, time=time, places=places, stamps=spelt)


class Places:
    """Rows to name in a message: how many, and the first few ranges of them."""

    MOST_RANGES = 5

    def __init__(self) -> None:
        self.count, self._ranges, self._place = 0, list[list[int]](), "row"

    def add(self, recording: Recording, rows: NDArray[np.bool_ | np.intp]) -> None:
        numbers, self._place = np.sort(recording.places[rows]), recording.place
        if not len(numbers):
            return
        self.count += len(numbers)
        starts = np.flatnonzero(np.diff(numbers, prepend=-2) != 1)[: self.MOST_RANGES + 2]
        for run in np.split(numbers, starts)[1:]:
            if self._ranges and self._ranges[-1][1] + 1 == run[0]:
                self._ranges[-1][1] = run[-1]
            elif len(self._ranges) <= self.MOST_RANGES:
                self._ranges.append([run[0], run[-1]])

    def __str__(self) -> str:
        texts = [f"{a}" if a == b else f"{a} to {b}" for a, b in self._ranges[: self.MOST_RANGES]]
        more = f" and more, {self.count:,} in all" * (len(self._ranges) > self.MOST_RANGES)
        return f"{self._place}{'s' * (self.count > 1)} {', '.join(texts)}{more}"
