"""`echoshift dns`: its files, its checkpoints and its refusals."""

import errno
import itertools
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from filelock import FileLock

from echoshift import progress
from echoshift.systems.navier_stokes import checkpoint, resumable
from echoshift.systems.navier_stokes.parameters import SOLVER_VERSION, Parameters
from echoshift.systems.navier_stokes.series import simulate
from echoshift.systems.navier_stokes.velocity_field import read_field
from flows import REFERENCE, reference_field

FLOW = "dns --grid 16 --viscosity 0.16 --spin-up 1 --coarse-spin-up 1 --out run.nc"
SAVED = Path("run.nc.checkpoint.npz")


def uninterrupted(duration, **changes):
    return simulate(Parameters(16, 0.16, spin_up=1, coarse_spin_up=1, **changes), duration)


def field_dataset(grid):
    position = np.arange(grid) * 2 * np.pi / grid
    parts = {
        name: (tuple("xyz"), part) for name, part in zip("uvw", reference_field(grid), strict=True)
    }
    return xr.Dataset(parts, dict.fromkeys("xyz", position))


def test_a_series_is_labelled_and_has_its_provenance(command):
    assert command(f"{FLOW} --duration 2 --seed 5").exit_code == 0
    series = xr.load_dataset("run.nc")
    assert series.time.values == pytest.approx(np.arange(11) * 0.2)
    assert all("long_name" in variable.attrs for variable in series.variables.values())
    assert (series.grid, series.viscosity, series.forcing, series.seed) == (16, 0.16, 2, 5)
    assert "pyfftw" in series.libraries


def test_stops_and_a_kill_change_no_bit(command):
    line = f"{FLOW} --duration 600 --checkpoint-every 0.05"
    for number in (signal.SIGTERM, signal.SIGKILL, signal.SIGINT, signal.SIGUSR1):
        before = SAVED.stat().st_mtime_ns if SAVED.exists() else 0
        with subprocess.Popen(
            [sys.executable, "-m", "echoshift", *line.split()], stderr=subprocess.PIPE, text=True
        ) as process:
            while process.poll() is None and not (
                SAVED.exists() and SAVED.stat().st_mtime_ns > before
            ):
                time.sleep(0.005)
            time.sleep(0.03)
            process.send_signal(number)
            said = process.communicate()[1]
        assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)
        assert ("resuming" in said) == bool(before)
        assert not Path("run.nc").exists()
    assert command(line).exit_code == 0
    xr.testing.assert_equal(xr.load_dataset("run.nc"), uninterrupted(600))


def test_a_run_resumes_between_two_distant_samples(command, monkeypatch):
    save, saves = checkpoint.save, itertools.count()

    def fill_the_disk_at_the_fourth(latest, path):
        if next(saves) == 3:
            assert latest.state.since_tick > 0
            monkeypatch.setattr(np, "savez", lambda file, **_: (file.write(b"PK"), full())[1])
        save(latest, path)

    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    line = f"{FLOW} --interval 20 --duration 40 --checkpoint-every 1e-9"
    with monkeypatch.context() as monkeypatch:
        monkeypatch.setattr(checkpoint, "save", fill_the_disk_at_the_fourth)
        result = command(line)
    assert result.exit_code == 1
    assert "No space left on device" in result.stderr
    assert not list(Path().glob("*partial*"))
    assert command(line).exit_code == 0
    xr.testing.assert_equal(xr.load_dataset("run.nc"), uninterrupted(40, interval=20))


def test_a_longer_duration_extends_and_a_shorter_one_trims(command):
    for duration in (2, 5):
        assert command(f"{FLOW} --duration {duration}").exit_code == 0
        xr.testing.assert_equal(xr.load_dataset("run.nc"), uninterrupted(duration))
    command(f"{FLOW} --duration 1")
    xr.testing.assert_equal(
        *(s.drop_vars("vorticity") for s in (xr.load_dataset("run.nc"), uninterrupted(1)))
    )


@pytest.mark.parametrize("harm", ["other viscosity", "truncated", "one bit", "empty"])
def test_a_foreign_or_damaged_checkpoint_is_left_alone(command, harm):
    command(f"{FLOW} --duration 1")
    whole = SAVED.read_bytes()
    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    SAVED.write_bytes(
        {"truncated": whole[:middle], "one bit": flipped, "empty": b""}.get(harm, whole)
    )
    before = SAVED.read_bytes(), Path("run.nc").read_bytes()
    result = command(f"{FLOW} --duration 2" + " --viscosity 0.2" * (harm == "other viscosity"))
    assert result.exit_code == 1
    assert (
        "viscosity = 0.16, not 0.2" if harm == "other viscosity" else "damaged"
    ) in result.stderr
    assert (SAVED.read_bytes(), Path("run.nc").read_bytes()) == before


def test_python_resumes_too_and_in_any_thread(tmp_path):
    flow = Parameters(16, 0.16, spin_up=1, coarse_spin_up=1)
    resumable.simulate(flow, 1, tmp_path / "run.npz")
    with ThreadPoolExecutor() as pool:
        series = pool.submit(resumable.simulate, flow, 2, str(tmp_path / "run.npz")).result()
    xr.testing.assert_equal(series, uninterrupted(2))


