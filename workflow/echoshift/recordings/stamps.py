"""Times as text: the ways in which people spell them, to read and to write."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from echoshift.recordings.cells import NOT_A_DATE, refuse

ISO, DURATION, QUARTER = "ISO8601", "duration", "quarter"
TIME_OF_DAY = re.compile(r"(-?\d+ days?,? \+?)?\d{1,3}:\d\d(:\d\d)?([.,]\d+)?( ?[AP]M)?", re.I)
OFFSET = r"(?<=:\d\d)(?:[.,]\d+)?\s?(Z|UTC|[+-]\d\d(?::?\d\d)?)$"
FIELDS = "%Y", "%m", "%d", "%H", "%M", "%S"
_DECIMAL_COMMA = r"(?<=:\d\d),(?=\d)"
_DIGITS = re.compile(r"(1[89]|2[01])\d\d(0[1-9]|1[0-2])([0-3]\d([0-2]\d([0-5]\d){0,2})?)?")
_WHOLE_PERIODS = {
    r"\d{4}[- ]?Q[1-4]": QUARTER,
    r"\d{4}M\d\d": "%YM%m",
    r"[A-Za-z]{3} \d{4}": "%b %Y",
    r"[A-Za-z]{3}-\d{4}": "%b-%Y",
    r"[A-Za-z]{3}-\d\d": "%b-%y",
    r"[A-Za-z]{4,9} \d{4}": "%B %Y",
}


def spellings(cell: str) -> list[str]:
    """Return the ways to read a time that is spelt like this one; none for anything else."""
    if re.match(r"\d{4}-\d\d(-\d\d([T ][\d:.,+\-Z ]+)?)?$", cell):
        return [ISO]
    if TIME_OF_DAY.fullmatch(cell) and cell[-1].isdigit():
        return [DURATION]
    if re.fullmatch(NOT_A_DATE, cell):
        return ["".join(FIELDS[: len(cell) // 2 - 1])] if _DIGITS.fullmatch(cell) else []
    for pattern, spelling in _WHOLE_PERIODS.items():
        if re.fullmatch(pattern, cell) and parsed(pd.Series([cell]), spelling).notna().all():
            return [spelling]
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


def _other_form(spelling: str) -> str | None:
    """Loggers omit a fraction that is zero, and May is both a short and a long name."""
    for one, other in (("%S.%f", "%S"), ("%S", "%S.%f"), ("%b", "%B")):
        if one in spelling:
            return spelling.replace(one, other)
    return None


def parsed(text: pd.Series, spelling: str) -> pd.Series:
    """Return dates in UTC, or durations. A cell that is not spelt so gives NaT."""
    if spelling == DURATION:
        text = text.str.replace(",", ".").str.replace("days.", "days").str.replace("day.", "day")
        # Two fields are hours and minutes, unless a fraction shows that the second is seconds.
        padded = ("00:" + text).where(text.str.contains(".", regex=False), text + ":00")
        return pd.to_timedelta(text.where(text.str.count(":") > 1, padded), errors="coerce")
    if spelling == QUARTER:
        year, quarter = (each for _, each in text.str.extract(r"^(\d{4})[- ]?Q([1-4])$").items())
        text, spelling = (
            year + quarter.map(dict(zip("1234", ["01", "04", "07", "10"], strict=True))),
            "%Y%m",
        )
    dates = pd.to_datetime(text, format=spelling, errors="coerce", utc=True)
    if dates.hasnans:
        text = text.str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True)
        for form in filter(None, (spelling, _other_form(spelling))):
            dates = pd.to_datetime(text, format=form, errors="coerce", utc=True).fillna(dates)
    return dates


def settled(text: pd.Series) -> str:
    """Return the spelling of a column's times, or "" if it holds plain numbers or words.

    Of day first and month first, it is the one that reads every cell and spaces them more evenly.
    """
    if text.empty or not (ways := spellings(text.iloc[0])):
        return ""
    if len(ways) == 1:
        # A counter may begin like a date, but soon reaches a 13th month.
        counts = text.iloc[0].isdigit() and parsed(text, ways[0]).isna().mean() > 0.1
        return "" if counts else ways[0]
    readings, faults = {}, {}
    for spelling in ways:
        readings[spelling] = dates = parsed(text, spelling)
        steps = dates.dropna().diff()
        uneven = abs(steps - steps.median()) > abs(steps.median()) / 2
        faults[spelling] = dates.isna().sum(), uneven.sum()
    if faults[ways[0]] == faults[ways[1]] and not faults[ways[0]][0]:
        choice = " or ".join(f"--time-format '{each}'" for each in ways)
        differs = readings[ways[0]] != readings[ways[1]]
        refuse(text, differs, f"could be day or month first: give {choice}")
    return min(faults, key=faults.__getitem__)


def offsets(text: pd.Series) -> pd.TimedeltaIndex:
    """Return how far each stamp's own clock is ahead of UTC."""
    zones = text.str.extract(r"([+-])(\d\d):?(\d\d)?$")
    minutes = 60 * zones[1].astype(float) + zones[2].astype(float).fillna(0)
    return pd.to_timedelta(np.where(zones[0].isin(["-"]), -minutes, minutes.fillna(0)), unit="min")


def _fraction(example: str) -> tuple[str, int]:
    """Return the decimal mark and the digits of the example's seconds."""
    found = re.search(r":\d\d([.,])(\d+)", example)
    return (found[1], len(found[2])) if found else ("", 0)


def spelt_durations(durations: pd.TimedeltaIndex, example: str) -> list[str]:
    """Spell durations, or times of day, as the `example` is."""
    mark, digits = _fraction(example)

    def one(duration: pd.Timedelta) -> str:
        seconds, ticks = divmod(round(duration.total_seconds() * 10**digits), 10**digits)
        days, seconds = divmod(seconds, 86400) if "day" in example else (0, seconds)
        fields = [seconds // 3600, seconds // 60 % 60, seconds % 60]
        if example.count(":") == 1:
            fields = [seconds // 60, seconds % 60] if digits else fields[:2]
        text = ":".join(f"{field:02}" for field in fields) + f"{mark}{ticks:0{digits}}" * (
            digits > 0
        )
        return f"{days} days " * ("day" in example) + text

    return list(map(one, durations))


def spelt_dates(dates: pd.DatetimeIndex, spelling: str, example: str) -> list[str]:
    """Spell local dates as the `example` is, with its offset from UTC if it has one."""
    if spelling == QUARTER:
        return [f"{each.year}{example[4:-1]}{each.quarter}" for each in dates]
    zone = re.search(OFFSET, example)
    bare = example[: zone.start(1)] if zone else example
    if spelling == ISO:
        fields = re.findall(r"(\D*)\d+", bare)[: len(FIELDS)]
        spelling = "".join(gap + field for gap, field in zip(fields, FIELDS, strict=False))
        spelling += bare[len(bare.rstrip()) :]
    mark, digits = _fraction(bare)
    spelling = re.sub(r"%S(\.%f)?", "%S{}", re.sub("%[zZ]", "", spelling).removesuffix("Z"))
    ticks = (f"{1000 * each.microsecond + each.nanosecond:09}"[:digits] for each in dates)
    return [
        text.replace("{}", mark + own) + (zone[1] if zone else "")
        for text, own in zip(dates.strftime(spelling), ticks, strict=True)
    ]
