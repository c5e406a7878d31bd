"""Which column is the time, judged by its contents, its unit and its name."""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import partial, reduce

import cftime
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.messages import notes
from echoshift.recordings import cells, stamps
from echoshift.recordings.columns import Column, folded, locate
from echoshift.recordings.dates import EPOCH, clock_of, is_dated, times_of
from echoshift.recordings.recording import Clock, Sheet, seconds_in

NO_TIME = "none"
HEAD_ROWS = 2000  # The rows by which a column is judged.
_PLAIN_NAMES = {"time", "t", "timestamp", "time_stamp", "datetime", "date_time", "date"}
_TIME_WORDS = re.compile(
    r"time|date|datum|zeit|temps|tiempo|tijd|elapsed|epoch|^t_|^(milli|micro)?sec(ond)?s$|^millis$|^year$"
)
_COUNTER_WORDS = re.compile(r"step|iter")
_FIELD_NAMES = (
    ("year", "yr", "yy", "yyyy"),
    ("month", "mon", "mo", "mm"),
    ("day", "dy", "dd"),
    ("hour", "hr", "hh"),
    ("minute", "min", "mn", "mm"),
    ("second", "sec", "ss"),
)
Times = tuple[Array, NDArray[np.object_] | None]
"""The times of some rows, and their cells if those are text."""
Reader = Callable[[pd.DataFrame], Times]


class _Evidence(IntEnum):
    NONE = 0
    EVEN_STEPS = 1  # It rises evenly, as only a clock or a counter does.
    NAME_ALONE = 2  # Time that does not run forward is a fault to report, not to overlook.
    HINTED = 3  # It runs one way, and has a unit of time or a word for time.
    DATED = 4  # It runs one way, and holds dates or durations.
    NAMED = 5  # It runs one way, and is the index or is plainly called time.


def _whole_if_possible(column: pd.Series) -> pd.Series:
    """With a missing value among them, pandas reads dates such as 20240131 as floats."""
    return column.convert_dtypes() if column.dtype.kind == "f" else column


def _cells(parts: Sequence[int], frame: pd.DataFrame) -> list[pd.Series]:
    return [cells.present(_whole_if_possible(frame[part])) for part in parts]


def _text(parts: Sequence[pd.Series], name: str) -> pd.Series:
    return reduce(lambda left, right: left + " " + right, parts).dropna().rename(name)


def _spelt_times(parts: Sequence[int], clock: Clock, frame: pd.DataFrame) -> Times:
    columns = _cells(parts, frame)
    spelt = np.column_stack([c.reindex(frame.index).fillna("").to_numpy(object) for c in columns])
    if (text := _text(columns, clock.name)).empty:
        return np.full(len(frame), np.nan), spelt
    if spelt.shape == (len(text), 1):  # pandas parses Python's strings, which are at hand already.
        text = pd.Series(spelt[:, 0], text.index, object, text.name)
    times = stamps.parsed(text, clock.spelling)
    cells.refuse(text, times.isna(), "is not a time, or is spelt unlike the others")
    return times_of(times.reindex(frame.index), clock), spelt


def _plain(column: pd.Series) -> pd.Series:
    """Return Arrow's dates and durations as NumPy's, and any other column as it is."""
    if not isinstance(column.dtype, pd.ArrowDtype) or column.dtype.kind not in "mM":
        return column
    kind = pd.DatetimeIndex if column.dtype.kind == "M" else pd.TimedeltaIndex
    return pd.Series(kind(column), column.index)


def _reader(
    sheet: Sheet, parts: Sequence[int], frame: pd.DataFrame, spelling: str = ""
) -> tuple[Clock, Reader]:
    """For one column, or for several that make a date. `frame` settles any `spelling` not given."""
    column, index = sheet.columns[parts[-1]], parts[-1]
    if frame[index].dtype.kind in "mM":
        typed = clock_of(column.name, _plain(frame[index]))
        return typed, lambda rows: (times_of(_plain(rows[index]), typed), None)
    if isinstance(first := frame[index].iloc[0], cftime.datetime):
        return Clock(column.name, EPOCH, first.calendar), lambda rows: (
            cftime.date2num(rows[index].to_numpy(), EPOCH).astype(float),
            None,
        )
    head = _text(_cells(parts, frame[:HEAD_ROWS]), column.name)
    if len(parts) > 1 and len(head) and re.fullmatch(r"[\d ]+", head.iloc[0]):
        spelling = " ".join(stamps.FIELDS[: len(parts)])
        spelling = spelling if head.iloc[0].index(" ") > 2 else spelling.replace("%Y", "%y")
    if not spelling and len(head) and not is_dated(Clock("", column.unit)):
        both = len(stamps.spellings(head.iloc[0])) > 1
        spelling = stamps.settled(_text(_cells(parts, frame), column.name) if both else head)
    if spelling and len(head):
        clock = clock_of(column.name, stamps.parsed(head, spelling))
        units = clock.units if re.search(stamps.OFFSET, head.iloc[0]) else clock.units.rstrip("Z")
        titles = tuple(sheet.columns[part].name for part in parts)
        name = column.name if len(parts) < 3 and " " not in head.iloc[0][:5] else "time"
        clock = clock._replace(name=name, units=units, zone=None, spelling=spelling, titles=titles)
        return clock, partial(_spelt_times, parts, clock)
    unit = column.unit or column.name.partition("_")[2].rpartition("_")[2]
    clock = Clock(column.name, unit if seconds_in(unit) else "", sheet.calendar)
    mark = sheet.decimal_marks[index] if sheet.decimal_marks else ""
    return clock, lambda rows: (cells.numbers(rows[index].rename(column.name), mark), None)


