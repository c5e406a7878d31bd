"""A user's recording, from NetCDF or delimited text, a chunk of rows at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import pandas as pd

from echoshift.files.netcdf import is_netcdf
from echoshift.recordings import cells, columns
from echoshift.recordings.cells import Array
from echoshift.recordings.table import Table

NO_TIME = "none"
CHUNK_ROWS = 100_000


@dataclass(frozen=True)
class Clock:
    """What the time values mean. `attributes` follow the CF conventions."""

    name: str
    attributes: dict[str, str] = field(default_factory=dict)

    @property
    def seconds(self) -> float:
        """Seconds in one unit of time; 1 if the unit is unknown."""
        return columns.seconds_in(self.attributes.get("units", "").partition(" since")[0]) or 1.0


@dataclass(frozen=True)
class Chunk:
    values: Array  # (row, column), with NaN where a value is missing.
    time: Array | None
    clock: Clock | None
    sequence: tuple[str, int] | None = None  # A second NetCDF dimension, and the place along it.


def _require_finite(values: Array, names: Sequence[str], places: Sequence[int], unit: str) -> None:
    if (infinite := np.argwhere(np.isinf(values))).size:
        row, column = infinite[0]
        raise ValueError(f"{unit} {places[row]}: {names[column]!r} is infinite")


def _without_trailing_empty_rows(frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    waiting: list[pd.DataFrame] = []
    for frame in frames:
        filled = np.flatnonzero(frame.notna().any(axis=1))
        end = filled[-1] + 1 if len(filled) else 0
        if end:
            yield from (*waiting, frame[:end])
            waiting = []
        if end < len(frame):
            waiting.append(frame[end:])


def _text_chunks(path: Path, names: Sequence[str], time: str | None) -> Iterator[Chunk]:
    table = Table.open(path, names)
    chosen = columns.locate_all(names, table.names)
    if time is None:
        timing = columns.time_columns(table.names, taken=chosen)
    else:
        timing = [] if time == NO_TIME else [columns.locate(time, table.names)]
    reader = cells.TimeColumn(table.separator)
    for frame in _without_trailing_empty_rows(table.chunks(as_text=timing)):
        if timing:  # The times show any gap, so an empty row means nothing.
            frame = frame.dropna(how="all")
        found = [frame[index].rename(table.names[index]) for index in chosen]
        values = np.column_stack([cells.numbers(each, table.separator) for each in found])
        _require_finite(values, names, frame.index, "line")
        if not timing:
            yield Chunk(values, None, None)
            continue
        title = table.names[timing[-1]]
        stamps = frame[timing[0]]
        if len(timing) == 2:
            stamps = stamps.str.strip() + " " + frame[timing[1]].str.strip()
        times = reader.read(stamps.rename(title))
        _require_finite(times[:, None], [title], frame.index, "line")
        units = reader.units or columns.unit_of(title)
        known = reader.units or columns.seconds_in(units)
        yield Chunk(values, times, Clock(title, {"units": units} if known else {}))


def _time_dimension(variable: Any, clock: Any) -> str:
    long = [
        name for name, size in zip(variable.dimensions, variable.shape, strict=True) if size != 1
    ]
    if clock is not None and clock.dimensions[0] in variable.dimensions:
        along = clock.dimensions[0]
    else:
        named = columns.time_columns(long, taken=[])
        along = long[named[0]] if named else long[0] if len(long) == 1 else None
    if along is None or len(set(long) - {along}) > 1:
        raise ValueError(
            f"{variable.name!r} lies on {variable.dimensions}, but must lie on time "
            "and at most one other dimension, of independent runs"
        )
    return str(along)


def _floats(stored: Any) -> Array:
    return np.ravel(np.ma.filled(np.ma.asarray(stored, np.float64), np.nan))


def _netcdf_chunks(path: Path, names: Sequence[str], time: str | None) -> Iterator[Chunk]:
    # netCDF4 unpacks integers, and masks fill values and values outside the valid range.
    with netCDF4.Dataset(path) as file:
        known = [name for name, v in file.variables.items() if np.dtype(v.dtype).kind in "fiu"]
        chosen = columns.locate_all(names, known)
        variables = [file[known[index]] for index in chosen]
        first = variables[0]
        if len({frozenset(variable.dimensions) for variable in variables}) > 1:
            raise ValueError(f"{', '.join(names)} do not lie on the same dimensions")
        axes = [n for n in known if file[n].ndim == 1 and file[n].dimensions[0] in first.dimensions]
        axes = [name for name in axes if known.index(name) not in chosen]
        if time is None:
            dated = [
                i for i, name in enumerate(axes) if " since " in getattr(file[name], "units", "")
            ]
            timing = columns.time_columns(axes, taken=[]) or dated
        else:
            timing = [] if time == NO_TIME else [columns.locate(time, axes)]
        stamps = file[axes[timing[0]]] if timing else None
        clock = None
        if stamps is not None:
            attributes = {
                key: stamps.getncattr(key)
                for key in ("units", "calendar")
                if key in stamps.ncattrs()
            }
            clock = Clock(stamps.name, attributes)
        along = _time_dimension(first, stamps)
        across = next(
            (d for d in first.dimensions if d != along and len(file.dimensions[d]) > 1), ""
        )
        for run in range(len(file.dimensions[across]) if across else 1):
            for start in range(0, len(file.dimensions[along]), CHUNK_ROWS):
                rows = slice(start, start + CHUNK_ROWS)
                place = {along: rows, across: run}
                parts = [v[tuple(place.get(d, 0) for d in v.dimensions)] for v in variables]
                values = np.column_stack([_floats(part) for part in parts])
                _require_finite(values, names, range(start, rows.stop), "index")
                times = None if stamps is None else _floats(stamps[rows])
                yield Chunk(values, times, clock, (across, run) if across else None)


def read_chunks(path: Path, names: Sequence[str], time: str | None = None) -> Iterator[Chunk]:
    """The named columns. `time` names the time column or is NO_TIME; by default it is sought."""
    try:
        yield from (_netcdf_chunks if is_netcdf(path) else _text_chunks)(path, names, time)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
