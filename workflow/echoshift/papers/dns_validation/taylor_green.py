"""Checks of the DNS: a decay for which there are published tables."""

import xarray as xr

from echoshift.systems.navier_stokes.initial import taylor_green
from echoshift.systems.navier_stokes.parameters import Parameters
from echoshift.systems.navier_stokes.series import simulate


def taylor_green_decay(grid: int, reynolds: float, duration: float, interval: float) -> xr.Dataset:
    """The Taylor-Green vortex with no force, ν = 1 / Re."""
    flow = Parameters(grid, 1 / reynolds, forcing=0, interval=interval, spin_up=0)
    return simulate(flow, duration, taylor_green(grid))