def _is_plain(column: Column) -> bool:
    """A capital T is more often a temperature."""
    return folded(column.bare) in _PLAIN_NAMES and column.bare != "T"


def _judge(
    sheet: Sheet, parts: Sequence[int], head: pd.DataFrame, spelling: str
) -> tuple[_Evidence, Array]:
    """The evidence that this is the time, and its steps."""
    column, is_axis = sheet.columns[parts[-1]], parts[-1] == sheet.axis
    plain = _is_plain(column)
    by_name = (
        _Evidence.NAME_ALONE if (plain and len(column.bare) > 1) or is_axis else _Evidence.NONE
    )
    try:
        clock, read = _reader(sheet, parts, head, spelling)
        steps = np.diff(pd.Series(read(head)[0]).dropna()) * (seconds_in(clock.units) or 1)
    except ValueError:  # If it is the time all the same, reading it will name the line.
        text = _text(_cells(parts, head), "")
        dated = bool(len(text) and stamps.spellings(text.iloc[0]))
        return _Evidence.NAMED if plain else _Evidence.DATED if dated else by_name, np.empty(0)
    moving = np.sign(steps[steps != 0])
    one_way = not len(steps) or (len(moving) and abs(moving.mean()) >= 0.8)
    dated = is_dated(clock) or bool(clock.spelling) or head[parts[-1]].dtype.kind == "m"
    if one_way and (plain or clock.units or _TIME_WORDS.search(folded(column.bare))):
        hinted = _Evidence.DATED if dated else _Evidence.HINTED
        return _Evidence.NAMED if plain or is_axis else hinted, steps
    even = (
        len(steps) > 1
        and (steps > 0).all()
        and np.isclose(steps, np.median(steps), rtol=0.01).mean() >= 0.8
    )
    return max(by_name, _Evidence.EVEN_STEPS if even else _Evidence.NONE), steps


def _date_fields(sheet: Sheet, free: Sequence[int]) -> tuple[int, ...]:
    """Return the columns of the year, the month and so on, if at least those two are there."""
    found: list[int] = []
    for names in _FIELD_NAMES:
        own = [i for i in free if i not in found and folded(sheet.columns[i].bare) in names]
        if not own:
            break
        found.append(own[0])
    return tuple(found) if len(found) > 1 else ()


def _candidates(sheet: Sheet, free: Sequence[int], head: pd.DataFrame) -> list[tuple[int, ...]]:
    """Each free column; but a date's fields, or a date and a time of day, count as one."""
    firsts = {i: text.iloc[0] for i in free if len(text := _cells([i], head[:20])[0])}
    hours = [i for i, cell in firsts.items() if stamps.TIME_OF_DAY.fullmatch(cell)]
    days = [i for i, cell in firsts.items() if ":" not in cell and stamps.spellings(cell)]
    joint: tuple[int, ...] = (days[0], hours[0]) if days and hours else ()
    if not days:
        joint = _date_fields(sheet, [i for i, cell in firsts.items() if cell.isdigit()])
    return [joint] * bool(joint) + [(index,) for index in firsts if index not in joint]


def _likeliest(
    sheet: Sheet, judged: dict[tuple[int, ...], tuple[_Evidence, Array]]
) -> tuple[int, ...]:
    """Return the columns with the most evidence. A counter says less than a clock beside it."""
    best = max(evidence for evidence, _ in judged.values())
    rivals = [parts for parts, (evidence, _) in judged.items() if evidence == best]
    if best == _Evidence.EVEN_STEPS:
        return max(rivals, key=lambda each: (judged[each][1] % 1).any())
    counters = [p for p in rivals if _COUNTER_WORDS.search(folded(sheet.columns[p[-1]].bare))]
    parts, *rivals = [each for each in rivals if each not in counters] or counters
    for rival in rivals:
        steps, theirs = judged[parts][1], judged[rival][1]
        if not (len(steps) == len(theirs) > 0 and np.allclose(steps, theirs, rtol=0.01, atol=0)):
            names = " or ".join(repr(sheet.columns[each[-1]].name) for each in (parts, rival))
            raise ValueError(f"the time could be {names}: name it with --time, or time= in Python")
    return parts


def find_clock(
    sheet: Sheet, taken: Sequence[int] | None, time: str | None, frame: pd.DataFrame, spelling: str
) -> tuple[tuple[int, ...], Clock, Reader] | None:
    """Return the time's columns, its meaning and a function that reads it; from the first `frame`.

    `taken` columns hold data. If that is None, all do but one that holds dates or is called time.
    """
    if time == NO_TIME:
        return None
    head = frame[:HEAD_ROWS]
    candidates = _candidates(sheet, [i for i in frame if i not in (taken or ())], head)
    if time is not None:
        (index,) = locate([Column.of(time)], sheet.columns)
        parts = next((each for each in candidates if index in each), (index,))
        return parts, *_reader(sheet, parts, frame, spelling)
    judged = {parts: _judge(sheet, parts, head, spelling) for parts in candidates}
    least = _Evidence.EVEN_STEPS if taken is not None else _Evidence.DATED
    kept = {p: each for p, each in judged.items() if each[0] >= least or p[-1] == sheet.axis}
    for parts in judged if not kept else ():
        if judged[parts][0] == _Evidence.HINTED:
            name = sheet.columns[parts[-1]].name
            notes.warning("%r is used as data. If it is the time, give time=%r.", name, name)
    if not kept:
        return None
    evidence, steps = judged[parts := _likeliest(sheet, kept)]
    clock, read = _reader(sheet, parts, frame, spelling)
    counts = evidence < _Evidence.HINTED and not clock.units and not (steps % 1).any()
    return parts, clock._replace(counts=counts and not _is_plain(Column(clock.name))), read
