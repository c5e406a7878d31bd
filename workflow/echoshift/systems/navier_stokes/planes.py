"""The velocity on one plane at every interval, as the exact sum of its Fourier series.

During a run the planes lie beside its checkpoint, in a file of format 1: for each tick in turn,
u, v and w on the plane's grid, as little-endian float32. A tick that was not recorded is NaN.
"""

import logging
import os
from pathlib import Path

import numpy as np
import xarray as xr
from scipy import sparse

from echoshift.files.labelled import labelled
from echoshift.systems.navier_stokes.instruments import Plane
from echoshift.systems.navier_stokes.modes import Modes
from echoshift.systems.navier_stokes.simulation import Simulation, State

log = logging.getLogger(__name__)
_STORED = np.dtype("<f4")


def remove_planes(checkpoint: Path) -> None:
    """A run that starts afresh must not take over the planes of one whose checkpoint is gone."""
    for file in checkpoint.parent.iterdir():
        if file.name.startswith(f"{checkpoint.name}.") and file.suffix == ".planes1":
            file.unlink()


class Planes:
    """Records one plane of the run whose checkpoint is given."""

    def __init__(self, simulation: Simulation, plane: Plane, checkpoint: Path) -> None:
        grid, across = simulation.parameters.grid, "xyz".index(plane.axis)
        self._simulation, self._plane, self._shape = simulation, plane, (3, grid, grid)
        self._file = checkpoint.with_name(f"{checkpoint.name}.{plane.axis}{plane.at!r}.planes1")
        self._bytes, k = _STORED.itemsize * 3 * grid**2, Modes(grid).k
        first, second = np.delete(k, across, axis=0) % grid
        # A mode with k_z > 0 stands for its conjugate too.
        phases = np.exp(1j * k[across] * plane.at) * np.where(k[2], 2, 1)
        places = first * grid + second, np.arange(len(phases))
        self._summing = sparse.csr_array((phases, places), (grid**2, len(phases)))

    def _filled_up_to(self, tick: int) -> None:
        with self._file.open("ab") as file:
            known = file.tell() // self._bytes
            if known < tick:
                log.warning("the plane has no values before the checkpoint: delete it to get those")
                file.truncate(known * self._bytes)
            for _ in range(known, tick):
                file.write(np.full(self._shape, np.nan, _STORED).tobytes())

    def take(self, state: State) -> None:
        if state.since_tick or state.tick < 0:
            return
        sums = self._summing @ self._simulation.on_host(state).velocity.T
        values = np.fft.ifft2(sums.T.reshape(self._shape), norm="forward").real
        self._filled_up_to(state.tick)
        with self._file.open("r+b") as file:
            file.seek(state.tick * self._bytes)
            file.write(values.astype(_STORED).tobytes())

    def flush(self) -> None:
        """Call it before the state is saved, so that no checkpoint lies beyond a lost plane."""
        with self._file.open("ab") as file:
            os.fsync(file.fileno())

    def dataset(self, ticks: int) -> xr.Dataset:
        """Return the first planes as plane_u, plane_v and plane_w, without reading them yet."""
        self._filled_up_to(ticks)
        stored = np.memmap(self._file, _STORED, "r", shape=(ticks, *self._shape))
        axes, grid = "xyz".replace(self._plane.axis, ""), self._shape[1]
        place, dims = f"at {self._plane.axis} = {self._plane.at:g}", f"time {' '.join(axes)}"
        return labelled(
            **{axis: (axis, np.arange(grid) * 2 * np.pi / grid, axis) for axis in axes},
            **{
                f"plane_{name}": (dims, stored[:, index], f"velocity along {axis} {place}")
                for index, (name, axis) in enumerate(zip("uvw", "xyz", strict=True))
            },
        )
