"""Checkpoints of a DNS: a NumPy .npz archive, whose checksums reveal damage. No pickles.

`header` is JSON, `velocity` is shaped (3, mode) in the order of `Modes`, and `samples` has one
row a sample. With probes, `readings` is shaped (sample, probe, component).
"""

import hashlib
import json
import logging
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from echoshift.files.atomic import replacing
from echoshift.files.versions import NewerFormatError, require_known
from echoshift.systems.navier_stokes.instruments import Point
from echoshift.systems.navier_stokes.parameters import SOLVER_VERSION, Parameters
from echoshift.systems.navier_stokes.simulation import State

log = logging.getLogger(__name__)
FORMAT_VERSION = 2  # It adds the probes. A checkpoint without any is written as version 1.
_SCALARS = [
    field.name for field in fields(State) if field.name not in ("velocity", "samples", "readings")
]
_WAY_OUT = "It has been left as it is. Delete it to start again, or choose another output."


@dataclass(frozen=True)
class Checkpoint:
    state: State
    identity: dict[str, Any]  # Everything that must be equal for a run to resume from here.
    core_seconds: float = 0.0
    commits: tuple[str, ...] = ()  # Every version of the code that has advanced this run.
    probes: tuple[Point, ...] = ()
    wisdom: Mapping[str, str] | None = None  # FFTW's, by grid. Without it, plans were estimated.

    def with_probes(self, probes: tuple[Point, ...], path: Path) -> "Checkpoint":
        """Probes may be added after those it has. They have no values before its time."""
        if probes[: len(self.probes)] != self.probes:
            listed = " ".join(",".join(map(repr, point)) for point in self.probes)
            raise ValueError(f"the checkpoint {path} has the probes {listed}: give those first")
        if probes == self.probes:
            return self
        readings = np.full((len(self.state.samples), len(probes), 3), np.nan)
        if self.state.readings:
            readings[:, : len(self.probes)] = self.state.readings
        if len(readings):
            log.warning("new probes have no values before the checkpoint: delete it to get those")
        return replace(self, probes=probes, state=replace(self.state, readings=list(readings)))


def identify(parameters: Parameters, initial: NDArray[np.floating] | None) -> dict[str, Any]:
    start = (
        "random" if initial is None else f"sha256:{hashlib.sha256(initial.tobytes()).hexdigest()}"
    )
    return asdict(parameters) | {"initial": start, "solver_version": SOLVER_VERSION}


def save(checkpoint: Checkpoint, path: Path) -> None:
    state = checkpoint.state
    header = {
        "format_version": FORMAT_VERSION if checkpoint.probes else 1,
        "probes": checkpoint.probes,
        "wisdom": checkpoint.wisdom,
        "identity": checkpoint.identity,
        "core_seconds": checkpoint.core_seconds,
        "commits": checkpoint.commits,
        "state": {name: getattr(state, name) for name in _SCALARS},
    }
    lists: Any = {"samples": np.array(state.samples), "readings": np.array(state.readings)}
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, header=json.dumps(header), velocity=state.velocity, **lists)


def _read(path: Path) -> Checkpoint:
    with zipfile.ZipFile(path) as members:
        if members.testzip():
            raise zipfile.BadZipFile("wrong checksum")
    with np.load(path) as archive:
        header = json.loads(archive["header"].item())
        require_known(path, header["format_version"], FORMAT_VERSION)
        lists: Any = {name: list(archive.get(name, [])) for name in ("samples", "readings")}
        state = State(archive["velocity"], **lists, **header["state"])
    identity = {"solver_version": 1} | header["identity"]  # Version 1 need not be recorded.
    probes = tuple(map(tuple, header.get("probes", [])))
    return Checkpoint(
        state,
        identity,
        header["core_seconds"],
        tuple(header["commits"]),
        probes,
        header.get("wisdom"),
    )


def load(path: Path, identity: dict[str, Any]) -> Checkpoint:
    """Read a checkpoint, which must be whole and belong to the run that `identity` describes."""
    try:
        checkpoint = _read(path)
    except NewerFormatError:
        raise
    except (zipfile.BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError) as error:
        problem = f"the checkpoint {path} is damaged or unreadable ({error})"
        raise ValueError(f"{problem}. {_WAY_OUT}") from error
    differences = [
        f"{name} = {checkpoint.identity.get(name)}, not {value}"
        for name, value in identity.items()
        if checkpoint.identity.get(name) != value
    ]
    if differences:
        problem = f"the checkpoint {path} is from another run, with {'; '.join(differences)}"
        raise ValueError(f"{problem}. {_WAY_OUT}")
    return checkpoint


def locate(
    folder: Path,
    parameters: Parameters,
    initial: NDArray[np.floating] | None = None,
    **records: Any,
) -> Path:
    """The checkpoint of this run, or else a name that no other run has.

    `records` describe its probes and snapshots, which a run with others could not supply.
    """
    identity, records = identify(parameters, initial), {k: v for k, v in records.items() if v}
    for path in [] if records else sorted(folder.glob(f"{parameters.member}-*.npz")):
        try:
            if not load(path, identity).probes:
                return path
        except ValueError as mismatch:
            log.info("not used: %s", str(mismatch).removesuffix(_WAY_OUT))
    key = hashlib.sha256(json.dumps(identity | records, sort_keys=True).encode()).hexdigest()
    return folder / f"{parameters.member}-{key[:12]}.npz"
