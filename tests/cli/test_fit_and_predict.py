"""`echoshift fit` and `echoshift predict`."""

import os
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from echoshift import TransferESN
from echoshift.recordings import netcdf_tables, table

FIT = "fit --source source.csv --target target.csv --input x --output z --model model.nc"
FIT += " --members 2 --size 20"


@pytest.fixture
def frames(command, lorenz_frames):
    for name, frame in zip(("source", "target", "rest"), lorenz_frames, strict=True):
        frame.to_csv(f"{name}.csv")
    return lorenz_frames


@pytest.fixture(scope="module")
def adapted(lorenz_frames):
    source, target, _ = (each.reset_index() for each in lorenz_frames)
    model = TransferESN(members=2, size=20).fit(source[["time", "x"]], source.z)
    return model.adapt(target[["time", "x"]], target.z)


@pytest.fixture
def saved(frames, adapted):
    """The model that FIT writes, without the time of another fit."""
    adapted.save("model.nc")


def predictions(name="out.csv"):
    return pd.read_csv(name)


def test_the_commands_equal_the_estimator(command, frames, monkeypatch):
    source, target, rest = frames
    said = command(FIT).stdout
    assert all(
        re.search(rf"{method} +\d", said) for method in ("transfer", "scratch", "reuse", "linear")
    )
    assert Path("model.pdf").read_bytes().startswith(b"%PDF")
    monkeypatch.setattr(table, "BLOCK_BYTES", 20_000)
    assert command("predict model.nc rest.csv --out out.csv").exit_code == 0
    found = predictions()
    assert list(found) == ["time", "z", "z_low", "z_high", "extrapolated"]
    assert found.time.values == pytest.approx(rest.index.values, rel=1e-14)
    model = TransferESN(members=2, size=20).fit(source.x, source.z).adapt(target.x, target.z)
    np.testing.assert_allclose(
        found[["z", "z_low", "z_high"]].T,
        [model.predict(rest.x), *model.predict_band(rest.x)],
        atol=1e-6,
    )


def test_netcdf_with_members_and_dates_in_and_out(command, frames):
    def dated(frame):
        stamps = pd.Timestamp("2024-03-01") + pd.to_timedelta(np.arange(len(frame)), "min")
        return frame.set_axis(stamps.rename("time")).to_xarray()

    dated(frames[0]).to_netcdf("source.nc")
    dated(frames[1]).to_dataframe().to_csv(
        "target.csv", date_format="%d.%m.%Y %H:%M", sep=";", decimal=","
    )
    rest = xr.concat([dated(frames[2]), dated(-frames[2])], "member")
    rest.to_netcdf("rest.nc")
    assert command(FIT.replace("source.csv", "source.nc")).exit_code == 0
    for name in ("out.nc", "out.csv"):
        assert command(f"predict model.nc rest.nc --out {name}").exit_code == 0
    found, text = xr.load_dataset("out.nc"), predictions()
    assert (found.time == rest.time).all()
    np.testing.assert_allclose(found.z, TransferESN.load("model.nc").predict(rest.x), atol=1e-6)
    np.testing.assert_allclose(text.z, found.z.values.ravel(), rtol=1e-13)
    assert text.iloc[-1, :2].tolist() == [1, "2024-03-03T18:40:00"]


@pytest.mark.usefixtures("saved")
def test_a_model_serves_as_the_source_and_infinity_is_reuse(command, frames):
    again = "fit --source model.nc --input x --output z --mu inf"
    for name in ("target", "rest"):
        assert command(f"{again} --target {name}.csv --model {name}.nc").exit_code == 0
    assert np.array_equal(
        *(TransferESN.load(f"{n}.nc").predict(frames[0].x)[5.0:] for n in ("target", "rest"))
    )


def test_without_a_target_and_with_a_test(command, frames):
    said = command(FIT.replace("--target", "--test")).stdout
    target, model = frames[1], TransferESN.load("model.nc")
    error, score = (
        np.sqrt(((model.predict(target.x) - target.z) ** 2).mean()),
        model.score(target.x, target.z),
    )
    low, high = model.predict_band(target.x)
    assert re.search(rf"test +{error:.3g} +{score:.6g} ", said)
    assert f"covers {target.z.between(low, high)[low.notna()].mean():.0%}" in said
    assert "The nonlinear model helps" in said
    assert said.startswith(model.report(target.x, target.z))


