"""Cells of text as numbers and times, however people spell them."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from echoshift.esn.readout import Array

MISSING = ["", "na", "n/a", "nan", "-nan", "null", "none", "#n/a", "-", "--", "?", "."]
_MISSING_SPELT = [case(word) for word in MISSING for case in (str, str.upper, str.title)]
_MISSING_SPELT += ["NaN", "-NaN"]
NUMBER = re.compile(r"[+\-−]?[.,]?\d[\d.,'’ \u00a0\u202f]*([eEdD][+\-−]?\d+)?")
NOT_A_DATE = r"(?!\d\d?\.\d\d?\.)" + NUMBER.pattern
TIME_OF_DAY = re.compile(r"(-?\d+ days?,? \+?)?\d{1,3}:\d\d(:\d\d)?([.,]\d+)?( ?[AP]M)?", re.I)
_DECIMAL_COMMA = r"(?<=:\d\d),(?=\d)"
_GROUPED = r"[+-]?[1-9]\d{{0,2}}(\{0}\d{{3}})+(\{1}\d*)?"  # Thousands mark, decimal mark.


def refuse(cells: pd.Series, wrong: pd.Series, problem: str) -> None:
    """The index of `cells` holds the numbers of their lines, and its name says so."""
    if wrong.any():
        place = f"{cells.index.name} {(number := wrong.idxmax())}"
        raise ValueError(f"{place}: {cells[number]!r} in column {cells.name!r} {problem}")


def present(cells: pd.Series) -> pd.Series:
    text = cells.dropna().astype("string").str.strip()
    return text[~text.isin(_MISSING_SPELT)]


def decimal_mark(numbers: pd.Series) -> str:
    """The mark that somewhere stands where a thousands mark cannot, if there is one."""
    for mark, other in (",.", ".,"):
        marked = numbers[numbers.str.contains(mark, regex=False)]
        if not marked.str.fullmatch(_GROUPED.format(mark, other)).all():
            return mark
    return ""


def numbers(cells: pd.Series, mark: str = "") -> Array:
    """Floats, with NaN where a value is missing. `mark` is the rest of the table's decimal mark."""
    if cells.dtype.kind in "fiub":
        return cells.to_numpy(np.float64, na_value=np.nan)
    original = present(cells)
    text = original.str.replace("−", "-").str.replace(r"[\s'’](?=\d{3})", "", regex=True)
    if not (mark := decimal_mark(text) or mark):
        problem = "could have a decimal comma or a thousands comma: save it with decimal points"
        refuse(original, text.str.contains(","), problem)
    thousands = "." if mark == "," else ","
    grouped = text[text.str.contains(thousands, regex=False)]
    refuse(
        original, ~grouped.str.fullmatch(_GROUPED.format(thousands, mark or ".")), "mixes . and ,"
    )
    text = text.str.replace(thousands, "").str.replace(",", ".").str.replace("D", "e", case=False)
    refuse(original, pd.to_numeric(text, errors="coerce").isna(), "is not a number")
    return np.asarray(text.astype(np.float64).reindex(cells.index), np.float64)


def seconds(times: pd.Series) -> Array:
    """Dates as seconds since 1970, or durations as seconds. NaN where one is missing."""
    since = times - pd.Timestamp(0, tz=times.dt.tz) if times.dtype.kind == "M" else times
    return np.asarray(since / pd.Timedelta(seconds=1), np.float64)


def time_formats(cell: str) -> list[str]:
    """The ways to read a date or a duration that is spelt like this one; none for anything else."""
    if re.match(r"\d{4}-\d\d-\d\d([T ][\d:.,+\-Z ]+)?$", cell):
        return ["ISO8601"]
    if TIME_OF_DAY.fullmatch(cell) and cell[-1].isdigit():
        return ["duration"]
    if re.fullmatch(NOT_A_DATE, cell):
        return ["%Y%m%d"] if re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d", cell) else []
    # pandas guesses neither two-digit years nor twelve-hour clocks, so it sees the cell without.
    sample, short = re.subn(r"^(\d\d?([./-])\w{1,3}\2)(\d\d)\b", r"\g<1>20\3", cell)
    plain = re.sub(r"(?i) ?[AP]M$", "", re.sub(_DECIMAL_COMMA, ".", sample))
    orders = [False] if re.match(r"\d{4}", cell) else [True, False]
    with warnings.catch_warnings(action="ignore"):
        guesses = {guess_datetime_format(plain, dayfirst=day_first) or "" for day_first in orders}
    if len(plain) < len(sample):
        guesses = {g.replace("%H", "%I") + sample[len(plain) : -2] + "%p" for g in guesses if g}
    found = (guess.replace("%Y", "%y") if short else guess for guess in guesses)
    return sorted(guess for guess in found if len(guess) > 2 and not guess.startswith("%m."))


def parse_times(text: pd.Series, spelling: str) -> pd.Series:
    if re.search(_DECIMAL_COMMA, text.iloc[-1]) or spelling == "duration":
        text = text.str.replace(_DECIMAL_COMMA, ".", regex=True)
    if spelling != "duration":
        return pd.to_datetime(text, format=spelling, errors="coerce", utc=True)
    # Two fields are hours and minutes, unless a fraction shows that the second is seconds.
    padded = ("00:" + text).where(text.str.contains(".", regex=False), text + ":00")
    return pd.to_timedelta(text.where(text.str.count(":") > 1, padded), errors="coerce")


def settle_format(text: pd.Series) -> str:
    """Of day first and month first, the one that reads every cell and spaces them more evenly."""
    first, *others = time_formats(text.iloc[0])
    if not others:
        return first
    readings, faults = {}, {}
    for spelling in (first, *others):
        readings[spelling] = dates = parse_times(text, spelling)
        steps = dates.dropna().diff()
        faults[spelling] = (
            dates.isna().sum(),
            (abs(steps - steps.median()) > abs(steps.median()) / 2).sum(),
        )
    if faults[first] == faults[others[0]] and not faults[first][0]:
        differs = readings[first] != readings[others[0]]
        refuse(text, differs, "could be day or month first: write it as 2024-02-01")
    return min(faults, key=faults.__getitem__)
