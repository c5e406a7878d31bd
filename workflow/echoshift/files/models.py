"""Trained models as NetCDF files, with their settings as JSON in the attribute `facts`.

From format 2 on, a line with the SHA-256 of all before it ends the file. NetCDF ignores it.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from echoshift.files import netcdf
from echoshift.files.atomic import replacing
from echoshift.files.labelled import labelled

FORMAT_VERSION = 2
_CHECKSUM = b"\nechoshift sha256 "

Metadata = dict[str, Any]
Variables = dict[str, tuple[str, Any, str]]


def write(path: Path, kind: str, metadata: Metadata, variables: Variables) -> None:
    """`metadata` becomes JSON, in which an array becomes the name of a variable that holds it."""
    arrays: Variables = {}
    names: dict[int, str] = {}

    def refer(value: Any) -> Any:
        if not np.ndim(value):
            return value.item()
        name = names.setdefault(id(value), f"fact{len(arrays)}")  # An array is stored once.
        dimensions = " ".join(f"{name}_{axis}" for axis in range(value.ndim))
        arrays[name] = dimensions, value, "an array that the attribute `facts` refers to"
        return {"variable": name}

    text = json.dumps(metadata, default=refer)
    model = labelled(**variables, **arrays).assign_attrs(model=kind, facts=text)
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


def read(path: Path, kind: str) -> tuple[xr.Dataset, Metadata]:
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

    def fetch(entry: Metadata) -> Any:
        return file[entry["variable"]].values if list(entry) == ["variable"] else entry

    return file, json.loads(file.attrs["facts"], object_hook=fetch)
