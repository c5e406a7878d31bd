"""Trained models as NetCDF files, with their structure as JSON in the attribute `facts`.

From format 2 on, a line with the SHA-256 of all before it ends the file. NetCDF ignores it.
"""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import xarray as xr

from echoshift.files import netcdf, trees
from echoshift.files.atomic import replacing
from echoshift.files.labelled import labelled

FORMAT_VERSION = 3
_CHECKSUM = b"\nechoshift sha256 "

Metadata = dict[str, Any]


def write(path: Path, kind: str, fitted: Any) -> None:
    """Store a model, as `trees` describes."""
    tree, arrays = trees.flattened(fitted)
    variables = {
        name: (f"{name}_index", each, name.replace("_", " ")) for name, each in arrays.items()
    }
    model = labelled(**variables).assign_attrs(model=kind, facts=json.dumps(tree))
    with replacing(path) as partial:
        netcdf.write(model, partial, FORMAT_VERSION)
        digest = hashlib.sha256(partial.read_bytes()).hexdigest()
        with partial.open("ab") as file:
            file.write(_CHECKSUM + digest.encode())


def is_model(path: Path) -> bool:
    if not (path.is_file() and netcdf.is_netcdf(path)):
        return False
    with path.open("rb") as raw:
        raw.seek(max(path.stat().st_size - 64 - len(_CHECKSUM), 0))
        if raw.read().startswith(_CHECKSUM):
            return True
    with xr.open_dataset(path, engine="netcdf4", decode_cf=False) as file:
        return "facts" in file.attrs and "model" in file.attrs


def opened(path: Path, kind: str) -> xr.Dataset:
    """Return a model's file, once its checksum, its version and its kind have been checked."""
    content, marked, digest = path.read_bytes().rpartition(_CHECKSUM)
    damaged = ValueError(
        f"{path} is damaged, or was rewritten by another program: its checksum fails"
    )
    if marked and hashlib.sha256(content).hexdigest().encode() != digest:
        raise damaged
    if not is_model(path):
        raise ValueError(f"{path} is not an echoshift model")
    file = netcdf.read(path, FORMAT_VERSION)
    if file.attrs["format_version"] > 1 and not marked:
        raise damaged
    if file.attrs["model"] != kind:
        raise ValueError(f"{path} holds a {file.attrs['model']} model, not a {kind} model")
    return file


def restored(file: xr.Dataset, types: Sequence[type], code: Any = None) -> Any:
    """Return what `write` stored."""
    variables = {name: each.values for name, each in file.variables.items()}
    return trees.restored(json.loads(file.attrs["facts"]), variables, types, code)


def earlier_facts(file: xr.Dataset) -> Metadata:
    """Return the settings and arrays in a file of format 1 or 2."""

    def fetch(entry: Metadata) -> Any:
        return file[entry["variable"]].values if list(entry) == ["variable"] else entry

    return json.loads(file.attrs["facts"], object_hook=fetch)
