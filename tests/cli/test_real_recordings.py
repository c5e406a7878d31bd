"""Recordings as loggers and solvers write them, through `fit`, `predict` and the estimator."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.interpolate import make_interp_spline

from echoshift import TransferESN
from echoshift.systems import lorenz

FIT = "fit --source source.csv --target target.csv --input x --output z --model new.nc --members 3"
EVEN = np.arange(3000) / 100
AS_CLEAN = 0.02  # z has a deviation of 9. Ignoring the times gives errors near 1.
RANDOM = np.random.default_rng(0)


def sampler(rho, duration, seed):
    run = lorenz.simulate(duration, 0.002, rho, seed=seed).isel(member=0)
    spline = make_interp_spline(run.time, np.column_stack([run.x, run.z]), k=5)
    return lambda time: pd.DataFrame(
        {"time": time} | dict(zip("xz", spline(time).T, strict=True))
    ).round(6)


near, far = sampler(28, 101, 1), sampler(32, 32, 2)
SOURCE, TRUTH = near(np.arange(10_000) / 100), far(EVEN)
TARGET = TRUTH.assign(z=TRUTH.z.where(TRUTH.time < 8))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    source = TransferESN(members=3, washout=260).fit(SOURCE[["time", "x"]], SOURCE.z)
    source.adapt(TARGET[["time", "x"]], TARGET.z).save(
        path := tmp_path_factory.mktemp("fit") / "m.nc"
    )
    return path


@pytest.fixture
def predict(command, model):
    def run(data, path=model, **options):
        if isinstance(data, xr.Dataset):
            data.to_netcdf(name := "in.nc")
        else:
            data.to_csv(name := "in.csv", index=False, **options)
        assert command(f"predict {path} {name} --out out.csv").exit_code == 0
        return pd.read_csv("out.csv")

    return run


def error(found, truth):
    return np.sqrt(np.nanmean((found.z.values - truth.z.values) ** 2))


def with_code(frame, row, column):
    return frame.assign(**{column: frame[column].mask(frame.index == row, -9999)})


@pytest.mark.parametrize(
    "time",
    [
        np.cumsum(0.01 + 0.002 * np.sin(np.arange(2900) / 92)),
        EVEN + RANDOM.uniform(0, 0.008, 3000),
        np.delete(EVEN, np.s_[50::100]),
        np.arange(9000) / 300,
        np.arange(2000) * 0.015,
    ],
    ids=["drifting step", "jitter", "dropped samples", "faster", "slower"],
)
def test_another_sampling_is_as_good_as_the_clean_one(predict, model, time, caplog):
    clean, found = predict(TRUTH), predict(far(time))
    assert error(found, far(time)) < AS_CLEAN
    assert found.z.notna().mean() == pytest.approx(clean.z.notna().mean(), abs=0.01)
    assert not found.extrapolated.any()
    assert "'time' is the time; " in caplog.text
    np.testing.assert_allclose(TransferESN.load(model).predict(far(time)), found.z, atol=1e-7)


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0.003, 0.014), st.floats(0, 0.6), st.floats(0, 0.02), st.integers(0, 99))
def test_predictions_are_nearly_the_same_however_sampled(model, step, jitter, lost, seed):
    random, count = np.random.default_rng(seed), int(15 / step)
    time = ((np.arange(count) + jitter * random.random(count)) * step)[random.random(count) >= lost]
    sensor = TransferESN.load(model)
    clean = sensor.predict(TRUTH).dropna()
    expected = make_interp_spline(TRUTH.time[clean.index], clean)(time, extrapolate=False)
    assert np.nanstd(sensor.predict(far(time)) - expected) < 0.005 * TRUTH.z.std()


SPELLINGS = {
    "seconds": lambda time: {"Zeit": time},
    "milliseconds": lambda time: {"t (ms)": np.rint(1000 * time).astype(int)},
    "beside a temperature": lambda time: {"T": 293 + np.sin(time), "t": time},
    "iso": lambda time: {"stamp": stamps(time, "%Y-%m-%dT%H:%M:%S.%fZ")},
    "twelve hours": lambda time: {"Date/Time": stamps(time, "%m/%d/%Y %I:%M:%S.%f %p")},
    "date and clock": lambda time: {
        "Date": stamps(time, "%d.%m.%y"),
        "Time": stamps(time, "%T.%f"),
    },
    "minutes": lambda time: {"elapsed": stamps(time, "%M:%S.%f")},
    "duration": lambda time: {"time": pd.to_timedelta(np.rint(1000 * time), "ms")},
}


def stamps(time, spelling):
    start = pd.Timestamp("2024-01-13 12:00:00")
    return (start + pd.to_timedelta(np.rint(1000 * time), "ms")).strftime(spelling)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(list(SPELLINGS)),
    st.sampled_from([",.", ";,", ";.", "\t.", "\t,", "|."]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["x", "X", "x (µm)"]),
)
def test_predictions_are_the_same_however_spelt(predict, spelling, marks, encoding, name):
    broken = TRUTH[:1200].drop(range(500, 600))  # So that a time that is overlooked shows.
    spelt = pd.DataFrame(SPELLINGS[spelling](broken.time.values) | {name: broken.x.values})
    found = predict(spelt, sep=marks[0], decimal=marks[1], encoding=encoding)
    assert found.iloc[:, -4:].equals(predict(broken).iloc[:, 1:])
    assert found.z[500:502].isna().all()


@pytest.mark.parametrize("unit", ["microseconds", "seconds", "days", "months"])
def test_netcdf_times_in_any_unit(predict, unit):
    seconds = {"microseconds": 1e-6, "seconds": 1, "days": 86400, "months": 2629746}[unit]
    time = "time", EVEN / seconds, {"units": f"{unit} since 2024-01-13"}
    variables = {"x": ("time", TRUTH.x), "date": ("time", np.full(3000, 20240113))}
    assert predict(xr.Dataset(variables, {"time": time})).z.equals(predict(TRUTH).z)


@pytest.mark.parametrize(
    ("file", "frame", "said"),
    [
        ("source", SOURCE[::2], "thinned to 0.02"),
        ("source", near(np.cumsum(0.013 + 0.006 * np.sin(np.arange(7500) / 9))), "interpolated"),
        ("source", with_code(SOURCE, 3000, "x"), "line 3002"),
        ("target", with_code(TARGET, 2500, "x"), "line 2502"),
        ("target", with_code(TARGET, 600, "z"), "line 602"),
    ],
)
def test_a_flawed_source_or_target_fits_as_well(command, predict, caplog, file, frame, said):
    for name, each in ({"source": SOURCE, "target": TARGET} | {file: frame}).items():
        each.to_csv(f"{name}.csv", index=False)
    assert command(FIT).exit_code == 0
    assert said in caplog.text
    # Thinning filters the target's input, which then no longer determines z so exactly.
    assert error(predict(TRUTH, "new.nc"), TRUTH) < (0.1 if "thinned" in said else AS_CLEAN)


def test_sparse_labels_are_used_at_their_own_times(model):
    """Moved to the nearest row, they would be wrong by about 0.2."""
    labels = far(np.sort(RANDOM.uniform(3, 29, 250))).set_index("time").z
    sensor = TransferESN.load(model).adapt(TRUTH.set_index("time").x, labels)
    assert sensor.validation_["z"].rows <= len(labels)
    assert np.nanstd(sensor.predict(TRUTH) - TRUTH.z) < 0.05
    assert sensor.score(TRUTH.set_index("time").x, labels) > 0.9999


@pytest.mark.parametrize(
    ("x", "rows", "said"),
    [
        (
            TRUTH.x / 1000,
            slice(300, 3000),
            r"It runs from -0.01\d+ to 0.01\d+ there, and ran from -1",
        ),
        (TRUTH.x * 1000, slice(300, 3000), r"'x' is out of range"),
        (TRUTH.x.mask(TRUTH.index // 500 == 3, TRUTH.x[1500]), slice(1502, 2000), "lines 1504 to"),
        (TRUTH.x + RANDOM.normal(0, 0.1, 3000), slice(300, 3000), "is noisier than it was"),
    ],
    ids=["smaller units", "larger units", "stuck", "noisy"],
)
def test_unfamiliar_inputs_are_marked_and_their_band_is_widened(
    predict, model, caplog, x, rows, said
):
    found = predict(TRUTH.assign(x=x))
    assert found.extrapolated[rows].all()
    assert not found.extrapolated[: rows.start].any() or rows.start == 300
    assert TRUTH.z.between(found.z_low, found.z_high)[rows].mean() > 0.85
    assert re.search(said, caplog.text)
    flags = TransferESN.load(model).extrapolated(TRUTH.assign(x=x))
    assert flags.tolist() == found.extrapolated.astype(bool).tolist()


def test_a_code_is_bridged_a_spike_is_used_and_both_are_flagged(predict, model, caplog):
    dirty = with_code(TRUTH, 900, "x")
    dirty.loc[2000, "x"] = 700
    found, clean = predict(dirty), predict(TRUTH)
    assert found.z[:2000].values == pytest.approx(clean.z[:2000].values, abs=0.02, nan_ok=True)
    assert abs(found.z - clean.z)[2000:].max() > 1
    assert "counts as missing: line 902" in caplog.text
    assert found.extrapolated[[900, 901, 2000, 2001]].all()
    assert not found.extrapolated[:900].any() and not found.extrapolated[1000:2000].any()
    stream = TransferESN.load(model).stream()
    live = [(stream.step(each), stream.extrapolated)[1] for each in dirty.x]
    assert live == found.extrapolated.astype(bool).tolist()


def test_a_model_remembers_its_units(command):
    for name, frame in {"source": SOURCE, "target": TARGET}.items():
        frame.assign(z=frame.x).rename(columns={"x": "x (bar)"}).to_csv(f"{name}.csv", index=False)
    assert command(FIT, "--size", "10").exit_code == 0
    Path("psi.csv").write_text(Path("target.csv").read_text().replace("bar", "psi"))
    assert "no column 'x (bar)'" in command("predict new.nc psi.csv --out out.csv").stderr


def test_python_refuses_what_the_command_refuses(model):
    with pytest.raises(ValueError, match="there is no column 'x'"):
        TransferESN.load(model).predict(TRUTH.z)
    counted = TransferESN(members=1, size=10).fit(SOURCE.x, 2 * SOURCE.x.rename("z"))
    with pytest.raises(ValueError, match="sampled every 5, too coarsely"):
        counted.predict(SOURCE.x[::5])
