"""Results for a recording's rows, written a block at a time as CSV, Parquet or NetCDF."""

import csv
import gzip
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

import netCDF4
import numpy as np
import pandas as pd

from echoshift.esn.readout import Array
from echoshift.files import netcdf, provenance
from echoshift.files.atomic import is_stream, replacing
from echoshift.files.spreadsheets import as_cell
from echoshift.recordings.dates import dates_of, is_dated
from echoshift.recordings.frames import WORKBOOKS
from echoshift.recordings.reading import PARQUET, STANDARD_STREAM
from echoshift.recordings.recording import Recording

Blocks = Iterable[tuple[Recording, Sequence[Array]]]
"""Rows of the recording, and the values of each column for them."""


def band_columns(outputs: Sequence[str], **more: str) -> dict[str, str]:
    """The long name of each column: every output with the edges of its band, and `more`."""
    edges = {"": "prediction", "_low": "low edge of the 90% band", "_high": "high edge of it"}
    columns = {name + end: f"{name}: {what}" for name in outputs for end, what in edges.items()}
    if len(columns | more) < len(edges) * len(outputs) + len(more):
        raise ValueError(f"two of the result's columns would have one name: {[*columns, *more]}")
    return columns | more


def _cells(values: Array) -> list[str]:
    if values.dtype == bool:
        return np.where(values, "1", "0").tolist()
    return ["" if text == "nan" else text for text in map(repr, values.tolist())]


def _dates(rows: Recording) -> Any:
    """Return the dates of the rows that have a time, and which rows those are."""
    known = np.flatnonzero(~np.isnan(rows.time))
    return (dates_of(rows[known]) if len(known) else pd.DatetimeIndex([])), known


def _time_cells(rows: Recording) -> list[str]:
    if not is_dated(rows.clock):
        return [cell.removesuffix(".0") for cell in _cells(rows.time)]
    (dates, known), cells = _dates(rows), np.full(len(rows), "", object)
    if isinstance(dates, pd.DatetimeIndex) and dates.tz is None:
        zone = "Z" if rows.clock and rows.clock.units.endswith("Z") else ""
        cells[known] = [re.sub(r"\.0+$", "", text) + zone for text in dates.values.astype(str)]
    else:
        cells[known] = [date.isoformat() for date in dates]
    return list(cells)


def _quoted(cells: Sequence[str]) -> Sequence[str]:
    if not re.search(r'[,"\n]', "".join(cells)):
        return cells
    return ['"' + cell.replace('"', '""') + '"' for cell in cells]


def _keys(rows: Recording) -> dict[str, Sequence[str]]:
    """Return the cells that say which run and time a row has, as the user had them."""
    keys: dict[str, Sequence[str]] = {}
    if run := rows.sequence:
        label = str(run.number) if run.label is None else as_cell(run.label)
        keys[run.name] = [*_quoted([label])] * len(rows)
    if rows.clock and rows.stamps is not None:
        keys |= dict(zip(rows.clock.titles, map(_quoted, rows.stamps.T.tolist()), strict=True))
    elif rows.clock:
        keys[rows.clock.name] = _time_cells(rows)
    return keys


@contextmanager
def _text_file(path: Path) -> Iterator[TextIO]:
    if path == STANDARD_STREAM:
        yield sys.stdout
        return
    opened: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with (
        nullcontext(path) if is_stream(path) else replacing(path) as target,
        opened(target, "at", encoding="utf-8", newline="") as file,
    ):
        yield file


def _write_csv(path: Path, names: Sequence[str], blocks: Blocks) -> None:
    with _text_file(path) as file:
        for index, (rows, values) in enumerate(blocks):
            keys = _keys(rows)
            if not index:
                csv.writer(file, lineterminator="\n").writerow(map(as_cell, [*keys, *names]))
            lines = zip(*keys.values(), *map(_cells, values), strict=True)
            file.write("\n".join(map(",".join, lines)) + "\n")
            file.flush()


def _legal(name: str) -> str:
    """NetCDF reads a slash as a group, and refuses most signs at the start of a name."""
    name = name.strip().replace("/", "_")
    return name if name[:1].isalnum() else "_" + name


