"""Which column is the time, judged by its contents, its unit and its name."""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import partial

import numpy as np
import pandas as pd

from echoshift.esn.readout import Array
from echoshift.recordings import cells
from echoshift.recordings.columns import Column, folded, locate
from echoshift.recordings.recording import Clock, Sheet, seconds_in

NO_TIME = "none"
HEAD_ROWS = 2000  # The rows by which a column is judged.
_PLAIN_NAMES = {"time", "t", "timestamp", "time_stamp", "datetime", "date_time", "date"}
_TIME_WORDS = re.compile(
    r"time|date|datum|zeit|temps|tiempo|tijd|elapsed|epoch|^t_|^(milli|micro)?sec(ond)?s$|^millis$"
)
_EPOCH = "seconds since 1970-01-01T00:00:00"
Reader = Callable[[pd.DataFrame], Array]


class _Evidence(IntEnum):
    NONE = 0
    EVEN_STEPS = 1  # It rises evenly, as only a clock or a counter does.
    NAME_ALONE = 2  # Time that does not run forward is a fault to report, not to overlook.
    HINTED = 3  # It runs one way, and has dates, a unit of time or a word for time.
    NAMED = 4  # It runs one way, and is the index or is plainly called time.


def _whole_if_possible(column: pd.Series) -> pd.Series:
    """With a missing value among them, pandas reads dates such as 20240131 as floats."""
    return column.convert_dtypes() if column.dtype.kind == "f" else column


def _text(parts: Sequence[int], name: str, frame: pd.DataFrame) -> pd.Series:
    first, *rest = (cells.present(_whole_if_possible(frame[part])) for part in parts)
    return (first + " " + rest[0] if rest else first).dropna().rename(name)


def _dates(parts: Sequence[int], name: str, spelling: str, frame: pd.DataFrame) -> Array:
    if (text := _text(parts, name, frame)).empty:
        return np.full(len(frame), np.nan)
    times = cells.parse_times(text, spelling)
    cells.refuse(text, times.isna(), "is not a time, or is spelt unlike the others")
    return cells.seconds(times.reindex(frame.index))


def _reader(sheet: Sheet, parts: Sequence[int], frame: pd.DataFrame) -> tuple[Clock, Reader]:
    """For one column, or for a date and a time of day. `frame` settles the spelling."""
    column, index = sheet.columns[parts[-1]], parts[-1]
    if (kind := frame[index].dtype).kind in "mM":
        units = _EPOCH + "Z" * bool(getattr(kind, "tz", None)) if kind.kind == "M" else "seconds"
        return Clock(column.name, units), lambda rows: cells.seconds(rows[index])
    first = next(iter(_text(parts, column.name, frame[:HEAD_ROWS])), "")
    if cells.time_formats(first) and " since " not in column.unit:
        spelling = cells.settle_format(_text(parts, column.name, frame))
        zone = "Z" * bool(re.search(r":\d\d.*(Z|UTC|[+-]\d\d)", first))
        units = "seconds" if spelling == "duration" else _EPOCH + zone
        return Clock(column.name, units), partial(_dates, parts, column.name, spelling)
    unit = column.unit or column.name.partition("_")[2].rpartition("_")[2]
    clock = Clock(column.name, unit if seconds_in(unit) else "", sheet.calendar)
    mark = sheet.decimal_marks[index] if sheet.decimal_marks else ""
    return clock, lambda rows: cells.numbers(rows[index].rename(column.name), mark)


def _judge(sheet: Sheet, parts: Sequence[int], head: pd.DataFrame) -> tuple[_Evidence, Array]:
    """The evidence that this is the time, and its steps."""
    column, is_axis = sheet.columns[parts[-1]], parts[-1] == sheet.axis
    plain = folded(column.bare) in _PLAIN_NAMES
    by_name = (
        _Evidence.NAME_ALONE if (plain and len(column.bare) > 1) or is_axis else _Evidence.NONE
    )
    try:
        clock, read = _reader(sheet, parts, head)
        steps = np.diff(pd.Series(read(head)).dropna()) * (seconds_in(clock.units) or 1)
    except ValueError:  # If it is the time all the same, reading it will name the line.
        text = _text(parts, "", head)
        dated = len(text) and cells.time_formats(text.iloc[0])
        return _Evidence.NAMED if plain else _Evidence.HINTED if dated else by_name, np.empty(0)
    moving = np.sign(steps[steps != 0])
    one_way = not len(steps) or (len(moving) and abs(moving.mean()) >= 0.8)
    if one_way and (plain or clock.units or _TIME_WORDS.search(folded(column.bare))):
        return _Evidence.NAMED if plain or is_axis else _Evidence.HINTED, steps
    even = (
        len(steps) > 1
        and (steps > 0).all()
        and np.isclose(steps, np.median(steps), rtol=0.01).mean() >= 0.8
    )
    return max(by_name, _Evidence.EVEN_STEPS if even else _Evidence.NONE), steps


def _candidates(sheet: Sheet, free: Sequence[int], head: pd.DataFrame) -> list[tuple[int, ...]]:
    """Each free column; but a date without hours and a time of day count as one."""
    firsts = {i: text.iloc[0] for i in free if len(text := _text([i], "", head[:20]))}
    hours = [i for i, cell in firsts.items() if cells.TIME_OF_DAY.fullmatch(cell)]
    days = [i for i, cell in firsts.items() if ":" not in cell and cells.time_formats(cell)]
    pair = (days[0], hours[0]) if days and hours else ()
    return [pair] * bool(pair) + [(index,) for index in firsts if index not in pair]


def find_clock(
    sheet: Sheet, taken: Sequence[int] | None, time: str | None, frame: pd.DataFrame
) -> tuple[tuple[int, ...], Clock, Reader] | None:
    """The time's columns, its meaning and a function that reads it; from the first `frame`.

    `taken` columns hold data. If that is None, all do but one that is clearly a time.
    """
    if time == NO_TIME:
        return None
    head = frame[:HEAD_ROWS]
    candidates = _candidates(sheet, [i for i in frame if i not in (taken or ())], head)
    if time is not None:
        (index,) = locate([Column.of(time)], sheet.columns)
        parts = next((each for each in candidates if index in each), (index,))
        return parts, *_reader(sheet, parts, frame)
    judged = {parts: _judge(sheet, parts, head) for parts in candidates}
    least = _Evidence.EVEN_STEPS if taken is not None else _Evidence.HINTED
    judged = {p: each for p, each in judged.items() if each[0] >= least or p[-1] == sheet.axis}
    if not judged:
        return None
    best = max(evidence for evidence, _ in judged.values())
    parts, *rivals = (each for each in judged if judged[each][0] == best)
    steps = judged[parts][1]
    for rival in rivals if best > _Evidence.EVEN_STEPS else ():
        theirs = judged[rival][1]
        if not (len(steps) == len(theirs) > 0 and np.allclose(steps, theirs, rtol=0.01, atol=0)):
            names = " or ".join(repr(sheet.columns[each[-1]].name) for each in (parts, rival))
            raise ValueError(
                f"the time could be {names}: name it with --time, or make it the index"
            )
    if best == _Evidence.EVEN_STEPS:  # A counter says less than a clock beside it.
        parts = max((parts, *rivals), key=lambda each: (judged[each][1] % 1).any())
    clock, read = _reader(sheet, parts, frame)
    counts = best < _Evidence.HINTED and not clock.units and not (judged[parts][1] % 1).any()
    return parts, clock._replace(counts=counts and folded(clock.name) not in _PLAIN_NAMES), read
