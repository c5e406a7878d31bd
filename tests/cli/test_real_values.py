"""Values that look like glitches but are not; runs in one table; and the order of the rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.signal import lfilter

from echoshift import Forecaster, TransferESN


def noise(rows, size=1.0, seed=0):
    return size * np.random.default_rng(seed).standard_normal(rows)


def pulsed(values, rows, height):
    values[rows] += height
    return values


def resonator(u):
    return lfilter([0.2], [1, -1.8, 0.9], u)


@pytest.fixture(scope="module")
def ringing():
    u = noise(800)
    frame = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=800, freq="h"), "u": u})
    return frame, TransferESN(members=1).fit(frame, resonator(u))


def test_hammer_impacts_are_learnt():
    u = pulsed(noise(2000, 0.01), [300, 900, 1500], np.array([85, 118, 96]))
    v = pulsed(noise(2000, 0.01, 1), [1000], 100)
    model = TransferESN(members=1).fit(u, resonator(u) + noise(2000, 0.01, 2))
    assert np.nanmax(model.predict(v)) == pytest.approx(resonator(v).max(), rel=0.02)


def test_a_fault_in_a_new_input_is_followed_and_flagged(ringing):
    v, model = pulsed(noise(800, seed=1), [500], 40), ringing[1]
    assert np.nanmax(model.predict(v)) == pytest.approx(resonator(v).max(), rel=1e-3)
    assert model.extrapolated(v)[500:510].all()


@pytest.mark.parametrize("column", [0, 1])
@pytest.mark.parametrize("glitch", [-9999, 700])
def test_a_code_or_a_lone_glitch_does_a_fit_no_harm(column, glitch):
    u, v = (lfilter([1], [1, -1.8, 0.81], noise(1000, 0.05, seed)) for seed in (0, 1))
    table = np.column_stack([u, lfilter([0.5], [1, -0.5], u)])
    table[600, column] = glitch
    found = TransferESN(members=1).fit(*table.T).predict(v)
    assert np.nanstd(found - lfilter([0.5], [1, -0.5], v)) < 0.01 * v.std()


def test_a_peak_that_an_input_explains_is_forecast():
    u = 1.0 * (np.arange(1100) % 364 == 0)
    y = 100 + 900 * u + noise(1100, 5)
    assert Forecaster().fit(y[:1090], u[:1090]).predict(y[:1090], 10, u).max() == pytest.approx(
        1000, abs=20
    )


def test_a_planned_pulse_is_used_as_given_and_a_filled_input_is_flagged():
    u = pulsed(noise(430), [410], 40)
    y = lfilter([1], [1, -0.8], u)
    forecaster = Forecaster().fit(y[:400], u[:400])
    assert forecaster.predict(y[:400], 30, u) == pytest.approx(y[400:], abs=1e-3)
    u[405] = np.nan
    assert forecaster.extrapolated(y[:400], 30, u).tolist() == [False] * 5 + [True] * 25


def test_a_step_in_the_last_rows_is_kept_and_an_earlier_glitch_is_not():
    level = 10 + noise(1000, 0.1)
    late, early = pulsed(level.copy(), [997, 998, 999], 10), pulsed(level.copy(), [994], 10)
    assert Forecaster().fit(late).predict(late, 1) == pytest.approx(20, abs=0.3)
    assert Forecaster().fit(early).predict(early, 5) == pytest.approx(10, abs=0.1)


def test_bursts_of_rows_are_neither_thinned_nor_joined():
    u = lfilter([0.1], [1, -0.9], noise(120 * 119)).reshape(120, 119)[:, :19].ravel()
    times = (119 * np.arange(120)[:, None] + np.arange(19)).ravel() / 100
    X = pd.DataFrame({"t": times, "u": u})
    model = TransferESN(members=1).fit(X, u**2)
    assert model.sensor_.sampling.interval == pytest.approx(0.01)
    assert model.score(X, u**2) > 0.9999 and model.predict(X).notna().mean() > 0.8


def test_a_weekend_is_not_interpolated_and_a_saturday_is_refused():
    X = pd.DataFrame({"u": noise(400)}, pd.bdate_range("2023-01-02", periods=400))
    y = X.u.shift().fillna(0)
    model = TransferESN(members=1).fit(X, y)
    assert model.predict(X)[20:].values == pytest.approx(y[20:].values, abs=1e-6)
    with pytest.raises(ValueError, match="Sat 2023-01-07"):
        model.predict(X.resample("D").ffill())


def test_newest_first_gives_the_same_answers_in_the_users_order(ringing):
    frame, model = ringing
    pd.testing.assert_series_equal(model.predict(frame[::-1]), model.predict(frame)[::-1])
    backward = TransferESN(members=1).fit(frame[::-1], resonator(frame.u)[::-1])
    pd.testing.assert_series_equal(backward.predict(frame), model.predict(frame))


def test_python_names_the_time_and_refuses_a_name_that_is_not_there(ringing):
    X = pd.DataFrame({"aika": np.arange(800) / 4, "u": ringing[0].u})
    model = TransferESN(members=1, time="aika").fit(X, resonator(X.u))
    assert model.feature_names_in_.tolist() == ["u"] and model.sensor_.sampling.interval == 0.25
    with pytest.raises(ValueError, match="no column 'clock'"):
        TransferESN(time="clock").fit(X, X.u)


def two_sites():
    days, wave = pd.date_range("2023-01-01", periods=207), np.sin(2 * np.pi * np.arange(207) / 7)
    parts = [
        pd.DataFrame({"site": name, "date": days, "y": mean + wave})
        for name, mean in (("=A", 10), ("B, north", 100))
    ]
    past = pd.concat([parts[0][:200], parts[1][140:200]], ignore_index=True)
    return past, pd.concat([each[200:] for each in parts]).set_index(["site", "date"])


@pytest.mark.parametrize("interleaved", [True, False])
def test_two_series_are_refused_without_runs_and_each_forecast_with(command, interleaved):
    past, truth = two_sites()
    past = past.sort_values("date", kind="stable") if interleaved else past
    past.to_csv("data.csv", index=False)
    line = "forecast data.csv --output y --steps 7 --out"
    assert "--runs" in command(f"{line} out.csv").stderr and not Path("out.csv").exists()
    for name in ("out.csv", "out.parquet", "out.nc"):
        assert command(f"{line} {name} --runs site").exit_code == 0
    text, typed = pd.read_csv("out.csv"), pd.read_parquet("out.parquet")
    assert text.site.tolist() == ["'=A"] * 7 + ["B, north"] * 7
    for found in (typed, xr.load_dataset("out.nc").to_dataframe()):
        assert list(zip(found.site, found.date, strict=True)) == truth.index.tolist()
        assert found.y.values == pytest.approx(truth.y.values, abs=1e-4)
    forecaster = Forecaster(runs="site").fit(past)
    pd.testing.assert_frame_equal(forecaster.predict(past, 7), truth, atol=1e-4)
    assert forecaster.sample(past, 7, 2).index.names == ["sample", "site", "date"]


def test_a_sensor_answers_interleaved_runs_in_their_rows(command, ringing):
    one, other = ringing[0].assign(rig=1), ringing[0].assign(rig=2, u=noise(800, seed=5))
    table = pd.concat([each.assign(y=resonator(each.u)) for each in (one, other)])
    table = table.sort_values("date", kind="stable").reset_index(drop=True)
    X = table.drop(columns="y")
    with pytest.raises(ValueError, match="runs="):
        TransferESN(members=1).fit(X[["date", "u"]], table.y)
    model = TransferESN(members=1, runs="rig").fit(X, table.y)
    assert model.predict(X)[400:].values == pytest.approx(table.y[400:].values, abs=1e-3)
    model.save("m.nc")
    table.to_csv("in.csv", index=False)
    assert command("predict m.nc in.csv --runs rig --out out.csv").exit_code == 0
    assert pd.read_csv("out.csv").y[1000:].values == pytest.approx(
        resonator(other.u)[200:], abs=1e-3
    )


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2024-01-01", periods=330, freq="us"),
        pd.date_range("2023-06-01", periods=330, tz="Europe/Berlin"),
        pd.bdate_range("2023-06-01", periods=330),
        pd.date_range("2024-01-01", periods=330, freq="h", tz="Asia/Tokyo").astype(
            "timestamp[us, tz=Asia/Tokyo][pyarrow]"
        ),
        xr.date_range("2000-01-01", periods=330, freq="MS", calendar="noleap"),
        xr.date_range("2000-01-01", periods=330, freq="D", calendar="360_day"),
    ],
    ids=["µs", "local midnights", "working days", "Arrow", "noleap", "360_day"],
)
def test_an_index_is_continued_in_its_own_kind(index):
    series = pd.Series(np.sin(np.arange(330) / 5), index.rename("time"), name="y")
    forecaster = Forecaster().fit(series[:300])
    found = forecaster.predict(series[:300], 30)
    pd.testing.assert_series_equal(found, series[300:], atol=1e-6, check_freq=False)
    if isinstance(index, xr.CFTimeIndex):
        dataset = series.to_frame().to_xarray()
        found = forecaster.predict(dataset.isel(time=slice(300)), 30)
        xr.testing.assert_allclose(found, dataset.isel(time=slice(300, None)), atol=1e-6)
