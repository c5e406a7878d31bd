"""Grids, modes and the local model, against exact answers."""

from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from echoshift import place_sensors
from echoshift.fields import grid as grids
from echoshift.fields.basis import Decomposition
from echoshift.fields.field import Field, is_field
from echoshift.fields.grid import surveyed
from echoshift.fields.lattice import Lattice
from echoshift.fields.opening import opened
from echoshift.fields.patches import Patches
from echoshift.fields.plot import spectrum
from echoshift.systems import generalised_kuramoto, kuramoto_sivashinsky


def noise(*shape, seed=0):
    values = np.random.default_rng(seed).normal(size=shape)
    return xr.DataArray(values, dims=("time", *"xyz"[: len(shape) - 1]), name="u")


def test_what_is_a_field():
    labelled = noise(5, 20).assign_coords(x=[f"c{k}" for k in range(20)])
    fields = noise(5, 9), noise(5, 2, 2), noise(5, 3).to_dataset(), [noise(5, 9)], "a folder"
    series = noise(5, 8), labelled, noise(5, 20).rename(x="member"), np.zeros((5, 9, 9))
    assert all(map(is_field, fields)) and not any(map(is_field, series))
    assert not is_field(noise(5, 20), runs="x")


@given(st.lists(st.integers(2, 5), min_size=1, max_size=3), st.randoms())
def test_rows_give_back_the_field_in_any_order_of_its_dimensions(shape, random):
    field = noise(6, *shape).assign_coords(x=np.arange(shape[0])[::-1]).assign_attrs(units="K")
    field[:, *[0] * len(shape)] = np.nan
    grid = surveyed(Field.of(field), 0)[0]
    other = Field.of(field.transpose(*random.sample(field.dims, field.ndim)).sortby("x"))
    rows = grid.read(grid.runs(other)[0], slice(None))
    assert rows.shape == (6, np.prod(shape) - 1)
    back = grid.dataset(other.frames[0], rows).u
    xr.testing.assert_allclose(back, field)
    assert back.attrs == field.attrs


@pytest.mark.parametrize("shape", [(30, 80), (80, 30)])
def test_the_modes_are_those_of_the_svd(shape):
    rows = noise(*shape).values * np.geomspace(1, 0.01, shape[1])
    found = Decomposition.of(rows.copy(), 5)
    _, values, vectors = np.linalg.svd(rows - rows.mean(axis=0))
    assert abs(found.modes.T @ vectors[:5].T) == pytest.approx(np.eye(5), abs=1e-8)
    assert found.energies == pytest.approx(values[:5] ** 2 / len(rows))


def test_what_modes_leave_out_is_measured_on_snapshots_that_they_have_not_seen():
    """Twenty modes hold two thirds of thirty snapshots of noise, and hardly any of a new one."""
    assert Decomposition.of(noise(30, 2000).values, 20).left[-1] == pytest.approx(1, abs=0.1)


def test_gaps_are_filled_from_the_modes(waves):
    grid, sample = surveyed(field := Field.of(waves), 0)
    rows = grid.read(field.runs[0], [7, 8])
    gappy = np.where(np.arange(rows.shape[1]) < [[20], [60]], np.nan, rows)
    filled = Decomposition.of(sample, 2).basis(2).filled(gappy)
    assert filled[0] == pytest.approx(rows[0]) and np.isnan(filled[1, :60]).all()


@pytest.mark.parametrize(
    ("end", "closed", "ending"),
    [(1, False, "periodic"), (1, True, "repeated"), (0.6, True, "open")],
)
def test_the_ends_of_an_axis(end, closed, ending):
    x = np.linspace(0, 2 * np.pi * end, 30, endpoint=closed)
    field = noise(20, 30).copy(data=np.sin(x - np.arange(20)[:, None]))
    assert Lattice.of(*surveyed(Field.of(field), 0)).endings == [ending]


