import numpy as np
import pytest
import xarray as xr

from echoshift import Forecaster, TransferESN
from echoshift.systems import generalised_kuramoto


def kuramoto(rows, points=48, seed=0, **constants):
    run = generalised_kuramoto.simulate(
        (rows - 1) / 4, length=0.75 * points, points=points, seed=seed, spin_up=100, **constants
    )
    return run.u[0].assign_attrs(units="m/s")


@pytest.fixture(scope="session")
def chaos():
    """Makes Kuramoto-Sivashinsky fields of one spacing."""
    return kuramoto


@pytest.fixture(scope="session")
def local():
    return Forecaster().fit(kuramoto(400))


@pytest.fixture(scope="session")
def waves():
    """Two standing waves on a sea with an island, hourly, with latitudes from north to south."""
    times = np.datetime64("2020-01-01", "ns") + np.arange(300) * np.timedelta64(1, "h")
    coordinates = {"time": times, "lat": np.linspace(60, 50, 8), "lon": np.arange(10.0)}
    t, y, x = np.ix_(np.arange(300), np.linspace(0, 3, 8), np.linspace(0, 3, 10))
    values = 280 + y + np.sin(t / 5) * np.sin(x) * np.cos(y) + np.cos(t / 3) * x * y / 4
    values[:, 2:4, 3] = np.nan
    return xr.DataArray(values, coordinates, name="sst", attrs={"units": "K"})


@pytest.fixture(scope="session")
def reduced(waves):
    return Forecaster().fit(waves[:250])


def pulse(rows, width=2.0, start=0):
    t, x = np.arange(start, start + rows)[:, None], np.linspace(0, 2 * np.pi, 40, endpoint=False)
    values = np.exp(width * np.cos(x - 0.11 * t - 1.5 * np.sin(0.031 * t)))
    values += 0.01 * np.random.default_rng(start).normal(size=values.shape)
    return xr.DataArray(values, {"time": 0.5 * t[:, 0], "x": x}, name="w", attrs={"units": "Pa"})


@pytest.fixture(scope="session")
def pulses():
    """Makes a pulse that travels at a changing speed, which no linear map gives from two points."""
    return pulse


@pytest.fixture(scope="session")
def rebuilder():
    return TransferESN(members=2, size=60).fit(pulse(700)[:, [0, 10]], pulse(700))
