"""Trained models as NetCDF files, with their settings as JSON in the attribute `facts`."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from echoshift.files import netcdf
from echoshift.files.labelled import labelled

Metadata = dict[str, Any]
Variables = dict[str, tuple[str, Any, str]]


def write(path: Path, kind: str, metadata: Metadata, variables: Variables) -> None:
    """`metadata` becomes JSON, in which an array becomes the name of a variable that holds it."""
    arrays: Variables = {}

    def refer(value: Any) -> Any:
        if not np.ndim(value):
            return value.item()
        name = f"fact{len(arrays)}"
        dimensions = " ".join(f"{name}_{axis}" for axis in range(value.ndim))
        arrays[name] = dimensions, value, "an array that the attribute `facts` refers to"
        return {"variable": name}

    text = json.dumps(metadata, default=refer)
    netcdf.write(labelled(**variables, **arrays).assign_attrs(model=kind, facts=text), path)


def is_model(path: Path) -> bool:
    if not netcdf.is_netcdf(path):
        return False
    with xr.open_dataset(path, engine="netcdf4", decode_cf=False) as file:
        return "facts" in file.attrs and "link_weight" in file


def read(path: Path, kind: str) -> tuple[xr.Dataset, Metadata]:
    if not is_model(path):
        raise ValueError(f"{path} is not an echoshift model")
    file = netcdf.read(path)
    if file.attrs["model"] != kind:
        raise ValueError(f"{path} holds a {file.attrs['model']} model, not a {kind} model")

    def fetch(entry: Metadata) -> Any:
        return file[entry["variable"]].values if list(entry) == ["variable"] else entry

    return file, json.loads(file.attrs["facts"], object_hook=fetch)