@pytest.mark.parametrize("shape", [(30,), (6, 7), (4, 5, 4)])
@pytest.mark.parametrize("ending", ["open", "periodic"])
def test_a_step_on_the_whole_grid_is_what_the_patches_were_taught(shape, ending):
    data = xr.Dataset({"u": noise(3, *shape), "v": noise(3, *shape, seed=1)})
    data = data.where(noise(1, *shape, seed=2)[0] > -1)
    grid, sample = surveyed(field := Field.of(data), 0)
    lattice = Lattice.on(grid, [ending] * len(shape))
    patches = Patches.of(grid, lattice, [(field.runs[0], np.array([2]))], 1000, 0)
    model = patches.untrained({"nodes": 5, "stencil": 7, "delays": 2, "input_scale": 1}, 0)
    model = replace(model, readout=np.random.default_rng(0).normal(size=model.readout.shape))
    ((features, changes),) = patches.examples(model, 1000, 0, 0)
    snapshots = sample.reshape(3, 2, -1)
    step = next(model.run(lattice, snapshots[None, 1::-1], np.array([[-1e9] * 2, [1e9] * 2])))[0]
    taught = features @ model.readout - changes
    assert np.sort(taught, axis=0) == pytest.approx(np.sort((step - snapshots[2]).T, axis=0))


@pytest.mark.parametrize("time", ["dimension", "scalar", "name"])
def test_a_folder_of_snapshots_is_one_field(time, waves, tmp_path):
    for row in range(11):
        snapshot = waves.isel(time=[row] if time == "dimension" else row, drop=time == "name")
        snapshot.to_netcdf(tmp_path / f"step{row}.nc")
    found = opened(tmp_path, ["SST"]).SST
    xr.testing.assert_equal(found, waves[:11].drop_vars(["time"] * (time == "name")))
    assert found[[1, 9], 5, ::2].values == pytest.approx(waves[[1, 9], 5, ::2].values)
    snapshot[..., :5].to_netcdf(tmp_path / "step11.nc")
    with pytest.raises(ValueError, match=r"step11\.nc has other variables or another grid"):
        opened(tmp_path)


def test_a_long_field_is_read_in_blocks(monkeypatch, tmp_path):
    monkeypatch.setattr(grids, "BLOCK_VALUES", 1000)
    monkeypatch.setattr(grids, "SAMPLE_VALUES", 1000)
    noise(500, 10, 10).to_netcdf(tmp_path / "u.nc")
    grid, sample = surveyed(field := Field.of(tmp_path / "u.nc"), 0)
    assert len(sample) == grids.FEWEST_SAMPLED
    assert [len(each) for each in grid.blocks(field.runs[0])] == [10] * 50
    assert not field.parts[0].u.variable._in_memory


def test_each_independent_patch_gets_one_sensor_and_land_gets_none():
    pattern = np.kron(np.diag([3, 2, 1]), np.hanning(9))
    field = noise(200, 27).copy(data=noise(200, 3).values @ pattern)
    field = field.assign_coords(x=10 + np.arange(27)).where(np.arange(27) != 4)
    places = place_sensors(field, 3)
    assert ((places["x"].values - 10) // 9).tolist() == [0, 1, 2]
    assert field.sel(places).dims == ("time", "sensor") and field.sel(places).notnull().all()
    with pytest.raises(ValueError, match="from 1 to 26"):
        place_sensors(field, 27)


def test_the_spectrum_sums_to_the_variance_and_finds_the_wave():
    x = (np.arange(64) + 0.5) / 64
    waves, power = spectrum(3 * np.cos(2 * np.pi * 5 * x)[None])
    assert (waves[power.argmax()], power.sum()) == (5, pytest.approx(4.5))


def test_the_two_kuramoto_solvers_agree(chaos):
    field = chaos(9, points=48).values
    system = kuramoto_sivashinsky.dynamics(length=36, points=48)
    assert system.trajectories(field[:1], 8)[:, 0] == pytest.approx(field[1:], abs=1e-6)


def test_dispersion_moves_a_small_wave_at_its_exact_speed():
    """On a line this short every wave decays, and the longest soon goes alone."""
    u = generalised_kuramoto.simulate(0.25, length=6, points=16, dispersion=0.3, spin_up=100).u[0]
    before, after = np.fft.rfft(u.values)[:, 1]
    k = 2 * np.pi / 6
    assert after / before == pytest.approx(np.exp((k**2 - k**4 + 0.3j * k**3) / 4), rel=1e-6)
