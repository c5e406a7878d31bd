"""A user's NetCDF file as tables: one for each independent run."""

import mmap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import pandas as pd

from echoshift.recordings.columns import Column, folded, locate
from echoshift.recordings.options import Reading
from echoshift.recordings.recording import Sequenced, Sheet, seconds_in

CHUNK_ROWS = 100_000  # Read at a time, so that memory does not grow with the file.


def _last_values(file: Any) -> list[bytes]:
    return [np.ma.getdata(v[(-1,) * v.ndim]).tobytes() for v in file.variables.values() if v.size]


def require_whole(path: Path, file: Any) -> None:
    """Past the end of a classic file, the library reads zeros from disk, but not from memory."""
    if not file.file_format.startswith("NETCDF3"):
        return
    with path.open("rb") as raw, mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_READ) as content:
        # It reads ahead of the header, so a small file needs something after it.
        memory = content if len(content) > 2**20 else content[:] + b"\xa5" * 2**16
        with netCDF4.Dataset(path.name, memory=memory) as copy, suppress(RuntimeError):
            if _last_values(copy) == _last_values(file):
                return
    raise ValueError("it is incomplete: the file ends before its data do")


def _values(stored: Any) -> Any:
    """netCDF4 has unpacked integers, and masked fill values and those outside the valid range."""
    if stored.dtype.kind not in "fiu":
        return np.ravel(stored)
    if stored.dtype == np.int64:
        stored = np.ma.masked_equal(stored, np.iinfo(np.int64).min)  # xarray's NaT.
    return np.ravel(np.ma.filled(np.ma.asarray(stored, np.float64), np.nan))


def _time_dimension(file: Any, variable: Any, columns: dict[str, Column], how: Reading) -> str:
    long = [name for name in variable.dimensions if len(file.dimensions[name]) != 1]
    long = [name for name in long if name != how.runs]
    clocks = [
        n for n, c in columns.items() if seconds_in(c.unit) or folded(n) == folded(how.time or "")
    ]
    timed = {file[name].dimensions for name in clocks}
    likely = [name for name in long if (name,) in timed or folded(name) in ("time", "t")]
    if len(long) > 2 or len(likely or long) != 1:
        raise ValueError(
            f"{variable.name!r} lies on {variable.dimensions}, but must lie on time "
            "and at most one other dimension, of independent runs"
        )
    return str((likely or long)[0])


def _frames(
    variables: Sequence[Any], along: str, run: dict[str, int], count: int
) -> Iterator[pd.DataFrame]:
    for start in range(0, count, CHUNK_ROWS):
        place = run | {along: slice(start, start + CHUNK_ROWS)}
        parts = (v[tuple(place.get(d, 0) for d in v.dimensions)] for v in variables)
        index = pd.RangeIndex(start, min(start + CHUNK_ROWS, count), name="index")
        yield pd.DataFrame(dict(enumerate(map(_values, parts))), index)


def read_tables(path: Path, wanted: Sequence[Column], how: Reading) -> Iterator[Sheet]:
    """The wanted variables, and every other that could be their time."""
    with netCDF4.Dataset(path) as file:
        require_whole(path, file)
        columns = {n: Column.of(n, str(getattr(v, "units", ""))) for n, v in file.variables.items()}
        names = [list(columns)[index] for index in locate(wanted, list(columns.values()))]
        if len({frozenset(file[name].dimensions) for name in names}) > 1:
            raise ValueError(f"{', '.join(names)} do not lie on the same dimensions")
        along = _time_dimension(file, file[names[0]], columns, how)
        names += [n for n in columns if file[n].dimensions == (along,) and n not in names]
        across = next(
            (d for d in file[names[0]].dimensions if d != along and len(file.dimensions[d]) > 1), ""
        )
        if across not in ("", runs := how.runs or "member"):
            raise ValueError(
                f"{names[0]!r} is a field along {across!r}, where a series is needed. "
                f"If those are independent runs, give --runs {across}"
            )
        across = runs if how.runs in file[names[0]].dimensions else across
        axis = names.index(along) if along in names[len(wanted) :] else None
        calendar = next((file[n].calendar for n in names if "calendar" in file[n].ncattrs()), "")
        for run in range(len(file.dimensions[across]) if across else 1):
            frames = _frames(
                [file[n] for n in names], along, {across: run}, len(file.dimensions[along])
            )
            sequence = Sequenced(across, run) if across else None
            yield Sheet([columns[name] for name in names], frames, (), axis, calendar, sequence)
