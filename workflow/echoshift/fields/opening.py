"""A NetCDF file, or a folder of snapshots, as one Dataset whose values stay on the disk."""

import re
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import xarray as xr
from xarray.backends import BackendArray
from xarray.core import indexing

from echoshift.esn.readout import Array
from echoshift.files.netcdf import is_netcdf
from echoshift.recordings.columns import Column, folded, locate
from echoshift.recordings.netcdf_tables import require_whole
from echoshift.recordings.recording import seconds_in


def _is_time(data: xr.Dataset, name: Hashable, time: str | None) -> bool:
    own = data[name]
    unit = str(own.attrs.get("units", own.encoding.get("units", "")))
    return (
        folded(str(name)) in ("time", "t", folded(time or "t"))
        or own.dtype.kind in "mM"
        or bool(seconds_in(unit))
    )


def time_dimension(data: xr.Dataset, time: str | None = None) -> str:
    """Return the dimension called `time`, or else the only one that has a time's name or units."""
    named: list[Hashable] = [name for name in (time, "time") if name in data.dims]
    found = named[:1] or [name for name in data.dims if _is_time(data, name, time)]
    if len(found) != 1:
        raise ValueError(
            f"one of the dimensions {tuple(data.dims)} must be the time: name it with --time "
            "(time= in Python)"
        )
    return str(found[0])


def open_file(path: Path, decode_times: bool = True) -> xr.Dataset:
    if not is_netcdf(path):
        raise ValueError(f"{path} is no NetCDF file, which a field must be")
    with netCDF4.Dataset(path) as file:
        require_whole(path, file)
    return xr.open_dataset(
        path,
        engine="netcdf4",
        cache=False,
        decode_times=decode_times,
        decode_coords="all",
        decode_timedelta=False,
    )


def snapshot_files(folder: Path) -> list[Path]:
    """Return the NetCDF files in a folder. Numbers in their names count by value: 9 before 10."""

    def key(path: Path) -> list[Any]:
        parts = re.split(r"(\d+(?:\.\d+)?)", path.name)
        return [float(part) if index % 2 else part for index, part in enumerate(parts)]

    if not (found := sorted(folder.glob("[!.]*.nc", case_sensitive=False), key=key)):
        raise ValueError(f"{folder} has no snapshots, which are files that end in .nc")
    return found


class _AcrossFiles(BackendArray):
    """One variable of many files, on (time, ...). `places` has each row's file and index there."""

    def __init__(
        self, variable: xr.DataArray, along: Hashable, places: Sequence[tuple[Path, int]]
    ) -> None:
        self._name, self._along, self._places = str(variable.name), along, places
        self.dims = [name for name in variable.dims if name != along]
        self.shape = (len(places), *(variable.sizes[name] for name in self.dims))
        self.dtype = np.dtype(float)

    def _snapshot(self, path: Path, index: int) -> Array:
        with netCDF4.Dataset(path) as file:
            stored = file[self._name]
            key = tuple(index if name == self._along else slice(None) for name in stored.dimensions)
            return np.ma.filled(np.ma.asarray(stored[key], float), np.nan)

    def _read(self, key: tuple[Any, ...]) -> Array:
        rows = np.arange(len(self._places))[key[0]]
        found = [self._snapshot(*self._places[row])[key[1:]] for row in np.atleast_1d(rows)]
        return np.array(found) if rows.ndim else found[0]

    def __getitem__(self, key: Any) -> Any:
        support = indexing.IndexingSupport.OUTER_1VECTOR
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)


def _chosen(data: xr.Dataset, names: Sequence[str]) -> xr.Dataset:
    """Return the variables of these names, in any letter case, or else all of them."""
    own = list(data.data_vars)
    found = locate(list(map(Column.of, names)), [Column.of(str(name)) for name in own])
    chosen = [own[index] for index in found]
    return data[chosen].rename(dict(zip(chosen, names, strict=True))) if names else data


def _as_series(data: xr.Dataset, time: str | None) -> xr.Dataset:
    """Make a variable that holds the time the coordinate of its dimension, or of a new one."""
    clocks = [n for n in data.variables if data[n].ndim < 2 and _is_time(data, n, time)]
    clocks.sort(key=lambda name: (name != time, name != "time", name not in data.dims))
    if not clocks or clocks[0] in data.dims:
        return data
    data = data.set_coords(name := clocks[0])
    return data.swap_dims({data[name].dims[0]: name}) if data[name].ndim else data


def _folder(folder: Path, names: Sequence[str], time: str | None) -> xr.Dataset:
    files, places, times = snapshot_files(folder), list[tuple[Path, int]](), []
    first = _as_series(open_file(files[0]), time)
    scalars = [n for n in first.coords if not first[n].ndim and _is_time(first, n, time)]
    stacked = any(_is_time(first, name, time) for name in first.dims)
    scalars.sort(key=lambda name: name not in (time, "time"))
    clock = time_dimension(first, time) if stacked else str(next(iter(scalars), "time"))
    grid = first.drop_dims(clock, errors="ignore").drop_vars(clock, errors="ignore").coords
    for path in files:
        with open_file(path) as file:
            stored = file[clock].dims if stacked else ()
            file = _as_series(file, time)
            same = all(
                n in file and file[n].variable.equals(grid[n].variable) for n in grid.indexes
            )
            shapes = [
                {n: (a.dims, a.isel({clock: 0}, missing_dims="ignore").shape) for n, a in d.items()}
                for d in (first, file)
            ]
            if not same or shapes[0] != shapes[1] or (clock in first) != (clock in file):
                raise ValueError(f"{path} has other variables or another grid than {files[0]}")
            places += [(path, index) for index in range(file.sizes.get(clock, 1))]
            times += [np.atleast_1d(file[clock].values)] if clock in file else []
    found = xr.Dataset(coords=grid)
    if times:
        order = np.concatenate(times).argsort(kind="stable")
        places = [places[index] for index in order]
        found.coords[clock] = clock, np.concatenate(times)[order], first[clock].attrs
    for name, variable in first.items():
        if clock in variable.dims or not stacked:
            along = stored[0] if stacked else clock
            array = _AcrossFiles(variable.rename({clock: along} if stacked else {}), along, places)
            found[name] = (clock, *array.dims), indexing.LazilyIndexedArray(array), variable.attrs
    return _chosen(found, names)


def opened(path: Path, names: Sequence[str] = (), time: str | None = None) -> xr.Dataset:
    """Return the variables of these `names`, or all, from a file or a folder of snapshots."""
    try:
        if path.is_dir():
            return _folder(path, names, time)
        found = _chosen(_as_series(open_file(path), time), names)
        along = time_dimension(found, time)
        if fixed := [name for name in names if along not in found[name].dims]:
            raise ValueError(f"{fixed[0]!r} does not lie on {along!r}")
        return found
    except ValueError as error:
        raise ValueError(str(error) if str(path) in str(error) else f"{path}: {error}") from None
