"""Cells of a text table as numbers and times, however people spell them."""

import re
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

Array = NDArray[np.float64]
MISSING = ["", "na", "n/a", "nan", "-nan", "null", "none", "#n/a", "-", "--", "?", "."]

_GROUPING = "[ '’_\u00a0\u2009\u202f](?=\\d{3})"
_COMMAS_GROUP = r"[+-]?[1-9]\d{0,2}(,\d{3})+"
_POINTS_GROUP = r"[+-]?[1-9]\d{0,2}(\.\d{3})+"
_CLOCK = r"\d{1,3}:\d\d(:\d\d(\.\d*)?)?"


class CellError(ValueError):
    """The index of `cells` is the line number."""

    def __init__(self, cells: pd.Series, wrong: pd.Series, problem: str) -> None:
        line = wrong.idxmax()
        super().__init__(f"line {line}: {cells[line]!r} in column {cells.name!r} {problem}")


def _text(cells: pd.Series) -> pd.Series:
    text = cells.astype("string").str.strip()
    return text.mask(text.str.lower().isin(MISSING)).dropna()


def looks_numeric(cell: str) -> bool:
    return bool(
        re.fullmatch(r"[+\-−]?[.,]?\d[\d.,' \u00a0\u202f]*([eEdD][+\-−]?\d+)?", cell.strip())
    )


def _with_decimal_point(text: pd.Series, separator: str) -> pd.Series:
    with_comma = text[text.str.contains(",")]
    if with_comma.empty:
        return text
    points = text[text.str.contains(".", regex=False)]
    commas_may_group = with_comma.str.fullmatch(_COMMAS_GROUP + r"(\.\d*)?").all()
    points_may_group = points.str.fullmatch(_POINTS_GROUP + r"(,\d*)?").all()
    if commas_may_group and not points_may_group:
        return text.str.replace(",", "")
    if not points_may_group:
        raise CellError(text, text.str.contains(","), "has a decimal comma among decimal points")
    if commas_may_group and separator != ";":
        problem = "could have a decimal comma or a thousands comma: save it with decimal points"
        raise CellError(text, text.str.contains(","), problem)
    return text.str.replace(".", "", regex=False).str.replace(",", ".")


def numbers(cells: pd.Series, separator: str) -> Array:
    """Floats, with NaN where a value is missing."""
    if cells.dtype.kind in "fiu":
        return np.asarray(cells, np.float64)
    if cells.dtype.kind != "b":
        with suppress(ValueError):
            return np.asarray(cells.to_numpy(object, na_value=np.nan), np.float64)
    original = _text(cells)
    text = original.str.replace("−", "-").str.replace(_GROUPING, "", regex=True)
    text = _with_decimal_point(text, separator).str.replace(r"(?<=\d)[dD]", "e", regex=True)
    if (wrong := pd.to_numeric(text, errors="coerce").isna()).any():
        raise CellError(original, wrong, "is not a number")
    return np.asarray(text.astype(np.float64).reindex(cells.index), np.float64)


def seconds(times: pd.Series | pd.Index) -> Array:
    """Dates as seconds since 1970, or durations as seconds. NaN where one is missing."""
    index = pd.Index(times)
    if isinstance(index, pd.DatetimeIndex):
        index = index - pd.Timestamp(0, tz=index.tz)
    return np.asarray(index / pd.Timedelta(seconds=1), np.float64)


def _irregular_steps(dates: pd.Series) -> int:
    steps = np.diff(seconds(dates))
    usual = np.median(steps) if len(steps) else 0
    return int((abs(steps - usual) > abs(usual) / 2).sum())


def _date_spellings(text: pd.Series) -> list[str]:
    """The formats that the first and last cells allow. Dates with points put the day first."""
    first = text.iloc[0]
    with warnings.catch_warnings(action="ignore"):
        if short_year := re.match(r"\d\d?([./-])\d\d?\1\d\d\b", first):
            clock = (guess_datetime_format("2000-01-13" + first[short_year.end() :]) or "")[8:]
            orders = ("%d", "%m", "%y"), ("%m", "%d", "%y")
            guesses = {short_year[1].join(order) + clock for order in orders}
        else:
            day_first = [False] if re.match(r"\d{4}", first) else [True, False]
            ends = first, text.iloc[-1]
            guesses = {guess_datetime_format(c, dayfirst=d) or "" for d in day_first for c in ends}
    return sorted(guess for guess in guesses if guess and not guess.startswith("%m."))


def _date_spelling(text: pd.Series) -> str:
    """Of day first and month first, the one that reads every cell and spaces them more evenly."""
    spellings = _date_spellings(text) or ["ISO8601"]
    readings = {
        spelling: pd.to_datetime(text, format=spelling, errors="coerce", utc=True)
        for spelling in spellings
    }
    merit = {
        spelling: (dates.isna().sum(), _irregular_steps(dates.dropna()))
        for spelling, dates in readings.items()
    }
    best, *others = sorted(spellings, key=merit.__getitem__)
    for other in others:
        differs = readings[best] != readings[other]
        if merit[other] == merit[best] and not merit[best][0] and differs.any():
            raise CellError(text, differs, "could be day or month first: write it as 2024-02-01")
    return best


def _spelling(text: pd.Series) -> str:
    first = text.iloc[0]
    if text.str.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])").all():
        return "%Y%m%d"
    if looks_numeric(first) and not re.match(r"\d+\.\d\d?\.\d\d", first):
        return "number"
    if re.fullmatch(_CLOCK, first.replace(",", ".")):
        return "clock"
    if re.fullmatch(r"\d{4}-\d\d?-\d\d?([T ][\d:.+\-Z ]+)?", first):
        return "ISO8601"
    return _date_spelling(text)


class TimeColumn:
    """Reads one column chunk by chunk, keeping to the spelling that the first chunk settles."""

    def __init__(self, separator: str) -> None:
        self._separator = separator
        self._spelling = self._zone = ""

    @property
    def units(self) -> str:
        """Of what `read` returns. Empty for plain numbers."""
        dates = f"seconds since 1970-01-01T00:00:00{self._zone}"
        return {"": "", "number": "", "clock": "seconds"}.get(self._spelling, dates)

    def read(self, cells: pd.Series) -> Array:
        if self._spelling != "number":
            text = _text(cells)
            if text.empty:
                return np.full(len(cells), np.nan)
            if not self._spelling:
                self._spelling = _spelling(text)
                self._zone = "Z" if re.search(r":\d\d.*(Z|UTC|[+-]\d\d)", text.iloc[0]) else ""
        if self._spelling == "number":
            return numbers(cells, self._separator)
        if self._spelling == "clock":
            whole = text.str.replace(",", ".").where(text.str.count(":") > 1, text + ":00")
            times = pd.to_timedelta(whole, errors="coerce")
        else:
            times = pd.to_datetime(text, format=self._spelling, errors="coerce", utc=True)
        if times.isna().any():
            raise CellError(text, times.isna(), "is not a time, or is spelt unlike the others")
        return seconds(times.reindex(cells.index))
