"""The two turbulent flows whose plane z = 0 is to be rebuilt from probes."""

from pathlib import Path

import xarray as xr

from echoshift.systems.navier_stokes.parameters import Parameters
from echoshift.systems.navier_stokes.resumable import simulate

FLOWS = {
    "source": (Parameters(32, 0.064, forcing=2, interval=0.2, spin_up=50, seed=11), 800),
    "target": (
        Parameters(64, 0.0226, forcing=2, interval=0.2, coarse_spin_up=40, spin_up=10, seed=12),
        260,
    ),
}  # With the duration of each.


def plane_of(name: str, checkpoints: str) -> xr.Dataset:
    """Return the velocity on the plane, at the 32² points that both grids have."""
    flow, duration = FLOWS[name]
    checkpoint = Path(checkpoints, f"{name}.npz")
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    found = simulate(flow, duration, checkpoint, plane="z=0", wait=True)
    shared = slice(None, None, flow.grid // FLOWS["source"][0].grid)
    return found[["plane_u", "plane_v", "plane_w"]].isel(x=shared, y=shared).load()
