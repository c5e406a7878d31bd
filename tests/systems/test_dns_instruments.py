"""Snapshots, probes and restarts."""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from echoshift.systems.navier_stokes.initial import given_velocity, taylor_green
from echoshift.systems.navier_stokes.modes import Modes
from echoshift.systems.navier_stokes.parameters import Parameters
from echoshift.systems.navier_stokes.probes import at_points, phase_tables
from echoshift.systems.navier_stokes.series import simulate

FLOW = Parameters(16, 0.16, spin_up=2, coarse_spin_up=1)
LINE = "dns --grid 16 --viscosity 0.16 --spin-up 2 --coarse-spin-up 1 --out run.nc"
ON_GRID = np.array([3, 0, 10]) * 2 * np.pi / 16


def snapshots(folder):
    files = sorted(Path(folder).glob("*.nc"))
    return xr.combine_by_coords(list(map(xr.load_dataset, files)), combine_attrs="override")


@given(
    st.lists(st.tuples(*[st.floats(-10, 10)] * 3), min_size=1, max_size=20),
    st.sampled_from([4, 5, 12, 20]),
)
def test_a_probe_is_exact_anywhere_whatever_grid_the_field_came_from(points, grid):
    modes, (x, y, z) = Modes(12), np.transpose(points)
    found = at_points(modes, given_velocity(modes, taylor_green(grid)), phase_tables(12, points))
    exact = [np.sin(x) * np.cos(y) * np.cos(z), -np.cos(x) * np.sin(y) * np.cos(z), 0 * x]
    assert found[: len(points)] == pytest.approx(np.transpose(exact), abs=1e-13)


def test_snapshots_and_probes_agree_with_the_series_and_leave_it_unchanged(tmp_path):
    series = simulate(FLOW, 3, probes=[(1, 2, 3), ON_GRID], snapshots=tmp_path, snapshot_every=0.6)
    fields, plain = snapshots(tmp_path), simulate(FLOW, 3)
    xr.testing.assert_equal(series[list(plain)], plain)
    assert fields.time.values.tolist() == [0, 0.6, 1.2, 1.8, 2.4, 3]
    then = series.sel(time=fields.time)
    energy = sum((fields[name].astype(float) ** 2).mean(tuple("xyz")) for name in "uvw") / 2
    assert energy.values == pytest.approx(then.energy.values, rel=1e-6)
    for name in "uvw":
        assert fields[name][:, 3, 0, 10].values == pytest.approx(then[f"{name}1"].values, abs=1e-6)


def test_a_restart_on_a_finer_grid_begins_with_the_same_flow_and_can_decay(command):
    assert command(f"{LINE} --duration 2 --snapshots s --snapshot-every 2").exit_code == 0
    again = "dns --initial s/snapshot_000000010.nc --viscosity 0.16 --duration 2"
    assert command(f"{again} --grid 24 --forcing 0 --out finer.nc").exit_code == 0
    end, finer = xr.load_dataset("run.nc").isel(time=-1), xr.load_dataset("finer.nc")
    for name in ("energy", "dissipation"):
        assert finer[name][0].item() == pytest.approx(end[name].item(), rel=1e-6)
    assert (finer.energy.diff("time") < 0).all()
    coarser = simulate(Parameters(8, 0.5, spin_up=0), 0.2, "s/snapshot_000000010.nc")
    assert 0.8 * end.energy < coarser.energy[0] < end.energy


def test_kills_leave_no_snapshot_or_reading_doubled_or_missing(command):
    line = f"{LINE} --duration 200 --checkpoint-every 0.2 --probe 1,2,3"
    line += " --snapshots s --snapshot-every 4"
    for count in (3, 12, 25):
        with subprocess.Popen([sys.executable, "-m", "echoshift", *line.split()]) as process:
            while process.poll() is None and len(list(Path("s").glob("snapshot*"))) < count:
                time.sleep(0.002)
            process.kill()
    assert not Path("run.nc").exists() and command(line).exit_code == 0
    whole = simulate(FLOW, 200, probes=[(1, 2, 3)], snapshots="whole", snapshot_every=4)
    xr.testing.assert_equal(xr.load_dataset("run.nc"), whole)
    xr.testing.assert_equal(snapshots("s"), snapshots("whole"))
    assert len(list(Path("s").iterdir())) == 51


def test_instruments_can_be_added_to_a_checkpoint_but_not_dropped(command, caplog):
    assert command(f"{LINE} --duration 1").exit_code == 0
    assert (
        command(f"{LINE} --duration 2 --probe 1,2,3 --snapshots s --snapshot-every 1").exit_code
        == 0
    )
    found, whole = xr.load_dataset("run.nc").u0, simulate(FLOW, 2, probes=[(1, 2, 3)]).u0
    assert found[:6].isnull().all() and found[6:].equals(whole[6:])
    assert snapshots("s").time.values.tolist() == [1, 2]
    assert "no values before" in caplog.text and "before the checkpoint" in caplog.text
    assert "has the probes 1.0,2.0,3.0" in command(f"{LINE} --duration 3").stderr


def test_another_runs_snapshots_are_kept(command):
    line = f"{LINE} --duration 1 --snapshots s --snapshot-every 1"
    assert command(line).exit_code == 0
    before = snapshots("s")
    assert "not from this run" in command(line, "--seed", "1", "--out", "other.nc").stderr
    assert snapshots("s").identical(before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--snapshots s --snapshot-every 0.2", "11 snapshots need 0.000901 GB in s, and only"),
        ("--snapshots s --snapshot-every 0.3", "whole number of intervals of 0.2"),
        ("--snapshots s", "both a folder and"),
        ("--probe 1,2", "three finite numbers"),
        ("--probe 1,2,pi", "three numbers"),
    ],
)
def test_bad_instruments_are_refused_before_any_work(command, monkeypatch, options, message):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=500_000))
    assert message in command(f"{LINE} --duration 2 {options}").stderr
    assert not list(Path().rglob("*.n[cp]*[!k]")) and not Path("run.nc").exists()


def test_an_unforced_flow_decays_to_rest():
    series = simulate(Parameters(16, 0.5, forcing=0), 300)
    assert np.log(series.energy[50] / series.energy[100]) == pytest.approx(2 * 0.5 * 10, rel=1e-3)
    assert series.energy[-1] < 1e-60 and np.isfinite(series.reynolds).all()


def test_the_expected_cost_counts_the_steps_that_viscosity_needs():
    thin, thick = (Parameters(8, viscosity, spin_up=0) for viscosity in (30, 300))
    steps = [simulate(flow, 0.2).steps[-1].item() for flow in (thin, thick)]
    ratio = thick.expected_core_seconds(0.2) / thin.expected_core_seconds(0.2)
    assert ratio == pytest.approx(steps[1] / steps[0], rel=0.02)
