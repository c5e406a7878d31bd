"""The library of DNS members that take too long to recompute on every run.

Each NetCDF file has a JSON record beside it, so that a match can be found without opening it.
"""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from echoshift.files.versions import require_known
from echoshift.systems.navier_stokes.parameters import Parameters

FORMAT_VERSION = 1


def identity(parameters: Parameters, duration: float) -> dict[str, Any]:
    """Every physical and numerical parameter of a member."""
    return asdict(parameters) | {"duration": duration}


def checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def find(library: Path, wanted: list[dict[str, Any]]) -> list[Path | None]:
    """The stored file for each identity, where there is exactly that one."""
    records = {path: json.loads(path.read_text()) for path in sorted(library.glob("*/*.json"))}
    for file, record in records.items():
        require_known(file, record["format_version"], FORMAT_VERSION)

    def verified(member: dict[str, Any]) -> Path | None:
        for path, record in records.items():
            if record["parameters"] == member:
                if (series := path.with_suffix(".nc")).exists() and checksum(series) == record[
                    "sha256"
                ]:
                    return series
                raise ValueError(
                    f"the stored series {series} is missing or does not match its checksum. "
                    "Restore it, or set recompute: true"
                )
        return None

    return [verified(member) for member in wanted]
