"""Fields through the commands."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from echoshift import TransferESN


def succeeded(result):
    assert result.exit_code == 0, result.output
    return result.output


def test_a_forecast_keeps_the_fields_coordinates_units_and_mask(command, waves):
    waves[:250].rename(time="valid_time").to_netcdf("sea.nc")
    waves[200:].rename(time="valid_time").to_netcdf("test.nc")
    line = "forecast sea.nc --steps 5 --out out.nc"
    said = succeeded(command(f"{line} --output s* --test test.nc --save model.nc --samples 3"))
    assert "RMSE on the test" in said and Path("out.pdf").stat().st_size > 5000
    found = xr.load_dataset("out.nc").rename(valid_time="time")
    xr.testing.assert_allclose(found.sst, waves[250:255])
    assert (found.sst_low.units, found.sst_samples.shape) == ("K", (3, 5, 8, 10))
    assert found.extrapolated.values.tolist() == [0] * 5
    succeeded(command(f"{line} --model model.nc"))
    xr.testing.assert_equal(xr.load_dataset("out.nc").sst, found.sst.rename(time="valid_time"))
    assert "must end in .nc" in command("forecast sea.nc --output sst --steps 1 --out a.csv").output


def test_a_second_dimension_is_space_unless_it_is_named_as_runs(command, local, chaos):
    (field := chaos(5)).to_netcdf("line.nc")
    local.save("model.nc")
    succeeded(command("forecast line.nc --model model.nc --steps 9 --out out.nc"))
    xr.testing.assert_equal(xr.load_dataset("out.nc").u, local.predict(field, 9))
    tones = np.sin(np.arange(200)[:, None] / 5 + np.arange(3))
    xr.DataArray(tones, dims=("time", "shot"), name="u").to_netcdf("shots.nc")
    succeeded(command("forecast shots.nc --output u --runs shot --steps 2 --out out.csv"))
    assert pd.read_csv("out.csv").shot.tolist() == [0, 0, 1, 1, 2, 2]


def test_probes_in_a_folder_rebuild_its_field_and_a_table_of_them_does_too(command, pulses):
    field = pulses(160)
    data = field.to_dataset().assign(p1=field[:, 0].drop_vars("x"), p2=field[:, 10].drop_vars("x"))
    Path("run").mkdir()
    for first in range(0, 160, 40):
        data.isel(time=slice(first, first + 40)).to_netcdf(f"run/part{first}.nc")
    line = "fit --source run --test run --input p* --output w --members 1 --size 30"
    assert "w (Pa) on 40 points" in succeeded(command(f"{line} --model model.nc --sweep sweep.nc"))
    assert "among the snapshots" in command(f"{line} --model run/model.nc").output
    expected = TransferESN.load("model.nc").predict(data[["p1", "p2"]]).w
    data[["p1", "p2"]].to_dataframe().to_csv("probes.csv")
    for file in ("run", "probes.csv"):
        succeeded(command(f"predict model.nc {file} --out out.nc"))
        found = xr.load_dataset("out.nc")
        xr.testing.assert_allclose(found.w, expected)
        assert (found.w_low < found.w_high)[-1].all() and found.extrapolated.dims == ("time",)
    again = "fit --source model.nc --target run --input p? --output w --model adapted.nc"
    assert "target rows" in succeeded(command(again))


def test_a_field_infers_a_series(command, waves):
    waves.to_dataset().assign(mean=waves.mean(["lat", "lon"])).to_netcdf("sea.nc")
    succeeded(command("fit --source sea.nc --input sst --output mean --members 1 --model m.nc"))
    succeeded(command("predict m.nc sea.nc --out out.csv"))
    last = pd.read_csv("out.csv").iloc[-1]
    assert (last["time"], last["mean"]) == ("2020-01-13T11:00:00", pytest.approx(waves[-1].mean()))


def test_a_pattern_names_columns_of_a_table_but_a_column_called_so_comes_first(command):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(99, 2)), columns=["u1", "U2 (m/s)"])
    table = table.assign(uw=table.u1 + table["U2 (m/s)"])
    line = "fit --source a.csv --input u* --output uw --members 1 --model m.nc"
    for columns, inputs in (({}, ["u1", "U2 (m/s)"]), ({"u1": "u*"}, ["u*"])):
        table.rename(columns=columns).to_csv("a.csv", index=False)
        succeeded(command(line))
        assert TransferESN.load("m.nc").feature_names_in_.tolist() == inputs
    table.to_csv("a.csv", index=False)
    assert "no column 'u*'" in command("predict m.nc a.csv --out out.csv").output


@pytest.mark.parametrize("plane", ["x=1", "Z = 0.7"])
def test_a_plane_of_the_dns_agrees_with_probes_and_survives_a_restart(command, plane):
    axis, step = plane[0].lower(), 2 * np.pi / 16
    probe = f"1,{3 * step},{5 * step}" if axis == "x" else f"{3 * step},{5 * step},0.7"
    line = f"dns --grid 16 --viscosity 0.16 --spin-up 1 --probe {probe} --out flow.nc --duration"
    for duration in (0.4, 1):
        succeeded(command(f"{line} {duration}", "--plane", plane))
    flow = xr.load_dataset("flow.nc")
    assert flow.plane_u.dims == ("time", *"xyz".replace(axis, "")) and flow.sizes["time"] == 6
    for name in "uvw":
        assert flow[f"plane_{name}"][:, 3, 5].values == pytest.approx(flow[f"{name}0"], abs=1e-5)
    succeeded(command(f"{line} 1.4 --plane y=0"))
    assert xr.load_dataset("flow.nc").plane_u[:, 0, 0].isnull().values.tolist() == [1] * 5 + [0] * 3
    assert "such as z=0" in command(f"{line} 1 --plane 3").output