@pytest.mark.usefixtures("saved")
def test_a_gap_keeps_its_rows_and_is_reported(command, frames, caplog):
    broken = frames[2].drop(frames[2].index[2000:2005])
    broken.iloc[3000:3004, 0] = np.nan
    broken.to_csv("rest.csv")
    command("predict model.nc rest.csv --out out.csv")
    washout = TransferESN.load("model.nc").washout_
    empty = [*range(washout), *range(2000, 2000 + washout), *range(3000, 3004 + washout)]
    assert np.flatnonzero(predictions().z.isna()).tolist() == empty
    assert (
        "at lines 3002 to 3005; it is split by a gap, and warms up again, at line 2002"
        in caplog.text
    )


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (
            lambda frame: frame.iloc[::5],
            "target.csv is sampled every 0.05, too coarsely",
        ),
        (
            lambda frame: frame.rename(columns={"x": "u"}),
            "no column 'x'; the columns are time, u, y, z",
        ),
        (lambda frame: frame.assign(x=0.1), "'x' is constant in the target"),
        (lambda frame: frame.iloc[:12], "too few rows"),
        (lambda frame: frame.assign(z=np.nan), "too few rows"),
        (lambda frame: frame.assign(z=frame.z / (frame.index != 1)), "line 102: 'z' is infinite"),
    ],
)
def test_a_bad_target_is_one_line_and_harms_nothing(command, frames, harm, message):
    frames[0].assign(z=frames[0].x).to_csv("source.csv")  # This is quick to fit.
    harm(frames[1]).to_csv("target.csv")
    Path("model.nc").write_text("earlier work")
    result = command(FIT)
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert message in result.stderr
    assert Path("model.nc").read_text() == "earlier work"
    assert not Path("model.pdf").exists()


@pytest.mark.usefixtures("saved")
def test_a_failed_prediction_harms_nothing(command, frames, monkeypatch):
    Path("out.csv").write_text("earlier work")
    frames[2].to_xarray().to_netcdf("series.nc")
    Path("cut.nc").write_bytes(Path("model.nc").read_bytes()[:5000])
    Path("late.csv").write_text(Path("rest.csv").read_text() + "40.01,oops,1,1\n")
    frames[2].iloc[::9].to_csv("slow.csv")
    monkeypatch.setattr(table, "BLOCK_BYTES", 20_000)
    failures = {
        "rest.csv rest.csv": "not an echoshift model",
        "series.nc rest.csv": "not an echoshift model",
        "cut.nc rest.csv": "cut.nc",
        "model.nc late.csv": "line 4003",
        "model.nc slow.csv": "sampled every 0.09",
        "model.nc out.csv": "would be overwritten",
    }
    for files, message in failures.items():
        result = command(f"predict {files} --out out.csv")
        assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
        assert message in result.stderr
        assert Path("out.csv").read_text() == "earlier work"


def test_a_column_name_stays_text(command, frames):
    name = r"=1+$\oops$, z"
    for file, frame in zip(("source", "target"), frames, strict=False):
        frame.assign(**{name: frame.x}).to_csv(f"{file}.csv")
    assert command(FIT.replace("--output z", ""), "--output", name).exit_code == 0
    for out in ("out.csv", "out.nc"):
        assert command(f"predict model.nc rest.csv --out {out}").exit_code == 0
    assert list(predictions())[1] == "'" + name


@pytest.mark.usefixtures("saved")
def test_memory_does_not_grow_with_the_recording(command, frames, monkeypatch):
    monkeypatch.setattr(netcdf_tables, "CHUNK_ROWS", 5000)
    peaks = []
    for rows in (20_000, 200_000):
        time = np.arange(rows) / 100
        xr.Dataset({"x": ("time", np.sin(time))}, {"time": time}).to_netcdf("long.nc")
        tracemalloc.start()
        assert command("predict model.nc long.nc --out out.nc").exit_code == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_the_tutorial_runs(tmp_path):
    page = (Path(__file__).parents[2] / "docs/tutorial.md").read_text()
    script = "\n".join(re.findall(r"```bash\n(.*?)```", page, re.DOTALL))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    said = subprocess.check_output(
        ["bash", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, text=True
    )
    assert float(re.search(r"transfer +([\d.]+)", said)[1]) < 0.001
    assert float(re.search(r"R² = ([\d.]+)", said)[1]) > 0.999