def _define(
    file: Any, columns: dict[str, str], rows: Recording, values: Sequence[Array]
) -> list[Any]:
    along = _legal(rows.clock.name) if rows.clock else "row"
    run = rows.sequence
    along = "row" if run and run.label is not None else along  # A table's runs share no times.
    dimensions = [run.name, along] if run and run.label is None else [along]
    for dimension in dimensions:
        file.createDimension(dimension, None)
    variables = []
    for (name, long_name), column in zip(columns.items(), values, strict=True):
        kind, fill = ("i1", False) if column.dtype == bool else ("f8", np.nan)
        layout = {"fill_value": fill, "chunksizes": [1, 4096][-len(dimensions) :]}
        variables.append(file.createVariable(_legal(name), kind, dimensions, **layout))
        variables[-1].long_name = long_name
    if run and run.label is not None:
        file.createVariable(_legal(run.name), str, [along]).long_name = "run"
    if clock := rows.clock:
        variables.append(file.createVariable(_legal(clock.name), "f8", [along], chunksizes=[4096]))
        meaning = {"long_name": "time", "units": clock.units, "calendar": clock.calendar}
        variables[-1].setncatts({key: text for key, text in meaning.items() if text})
    file.setncatts(provenance.attributes() | {"format_version": netcdf.FORMAT_VERSION})
    return variables


def _write_netcdf(path: Path, columns: dict[str, str], blocks: Blocks) -> None:
    with netcdf.writing(path) as partial, netCDF4.Dataset(partial, "w") as file:
        variables: list[Any] = []
        sequence, start = None, 0
        for rows, values in blocks:
            variables = variables or _define(file, columns, rows, values)
            run = rows.sequence
            if run and run.label is None and run != sequence:
                sequence, start = run, 0
            span = slice(start, start + len(rows))
            if run and run.label is not None:
                file[_legal(run.name)][span] = np.full(len(rows), run.label, object)
            for variable, column in zip(variables, values, strict=False):
                variable[(sequence.number, span) if sequence else span] = column
            if rows.clock:
                variables[-1][span] = rows.time
            start = span.stop


def _typed(rows: Recording, names: Sequence[str], values: Sequence[Array]) -> pd.DataFrame:
    """Return a block with its times as dates or numbers, and as text only in a rare calendar."""
    table: dict[str, Any] = {}
    if run := rows.sequence:
        table[run.name] = [run.number if run.label is None else run.label] * len(rows)
    if clock := rows.clock:
        table[clock.name] = rows.time
        if is_dated(clock):
            dates, known = _dates(replace(rows, stamps=None))
            if not isinstance(dates, pd.DatetimeIndex):
                table[clock.name] = _time_cells(rows)
            else:
                in_utc = clock.units.endswith("Z") and not clock.zone
                dates = dates.tz_localize("UTC") if in_utc else dates
                table[clock.name] = pd.Series(dates, known).reindex(range(len(rows)))
    return pd.DataFrame(table | dict(zip(names, values, strict=True)))


def _write_parquet(path: Path, names: Sequence[str], blocks: Blocks) -> None:
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    with replacing(path) as partial, ExitStack() as stack:
        writer = None
        for rows, values in blocks:
            table = pyarrow.Table.from_pandas(_typed(rows, names, values), preserve_index=False)
            writer = writer or stack.enter_context(ParquetWriter(partial, table.schema))
            writer.write_table(table.cast(writer.schema))


def write_rows(path: Path, columns: dict[str, str], blocks: Blocks) -> None:
    """Write NetCDF, Parquet or CSV, by the name. An error leaves an existing file as it was."""
    if (suffix := path.suffix.lower()) in (*WORKBOOKS, ".mat"):
        raise ValueError(f"{path} cannot be written: name a .csv, .parquet or .nc file")
    if suffix == ".nc":
        _write_netcdf(path, columns, blocks)
    elif suffix in PARQUET:
        _write_parquet(path, list(columns), blocks)
    else:
        _write_csv(path, list(columns), blocks)
