"""Users' arrays, tables and Datasets as recordings, and results back in the same form."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from echoshift.recordings import columns
from echoshift.recordings.cells import Array, seconds
from echoshift.recordings.recording import Recording

Data = Any
"""An array, a pandas or xarray object, or a list of them with one for each independent sequence."""


def _from_frame(frame: pd.DataFrame, wanted: Sequence[str]) -> Recording:
    names = [name for name in frame.columns if isinstance(name, str)]
    named = len(names) == frame.shape[1]
    if named and wanted and frame.shape[1] > 1:
        frame = frame.iloc[:, columns.locate_all(wanted, names)]
    for name, kind in frame.dtypes.items():
        if kind.kind not in "fiub":
            raise ValueError(
                f"column {name!r} is not numeric; if it is the time, make it the index"
            )
    index = frame.index.to_timestamp() if isinstance(frame.index, pd.PeriodIndex) else frame.index
    if index.dtype.kind in "mM":
        time = seconds(index)
    elif index.dtype.kind in "fiu":
        time = np.asarray(index, np.float64)
    else:
        raise ValueError("the index must hold dates or numbers; pass separate runs as a list")
    values = frame.to_numpy(np.float64, na_value=np.nan)
    return Recording(
        values, tuple(frame.columns) if named else None, time, index.dtype.kind in "iu"
    )


def _arranged(data: xr.DataArray | xr.Dataset) -> xr.DataArray:
    """On (member, time, column), with a dimension of one added where there is none."""
    if isinstance(data, xr.DataArray) and "time" not in data.dims and data.ndim == 1:
        data = data.rename({data.dims[0]: "time"})
    if "time" not in data.dims:
        raise ValueError(f"xarray data needs a dimension called time; it has {tuple(data.dims)}")
    if isinstance(data, xr.Dataset):
        timed = [name for name, array in data.items() if "time" in array.dims]
        data = data[timed].to_dataarray("column")
    others = [name for name in data.dims if name not in ("member", "time")]
    if len(others) > 1:
        raise ValueError(f"only one dimension may stand beside member and time, not {others}")
    if not others:
        data, others = data.expand_dims(column=[data.name or 0]), ["column"]
    data = data if "member" in data.dims else data.expand_dims("member")
    return data.transpose("member", "time", others[0])


def _is_many(data: Data) -> bool:
    """A list of arrays is several sequences; a list of numbers, or of lists, is one."""
    return isinstance(data, list | tuple) and all(
        isinstance(item, Recording) or getattr(item, "ndim", 0) or isinstance(item, xr.Dataset)
        for item in data
    )


def as_recordings(data: Data, wanted: Sequence[str] = ()) -> list[Recording]:
    """A table may hold more columns than the `wanted` ones."""
    if _is_many(data):
        return [recording for item in data for recording in as_recordings(item, wanted)]
    if isinstance(data, Recording):
        found = [data]
    elif isinstance(data, pd.Series | pd.DataFrame):
        found = [_from_frame(pd.DataFrame(data), wanted)]
    elif isinstance(data, xr.DataArray | xr.Dataset):
        found = [_from_frame(pd.DataFrame(run.to_pandas()), wanted) for run in _arranged(data)]
    else:
        values = np.ma.filled(np.ma.asarray(data, np.float64), np.nan)
        if values.ndim not in (1, 2, 3):
            raise ValueError("an array must be (time,), (time, column) or (sequence, time, column)")
        values = values[:, None] if values.ndim == 1 else values
        found = [Recording(run) for run in (values if values.ndim == 3 else [values])]
    for recording in found:
        if (infinite := np.argwhere(np.isinf(recording.values))).size:
            raise ValueError("row {}, column {} is infinite".format(*infinite[0]))
    return found


def select(data: Data, names: Sequence[str], named: bool) -> list[Recording]:
    return [each.select(names, named) for each in as_recordings(data, names if named else ())]


def column_names(recordings: list[Recording], prefix: str, most: int) -> tuple[list[str], bool]:
    """The columns' names, and whether they came with the data."""
    if not recordings:
        raise ValueError("too few rows: there is no data")
    names, count = recordings[0].names, recordings[0].values.shape[1]
    if not 1 <= count <= most:
        raise ValueError(f"{prefix} must have from 1 to {most} columns, not {count}")
    return list(names or (f"{prefix}{index}" for index in range(count))), names is not None


def is_several(data: Data) -> bool:
    if isinstance(data, xr.DataArray | xr.Dataset):
        return "member" in data.dims
    return _is_many(data) or np.ndim(data) == 3


def shaped_like(data: Data, results: list[Array], names: Sequence[str], flat: bool) -> Data:
    """Results, one for each recording, in the form of `data`. Takes them from the list's front."""
    if _is_many(data):
        return [shaped_like(item, results, names, flat) for item in data]
    if isinstance(data, xr.DataArray | xr.Dataset):
        frame = _arranged(data)[..., 0].drop_vars(["column"], errors="ignore")
        values = np.array([results.pop(0) for _ in frame])
        found = xr.Dataset(
            {name: (frame.dims, values[..., i]) for i, name in enumerate(names)}, frame.coords
        )
        found = found if "member" in data.dims else found.squeeze("member")
        return found[names[0]] if flat else found
    if isinstance(data, pd.Series | pd.DataFrame):
        table = pd.DataFrame(results.pop(0), data.index, list(names))
        return table[names[0]] if flat else table
    values = np.array([results.pop(0) for _ in data]) if np.ndim(data) == 3 else results.pop(0)
    return values[..., 0] if flat else values


def is_flat(data: Data) -> bool:
    """Whether `data` is one column with no axis for columns, as its results should then be."""
    first = data[0] if _is_many(data) and data else data
    if isinstance(first, xr.DataArray):
        return first.ndim == 1 or set(first.dims) <= {"member", "time"}
    return not isinstance(first, xr.Dataset | Recording) and np.ndim(first) == 1
