"""Predictions, written a chunk at a time as CSV or NetCDF."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
from xarray.coding.times import decode_cf_datetime

from echoshift.files import netcdf, provenance
from echoshift.files.atomic import replacing
from echoshift.recordings.cells import Array
from echoshift.recordings.reading import Chunk

Chunks = Iterable[tuple[Chunk, Array]]
"""A chunk of the recording, and its predictions with the columns that `_columns` names."""

_EDGES = {
    "": "prediction",
    "_low": "low edge of the 90% band",
    "_high": "high edge of the 90% band",
}


def _columns(outputs: Sequence[str]) -> dict[str, str]:
    return {name + end: f"{name}: {what}" for name in outputs for end, what in _EDGES.items()}


def as_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _cells(values: Array) -> list[str]:
    return ["" if text == "nan" else text for text in map(repr, values.tolist())]


def _time_cells(time: Array, attributes: dict[str, str]) -> list[str]:
    if " since " not in attributes.get("units", ""):
        return [cell.removesuffix(".0") for cell in _cells(time)]
    known = ~np.isnan(time)
    dates = decode_cf_datetime(time[known], attributes["units"], attributes.get("calendar"))
    cells = np.full(len(time), "", object)
    if dates.dtype.kind == "M":
        exact = (dates + np.timedelta64(500, "ns")).astype("datetime64[us]")
        zone = "Z" if attributes["units"].endswith("Z") else ""
        cells[known] = [text.removesuffix(".000000") + zone for text in exact.astype(str).tolist()]
    else:
        cells[known] = [date.isoformat() for date in dates]
    return list(cells)


def _write_csv(path: Path, names: Sequence[str], chunks: Chunks) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for index, (chunk, values) in enumerate(chunks):
            keys = {}
            if chunk.sequence:
                keys[chunk.sequence[0]] = [str(chunk.sequence[1])] * len(values)
            if chunk.clock and chunk.time is not None:
                keys[chunk.clock.name] = _time_cells(chunk.time, chunk.clock.attributes)
            if not index:
                csv.writer(file, lineterminator="\n").writerow(map(as_cell, [*keys, *names]))
            rows = zip(*keys.values(), *map(_cells, values.T), strict=True)
            file.writelines(",".join(row) + "\n" for row in rows)


def _legal(name: str) -> str:
    """NetCDF reads a slash as a group, and refuses most signs at the start of a name."""
    name = name.strip().replace("/", "_")
    return name if name[:1].isalnum() else "_" + name


def _define(file: Any, columns: dict[str, str], chunk: Chunk) -> list[Any]:
    along = _legal(chunk.clock.name) if chunk.clock else "row"
    dimensions = [chunk.sequence[0], along] if chunk.sequence else [along]
    for dimension in dimensions:
        file.createDimension(dimension, None)
    variables = []
    for name, long_name in columns.items():
        layout = {"fill_value": np.nan, "chunksizes": [1, 4096][-len(dimensions) :]}
        variables.append(file.createVariable(_legal(name), "f8", dimensions, **layout))
        variables[-1].long_name = long_name
    if chunk.clock:
        variables.append(file.createVariable(along, "f8", [along], chunksizes=[4096]))
        variables[-1].setncatts({"long_name": "time"} | chunk.clock.attributes)
    file.setncatts(provenance.attributes() | {"format_version": netcdf.FORMAT_VERSION})
    return variables


def _write_netcdf(path: Path, columns: dict[str, str], chunks: Chunks) -> None:
    with netCDF4.Dataset(path, "w") as file:
        variables: list[Any] = []
        sequence, start = None, 0
        for chunk, values in chunks:
            variables = variables or _define(file, columns, chunk)
            if chunk.sequence != sequence:
                sequence, start = chunk.sequence, 0
            rows = slice(start, start + len(values))
            for variable, column in zip(variables, values.T, strict=False):
                variable[(sequence[1], rows) if sequence else rows] = column
            if chunk.clock:
                variables[-1][rows] = chunk.time
            start = rows.stop


def write_predictions(path: Path, outputs: Sequence[str], chunks: Chunks) -> None:
    """NetCDF if the name ends in .nc. An error in any chunk leaves an existing file as it was."""
    columns = _columns(outputs)
    if len(columns) < len(_EDGES) * len(outputs):
        raise ValueError("an output's name is the same as another's with _low or _high after it")
    with replacing(path) as partial:
        if path.suffix.lower() == ".nc":
            _write_netcdf(partial, columns, chunks)
        else:
            _write_csv(partial, list(columns), chunks)