def test_a_checkpoint_is_found_by_its_parameters_and_the_solvers_version(tmp_path, monkeypatch):
    flow, earlier = Parameters(8, 1, spin_up=0), tmp_path / "0-any-name.npz"
    resumable.simulate(flow, 0.4, earlier)
    assert checkpoint.locate(tmp_path, flow) == earlier
    others = {checkpoint.locate(tmp_path, Parameters(8, 2, spin_up=0))}
    monkeypatch.setattr(checkpoint, "SOLVER_VERSION", SOLVER_VERSION + 1)
    others.add(checkpoint.locate(tmp_path, flow))
    assert len(others - {earlier}) == 2
    with pytest.raises(ValueError, match="solver_version = "):
        resumable.simulate(flow, 0.4, earlier)


def test_two_processes_never_share_a_checkpoint(command, monkeypatch):
    monkeypatch.setattr(resumable, "LOCK_SECONDS", 0)
    with FileLock(f".{SAVED}.lock"):
        assert "another process" in command(f"{FLOW} --duration 1").stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--grid 32 --viscosity 0.008", "Use grid 128"),
        ("--grid 2048 --viscosity 0.1 --scheme paper", "GiB of memory"),
        ("--grid 15 --viscosity 1", "grid must be even"),
        ("--grid 16 --viscosity nan", "viscosity must be positive"),
        ("--grid 16 --viscosity 1 --interval 0.3", "not a whole number of intervals"),
        ("--grid 32 --viscosity 0.064 --dt 0.2", "diverged at t ="),
    ],
)
def test_a_hopeless_run_is_one_line_and_no_series(command, options, message):
    result = command(f"dns --duration 1 --out run.nc {options}")
    assert result.exit_code == 1
    assert message in result.stderr.splitlines()[-1]
    assert not Path("run.nc").exists()


def test_an_initial_field_starts_at_time_zero(command):
    field_dataset(32).to_netcdf("field.nc")
    line = (
        "dns --grid 32 --viscosity 0.064 --forcing 1 --duration 2 --initial field.nc --out run.nc"
    )
    assert command(line).exit_code == 0
    assert xr.load_dataset("run.nc").energy[[0, -1]].values == pytest.approx(
        [0.201875, REFERENCE[2][0]], rel=1e-4
    )
    (2 * field_dataset(32)).to_netcdf("field.nc")
    assert "from another run, with initial" in command(line).stderr
    field_dataset(32).isel(x=slice(None, None, 2)).to_netcdf("field.nc")
    assert "on a cubic grid" in command(line, "--out", "other.nc").stderr


@pytest.mark.parametrize(
    "resave",
    [
        lambda field: field.transpose("z", "y", "x"),
        lambda field: field.rename(u="U", v="V", w="W", x="X"),
        lambda field: field.expand_dims(time=[3.0]),
        lambda field: field.drop_vars(["x", "y", "z"]),
        lambda field: field.isel(y=slice(None, None, -1)),
        lambda field: field.roll(x=4).assign_coords(x=field.x - np.pi),
    ],
)
def test_a_field_saved_another_way_is_the_same_field(tmp_path, resave):
    resave(field_dataset(8)).to_netcdf(tmp_path / "field.nc")
    assert np.array_equal(read_field(tmp_path / "field.nc"), reference_field(8))


def test_without_a_terminal_progress_is_a_log_line(monkeypatch, caplog):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    with caplog.at_level("INFO", "echoshift"), progress.progress(0, 8) as report:
        report(2, "t = 2")
    assert caplog.messages == ["t = 2, 25%, 00:00 left"]


def test_the_solver_needs_neither_snakemake_nor_netcdf4():
    script = (
        "import sys; sys.modules.update(snakemake=None, netCDF4=None, filelock=None);"
        "from echoshift.systems.navier_stokes.series import *;"
        "print(simulate(Parameters(8, 1, spin_up=0), 0.4).energy.size)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "3\n"


def test_timed_plans_repeat_and_a_checkpoint_keeps_its_own(tmp_path, monkeypatch):
    flow, cache = Parameters(48, 0.05, spin_up=0), tmp_path / "cache"
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    whole = simulate(flow, 0.4)
    xr.testing.assert_equal(simulate(flow, 0.4), whole)
    resumable.simulate(flow, 0.2, tmp_path / "run.npz")
    (kept,) = cache.glob("echoshift/*.txt")
    kept.write_bytes(b"\xff\xfe damaged")
    simulate(flow, 0.2)
    assert kept.read_text().startswith("(fftw")

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "run.npz"))  # No folder can be made there.
    xr.testing.assert_equal(resumable.simulate(flow, 0.4, tmp_path / "run.npz"), whole)
    estimated = simulate(flow, 0.4)
    xr.testing.assert_allclose(estimated.energy, whole.energy, rtol=1e-6)

    # A checkpoint from before plans were timed goes on with estimated ones.
    resumable.simulate(flow, 0.2, tmp_path / "old.npz")
    old = checkpoint.load(tmp_path / "old.npz", {})
    checkpoint.save(replace(old, wisdom=None), tmp_path / "old.npz")
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    xr.testing.assert_equal(resumable.simulate(flow, 0.4, tmp_path / "old.npz"), estimated)
