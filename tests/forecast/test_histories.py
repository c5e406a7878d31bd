"""Known inputs, missing values, and answers in the form of the data. Every truth here is exact."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from echoshift import Forecaster, ForecastSettings

K = np.arange(700)
TONE = np.sin(K / 5) + 0.5 * np.sin(K / 11)
PUMP = np.repeat(np.random.default_rng(0).integers(0, 4, 70), 10).astype(float)
LEVEL = lfilter([0, 0.3], [1, -1.2, 0.35], PUMP)


@pytest.fixture(scope="module")
def tone():
    return Forecaster().fit(TONE[:400])


@pytest.fixture(scope="module")
def tank():
    return Forecaster().fit(LEVEL[:400], PUMP[:400])


@given(st.lists(st.tuples(st.integers(200, 499), st.integers(4, 30)), max_size=3))
def test_missing_rows_of_a_history_change_nothing(tone, gaps):
    history = pd.Series(TONE[:500])
    for start, length in gaps:
        history[start : start + length] = np.nan
    assert tone.predict(history.values, 20) == pytest.approx(TONE[500:520], abs=1e-3)
    dropped = history.dropna()
    found = tone.predict(dropped, 20)
    assert found.index[0] == dropped.index[-1] + 1
    assert found.values == pytest.approx(TONE[found.index], abs=1e-3)


def test_missing_last_rows_widen_the_band():
    walk = np.random.default_rng(0).normal(size=400).cumsum()
    forecaster = Forecaster().fit(walk)
    whole, cut = (
        np.diff(forecaster.predict_band(each, 1), axis=0)
        for each in (walk, np.append(walk[:-9], [np.nan] * 9))
    )
    assert cut > 2 * whole


def test_a_code_in_the_history_counts_as_missing(tone):
    history = np.where(K[:500] == 499, -9999, TONE[:500])
    assert tone.predict(history, 5) == pytest.approx(TONE[500:505], abs=1e-6)


def test_a_history_in_other_units_opens_the_band(tone, caplog):
    low, high = tone.predict_band(1000 * TONE[:500], 5)
    assert (high - low).min() > 2 and "far outside" in caplog.text


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2024-03-01", periods=700, freq="h", tz="Europe/Paris", name="when"),
        pd.date_range("2023-02-10", periods=700, freq="D", tz="Europe/Paris"),
        pd.date_range("1960-01-01", periods=700, freq="MS"),
        pd.date_range("2024-01-01", periods=700, freq="10ms"),
        pd.period_range("1960-01", periods=700, freq="M"),
        pd.timedelta_range(0, periods=700, freq="5min"),
        pd.Index(K / 10, name="t"),
        pd.Index(2 * K + 100),
        pd.RangeIndex(700),
    ],
    ids=lambda index: f"{index.dtype}-{index[1]}",
)
def test_a_series_is_continued_with_its_times(index):
    series = pd.Series(np.sin(K / 25), index, name="x")
    found = Forecaster().fit(series.iloc[:400]).predict(series.iloc[:400], 30)
    assert (found.name, found.index.name) == ("x", index.name)
    assert found.index.tolist() == index[400:430].tolist()
    assert found.values == pytest.approx(series.values[400:430], abs=0.05)


def test_tables_and_xarray_objects_come_back_as_such():
    frame = pd.DataFrame({"time": K / 2, "a": TONE, "b": TONE[::-1]})
    forecaster, truth = Forecaster().fit(frame[:400]), frame.set_index("time").iloc[400:410]
    pd.testing.assert_frame_equal(forecaster.predict(frame[:400], 10), truth)
    dataset = frame.set_index("time").to_xarray()
    members = xr.concat([dataset] * 2, pd.Index([5, 6], name="member"))
    for data in (dataset, dataset.to_dataarray("part"), members):
        found = forecaster.predict(data.isel(time=slice(400)), 10)
        xr.testing.assert_allclose(found, data.isel(time=slice(400, 410)), atol=1e-6)
    one = dataset.a.isel(time=slice(400))
    xr.testing.assert_allclose(Forecaster().fit(one).predict(one, 5), dataset.a[400:405], atol=1e-6)


def test_arrays_keep_their_shape(tone):
    shapes = [(400,), (400, 1), (2, 200, 1)]
    assert [tone.predict(TONE[:400].reshape(s), 3).shape for s in shapes] == [
        (3,),
        (3, 1),
        (2, 3, 1),
    ]


def test_known_inputs_drive_the_forecast(tank):
    truth = pytest.approx(LEVEL[400:500], abs=1e-6)
    assert tank.predict(LEVEL[:400], 100, PUMP[:500]) == truth
    assert tank.predict(LEVEL[:400], 100, PUMP[400:500]) == truth
    level, pump = (pd.Series(each, K / 4) for each in (LEVEL, PUMP))
    assert tank.predict(level.iloc[300:400], 100, pump).values == truth
    assert tank.predict(level.iloc[300:400], 100, pump.iloc[400:]).values == truth
    assert tank.predict(3 * LEVEL[:400], 100, 3 * PUMP[:500]) / 3 == truth


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (None, "fitted with `inputs`"),
        (PUMP[:550], "must have 520 rows, not 550"),
        (PUMP[500:520], "the history's rows too"),
        (np.where(K[:520] > 510, np.nan, PUMP[:520]), "known for 11 steps ahead, not for 20"),
    ],
)
def test_inputs_that_do_not_fit_are_refused(tank, inputs, message):
    with pytest.raises(ValueError, match=message):
        tank.predict(LEVEL[:500], 20, inputs)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: f.predict(TONE[:2], 5), "a history needs"),
        (lambda f: f.predict(TONE, 0), "at least 1"),
        (lambda f: f.predict(TONE, 10**9), "fewer steps"),
        (lambda f: f.predict(TONE, 5, PUMP), "fitted without"),
        (lambda f: f.fit(TONE[:20]), "too few rows"),
        (lambda f: f.fit(TONE * np.nan), "has no values"),
        (lambda f: f.fit(np.random.default_rng(0).random((200, 300))), "need a `basis`"),
        (lambda f: Forecaster(ForecastSettings(20)).fit(TONE).predict_band(TONE, 5), "no band"),
    ],
)
def test_bad_calls_get_a_clear_error_and_lose_nothing(tone, call, message):
    with pytest.raises(ValueError, match=message):
        call(tone)
    assert tone.predict(TONE[:400], 5) == pytest.approx(TONE[400:405])


def tank_file(**columns):
    table = pd.DataFrame({"pump": PUMP[:450], "level (m)": LEVEL[:450], **columns})
    table.loc[400:, "level (m)"] = np.nan
    return table


def test_the_command_reads_future_inputs_and_writes_times_a_band_and_a_plot(command):
    days = pd.date_range("2020-01-01", periods=450)
    tank_file(date=days).to_csv("tank.csv", sep=";", decimal=",", index=False)
    Path("out.pdf").write_text("a thesis")
    result = command("forecast tank.csv --output level --input pump --steps 50 --out out.csv")
    found = pd.read_csv("out.csv", parse_dates=["date"])
    assert list(found) == ["date", "level", "level_low", "level_high", "extrapolated"]
    assert found.date.tolist() == days[400:].tolist()
    assert found.level.values == pytest.approx(LEVEL[400:450], abs=1e-6)
    assert "beat persistence" in result.output
    assert Path("out.pdf").read_text() == "a thesis" and Path("out-forecast.pdf").exists()


def test_the_command_adapts_several_sources_and_writes_to_a_pipe(command):
    for name, period in (("a", 5), ("b", 5.2), ("target", 5.5)):
        pd.DataFrame({"x": np.sin(K[: 100 if name == "target" else 700] / period)}).to_csv(
            f"{name}.csv", index=False
        )
    result = command(
        "forecast target.csv --source a.csv --source b.csv --output x --steps 3 --out -"
    )
    header, *rows = result.stdout.splitlines()
    assert header == "row,x,x_low,x_high,extrapolated"
    found = np.array([row.split(",")[:2] for row in rows], float)
    assert found == pytest.approx(np.column_stack([K[101:104], np.sin(K[100:103] / 5.5)]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--input pump --steps 60 --out out.csv", "known for 50 steps ahead, not for 60"),
        ("--input valve --steps 5 --out out.csv", "no column 'valve'"),
        ("--steps 5 --out tank.csv", "also an input"),
        ("--steps 5 --out out.csv --save out.csv", "another output"),
        ("--steps 500 --out out.csv --save model.nc --test tank.csv", "a test needs"),
    ],
)
def test_a_failed_command_says_why_and_writes_nothing(command, options, message):
    tank_file().to_csv("tank.csv", index=False)
    result = command(f"forecast tank.csv --output level {options}")
    assert result.exit_code == 1 and message in result.output
    assert [path.name for path in Path().iterdir()] == ["tank.csv"]


def test_the_command_saves_a_model_tests_it_and_draws_samples(command):
    tank_file().to_csv("tank.csv", index=False)
    pd.DataFrame({"level (m)": LEVEL[450:], "pump": PUMP[450:]}).to_csv("later.csv", index=False)
    line = "forecast tank.csv --steps 20 --samples 2"
    first = command(f"{line} --output level --input pump --out a.csv --save m.nc --test later.csv")
    again = command(f"{line} --model m.nc --out b.csv")
    assert first.exit_code == again.exit_code == 0
    assert Path("a.csv").read_text() == Path("b.csv").read_text()
    found = pd.read_csv("a.csv")
    assert list(found)[-3:] == ["level_1", "level_2", "extrapolated"]
    assert found.level_2.values == pytest.approx(LEVEL[400:420], abs=1e-5)
    assert "RMSE on the test, from 40 starts" in first.output
    assert "differ from the model's" in command(f"{line} --model m.nc --output pump --out -").output


def test_a_backtest_gives_the_errors_at_each_lead(tone):
    test = tone.backtest(TONE[400:], 10)
    assert test.rmse.shape == (10, 1) and test.rmse.max() < 1e-6
    assert test.persistence[0, 0] == pytest.approx(np.diff(TONE).std(), rel=0.2)
