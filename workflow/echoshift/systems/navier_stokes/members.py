"""Independent DNS runs, gathered into one series or kept in the library."""

import json
import shutil
from dataclasses import fields
from pathlib import Path

import numpy as np
import xarray as xr

from echoshift.files import netcdf
from echoshift.files.atomic import replacing
from echoshift.systems.navier_stokes import library
from echoshift.systems.navier_stokes.parameters import Parameters

_RECORDED = ("solver_commit", "device", "processor", "core_seconds", "libraries", "created")
_OF_EACH_MEMBER = {
    "solver_commit": "commit of the solver",
    "processor": "processor of the machine that computed it",
    "device": "device that computed it",
    "core_seconds": "processor time in seconds, with the spin-up",
    "retreats": "times that the step was shortened after an instability",
}


def gather(members: list[xr.Dataset], stored: list[bool]) -> xr.Dataset:
    """Stack runs along `member`, and record which of them came from the library."""
    series = xr.concat(members, "member", data_vars="all", join="exact", combine_attrs="override")
    series.coords["member"] = "member", np.arange(len(members)), {"long_name": "independent run"}
    series.attrs.pop("member")
    folders = {"snapshots": "folder of its snapshots"} if "snapshots" in series.attrs else {}
    for name, long_name in (_OF_EACH_MEMBER | folders).items():
        series[name] = "member", [run.attrs[name] for run in members], {"long_name": long_name}
        series.attrs.pop(name)
    origins = ["stored" if was_stored else "computed" for was_stored in stored]
    series["origin"] = "member", origins, {"long_name": "stored with the project, or computed here"}
    return series


def add_to_library(file: Path, folder: Path) -> Path:
    """Copy a finished member there with its record, unless the library has that run already."""
    known = {name: np.asarray(value).tolist() for name, value in netcdf.read(file).attrs.items()}
    if known.get("initial") != "random":
        raise ValueError(f"{file} is not one DNS member that began from a random field")
    if {"u0", "plane_u"} & set(netcdf.read(file)):
        raise ValueError(f"{file} has probes or a plane, which a stored member cannot have")
    flow = Parameters(**{f.name: known[f.name] for f in fields(Parameters) if f.name in known})
    identity, digest = library.identity(flow, known["duration"]), library.checksum(file)
    if existing := library.find(folder, [identity])[0]:
        return existing
    folder /= f"grid{flow.grid}_viscosity{flow.viscosity:g}_forcing{flow.forcing:g}"
    target = folder / f"member{flow.member:02d}_{digest[:8]}.nc"
    record = {"format_version": library.FORMAT_VERSION, "parameters": identity, "sha256": digest}
    record |= {name: known[name] for name in _RECORDED}
    with replacing(target) as partial:
        shutil.copyfile(file, partial)
    with replacing(target.with_suffix(".json")) as partial:
        partial.write_text(json.dumps(record, indent=2) + "\n")
    return target
