"""Checkpoints of a DNS: a NumPy .npz archive, whose checksums reveal damage. No pickles.

`header` is JSON, `velocity` is shaped (3, mode) in the order of `Modes`, and `samples` has one
row a sample.
"""

import hashlib
import json
import logging
import zipfile
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from echoshift.files.atomic import replacing
from echoshift.files.versions import NewerFormatError, require_known
from echoshift.systems.navier_stokes.parameters import SOLVER_VERSION, Parameters
from echoshift.systems.navier_stokes.simulation import State

log = logging.getLogger(__name__)
FORMAT_VERSION = 1
_SCALARS = [field.name for field in fields(State) if field.name not in ("velocity", "samples")]
_WAY_OUT = "It has been left as it is. Delete it to start again, or choose another output."


@dataclass(frozen=True)
class Checkpoint:
    state: State
    identity: dict[str, Any]  # Everything that must be equal for a run to resume from here.
    core_seconds: float = 0.0
    commits: tuple[str, ...] = ()  # Every version of the code that has advanced this run.


def identify(parameters: Parameters, initial: NDArray[np.floating] | None) -> dict[str, Any]:
    start = (
        "random" if initial is None else f"sha256:{hashlib.sha256(initial.tobytes()).hexdigest()}"
    )
    return asdict(parameters) | {"initial": start, "solver_version": SOLVER_VERSION}


def save(checkpoint: Checkpoint, path: Path) -> None:
    state = checkpoint.state
    header = {
        "format_version": FORMAT_VERSION,
        "identity": checkpoint.identity,
        "core_seconds": checkpoint.core_seconds,
        "commits": checkpoint.commits,
        "state": {name: getattr(state, name) for name in _SCALARS},
    }
    samples = np.array(state.samples)
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, header=json.dumps(header), velocity=state.velocity, samples=samples)


def _read(path: Path) -> Checkpoint:
    with zipfile.ZipFile(path) as members:
        if members.testzip():
            raise zipfile.BadZipFile("wrong checksum")
    with np.load(path) as archive:
        header = json.loads(archive["header"].item())
        require_known(path, header["format_version"], FORMAT_VERSION)
        state = State(archive["velocity"], samples=list(archive["samples"]), **header["state"])
    identity = {"solver_version": 1} | header["identity"]  # Version 1 need not be recorded.
    return Checkpoint(state, identity, header["core_seconds"], tuple(header["commits"]))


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


def locate(folder: Path, parameters: Parameters) -> Path:
    """The checkpoint of this run from a random start, or else a name that no other run has."""
    identity = identify(parameters, None)
    for path in sorted(folder.glob(f"{parameters.member}-*.npz")):
        try:
            load(path, identity)
            return path
        except ValueError as mismatch:
            log.info("not used: %s", str(mismatch).removesuffix(_WAY_OUT))
    key = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
    return folder / f"{parameters.member}-{key[:12]}.npz"
