"""Snapshots of the velocity, one file each, in the form that `velocity_field` reads."""

import json
import logging
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from echoshift.files import netcdf
from echoshift.files.atomic import remove_leftovers, require_writable
from echoshift.files.labelled import labelled
from echoshift.systems.navier_stokes.instruments import Instruments, snapshot_bytes
from echoshift.systems.navier_stokes.simulation import Simulation, State

log = logging.getLogger(__name__)


class Snapshots:
    """Writes those of one run, which `identity` describes."""

    def __init__(
        self,
        simulation: Simulation,
        instruments: Instruments,
        identity: dict[str, Any],
        last_tick: int,
    ) -> None:
        self._simulation, self._instruments = simulation, instruments
        self._identity, self._due = identity, instruments.due(last_tick)
        self._run = json.dumps(identity, sort_keys=True)

    def _require_own_folder(self, folder: Path) -> None:
        for file in sorted(folder.glob("snapshot_*.nc")):
            with xr.open_dataset(file, engine="netcdf4", decode_cf=False) as found:
                if found.attrs.get("run") != self._run:
                    raise ValueError(f"{file} is not from this run: choose another folder")

    def prepare(self, state: State) -> None:
        """Before any work: check the folder, say what disk space is needed, and refuse without."""
        if not (folder := self._instruments.snapshots):
            return
        self._require_own_folder(folder)
        missing, flow = self._instruments.missing(self._due[-1]), self._simulation.parameters
        passed = [tick for tick in missing if (tick, 0.0) < (state.tick, state.since_tick)]
        if passed:
            log.warning(
                "%d snapshots, up to t = %g, lie before the checkpoint: delete it to make them too",
                *(len(passed), passed[-1] * flow.interval),
            )
        if count := len(missing) - len(passed):
            require_writable(first := self._instruments.file(missing[len(passed)]))
            remove_leftovers(first)  # A kill can have cut short only the next one.
            needed, free = count * snapshot_bytes(flow), shutil.disk_usage(folder).free
            space = f"{count} snapshots need {needed / 1e9:.3g} GB in {folder}"
            if needed > free:
                raise OSError(f"{space}, and only {free / 1e9:.3g} GB are free")
            log.info("%s; %.3g GB are free", space, free / 1e9)
        self.take(state)

    def take(self, state: State) -> None:
        """Call it before the state is saved, so that no checkpoint lies beyond a missing one."""
        if state.since_tick or state.tick not in self._due:
            return
        if (path := self._instruments.file(state.tick)).exists():
            return
        simulation, flow = self._simulation, self._simulation.parameters
        velocity = simulation.on_host(state).velocity
        real, position = velocity.real.dtype, np.arange(flow.grid) * 2 * np.pi / flow.grid
        snapshot = labelled(
            time=("time", [round(state.tick * flow.interval, 12)], "time"),
            **{axis: (axis, position, axis) for axis in "xyz"},
            **{
                name: (
                    "time x y z",
                    simulation.modes.to_grid(part[None]).astype(real),
                    f"velocity along {axis}",
                )
                for name, axis, part in zip("uvw", "xyz", velocity, strict=True)
            },
        )
        settings = {name: value for name, value in self._identity.items() if value is not None}
        netcdf.write(snapshot.assign_attrs(settings, run=self._run), path)


def snapshot_of(series: Path, time: float) -> Path:
    """The file of a finished run's snapshot."""
    attributes = netcdf.read(series).attrs
    return Instruments(snapshots=Path(attributes["snapshots"])).file(
        round(time / attributes["interval"])
    )
