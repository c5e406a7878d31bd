"""Any regular calendar, in any spelling and either order, gives the right next times."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

from echoshift.forecast.histories import to_learn
from echoshift.recordings.columns import Column
from echoshift.recordings.continuation import following
from echoshift.recordings.options import AS_FOUND
from echoshift.recordings.reading import read_whole
from echoshift.recordings.sampling import Sampling
from echoshift.recordings.writing import write_rows

ROWS, STEPS = 230, 30
VALUES = np.random.default_rng(0).normal(size=ROWS)
MONTHS = ["%Y-%m", "%Y%m", "%b %Y", "%B %Y", "%YM%m", "%Y,%m"]
DAYS = ["%Y-%m-%d", "%Y%m%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", "%Y,%m,%d"]
HOURS = ["%Y%m%d%H", "%Y,%m,%d,%H"]
MINUTES = ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%SZ", "%Y%m%d%H%M", "%d.%m.%Y,%H:%M"]
MINUTES += ["%m/%d/%Y %I:%M:%S %p", "%Y-%m-%d %H:%M:%S.%f", "%Y-%m-%dT%H:%M:%S+05:30"]


def every(rule, keep=lambda dates: dates == dates, shift=0):
    def dates(start):
        found = pd.date_range(
            start, periods=(ROWS + STEPS) * (1 if rule[0].isupper() else 9), freq=rule
        )
        return (found[keep(found)] + pd.Timedelta(days=shift))[: ROWS + STEPS]

    return dates


def office(dates):
    return (dates.hour >= 9) & (dates.hour <= 16)


CALENDARS = {
    "half hours": (every("30min"), MINUTES),
    "hours": (every("h"), HOURS + MINUTES),
    "working hours": (every("h", office), HOURS + MINUTES),
    "office hours": (every("h", lambda d: office(d) & (d.day_of_week < 5)), HOURS + MINUTES),
    "days": (every("D"), DAYS + MINUTES),
    "working days": (every("B"), DAYS + MINUTES),
    "weeks": (every("W"), DAYS),
    "months": (every("MS"), MONTHS + DAYS[:2]),
    "mid-months": (every("MS", shift=14), DAYS),
    "month ends": (every("ME"), DAYS),
    "last working days": (every("BME"), DAYS),
    "quarters": (every("QS"), MONTHS),
}
TITLES = {"%Y,%m": "year,month", "%Y,%m,%d": "Year,Month,Day", "%Y,%m,%d,%H": "YY,MM,DD,hh"}
TITLES |= {"%d.%m.%Y,%H:%M": "date,time"}


def continued(folder, header, cells, order=1):
    """Return what a forecaster would learn from, and the time cells of its next rows."""
    rows = [f"{cell},{value}" for cell, value in zip(cells, VALUES, strict=False)]
    (folder / "in.csv").write_text("\n".join([f"{header},y", *rows[::order]]))
    return continued_file(folder / "in.csv")


def continued_file(path):
    (recording,) = read_whole([path], [Column("y")], AS_FOUND)
    sampling = Sampling.of([recording])
    rows = following(recording, sampling, STEPS)
    write_rows(out := path.with_name("out.csv"), {}, [(rows, [])])
    return to_learn([recording], 1, sampling)[0].outputs[:, 0], out.read_text().splitlines()


@settings(max_examples=150)
@given(st.sampled_from(list(CALENDARS)), st.integers(0, 800), st.sampled_from([1, -1]), st.data())
def test_a_regular_calendar_gives_its_values_and_its_next_times(
    tmp_path_factory, name, day, order, data
):
    dates, spellings = CALENDARS[name]
    spelling = data.draw(st.sampled_from(spellings))
    cells = dates(pd.Timestamp("1995-01-01") + pd.Timedelta(days=day)).strftime(spelling).tolist()
    header = TITLES.get(spelling, "when")
    values, lines = continued(tmp_path_factory.mktemp("calendar"), header, cells, order)
    assert values.tolist() == VALUES.tolist()
    assert lines == [header, *cells[ROWS:]]


K = np.arange(ROWS + STEPS)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("quarter", pd.period_range("1950Q1", periods=len(K), freq="Q").astype(str)),
        ("year", (1760 + K).astype(str)),
        ("time", [f"{2000 + k / 12:.3f}".rstrip("0").rstrip(".") for k in K]),
        ("elapsed", [f"{k // 120:02}:{k % 120 / 2:04.1f}" for k in K]),
        ("time", [f"{k // 24} days {k % 24:02}:00:00" for k in K]),
        ("time", pd.date_range("2024-01-01", periods=len(K), freq="us").strftime("%F %T.%f")),
        ("date", pd.date_range("2023-09-01", periods=len(K), tz="Europe/Berlin").astype(str)),
    ],
    ids=["quarters", "years", "decimal years", "minutes", "durations", "µs", "local midnights"],
)
def test_other_spellings_are_continued(tmp_path, header, cells, order):
    values, lines = continued(tmp_path, header, cells, order)
    assert values == pytest.approx(VALUES, abs=1e-6)
    assert lines == [header, *cells[ROWS:]]


def test_a_holiday_is_a_gap_in_the_working_days(tmp_path):
    days = pd.bdate_range("2023-01-02", periods=len(K) + 1).delete(100).strftime("%F").tolist()
    values, lines = continued(tmp_path, "date", days)
    assert np.delete(values, 100).tolist() == VALUES.tolist() and lines[1:] == days[ROWS:]


@pytest.mark.parametrize("step", ["15min", "h"])
def test_the_hour_by_which_clocks_go_back_is_no_break(tmp_path, step):
    times = pd.date_range(end="2024-10-27 08:00", periods=ROWS, freq=step, tz="Europe/Berlin")
    values, lines = continued(tmp_path, "date", times.strftime("%F %R"))
    assert values.tolist() == VALUES.tolist()
    assert lines[1] == f"{times[-1] + pd.Timedelta(times.freq):%F %R}"


@pytest.mark.parametrize("calendar", ["noleap", "360_day", "standard"])
@pytest.mark.parametrize("rule", ["MS", "ME", "D"])
def test_a_models_calendar_is_continued(tmp_path, calendar, rule):
    dates = xr.date_range("2001-01-01", periods=len(K), freq=rule, calendar=calendar)
    xr.Dataset({"y": ("time", VALUES)}, {"time": dates[:ROWS]}).to_netcdf(tmp_path / "in.nc")
    values, lines = continued_file(tmp_path / "in.nc")
    assert values.tolist() == VALUES.tolist()
    assert lines[1:] == [each.isoformat() for each in dates[ROWS:]]
