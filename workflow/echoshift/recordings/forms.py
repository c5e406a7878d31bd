"""Users' arrays, tables and Datasets as recordings, and results back in the same form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from echoshift.esn.readout import Array
from echoshift.recordings.clock import NO_TIME
from echoshift.recordings.columns import Column, named_alike
from echoshift.recordings.frames import sheet_of
from echoshift.recordings.options import Reading
from echoshift.recordings.reading import recordings
from echoshift.recordings.recording import Recording

Data = Any
"""An array, a pandas or xarray object, or a list of them with one for each independent sequence."""


def _axes(data: Data) -> int:
    return int(getattr(data, "ndim", None) or np.asarray(data).ndim)


def _from_frame(
    frame: pd.DataFrame, wanted: Sequence[Column] | None, time: str | None = None
) -> Recording:
    """A `time` that the frame lacks is left to its index, since outputs often come without it."""
    named, sheet = all(isinstance(name, str) for name in frame.columns), sheet_of(frame)
    if time not in (None, NO_TIME) and not named_alike(Column.of(str(time)), sheet.columns):
        time = None
    time = NO_TIME if not named and sheet.axis is None else time
    (recording,) = recordings(sheet, wanted if named else None, Reading(time), "the data")
    if sheet.axis is None and not recording.clock:
        recording = replace(recording, time=np.asarray(frame.index, np.float64))
    return recording if named else replace(recording, columns=None)


def _from_array(values: Array) -> Recording:
    if not values.size or np.isinf(values).any():
        return _from_frame(pd.DataFrame(values), None)  # Which names the fault.
    rows = np.arange(len(values))
    return Recording(values.reshape(len(rows), -1).copy(), None, rows.astype(float), None, rows)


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


def is_many(data: Data) -> bool:
    """A list of arrays is several sequences; a list of numbers, or of lists, is one."""
    return isinstance(data, list | tuple) and all(
        isinstance(item, Recording) or getattr(item, "ndim", 0) or isinstance(item, xr.Dataset)
        for item in data
    )


def _frames(data: xr.DataArray | xr.Dataset) -> Iterator[pd.DataFrame]:
    arrays = [*data.coords.values(), *(data.values() if isinstance(data, xr.Dataset) else [data])]
    for run in _arranged(data):
        frame = pd.DataFrame(run.to_pandas())
        frame.attrs["units"] = {array.name: str(array.attrs.get("units", "")) for array in arrays}
        yield frame if "time" in run.coords else frame.reset_index(drop=True)


def as_recordings(
    data: Data, wanted: Sequence[Column] | None = None, time: str | None = None
) -> list[Recording]:
    """The `wanted` columns of a table that has names; otherwise all its columns but the time."""
    if is_many(data):
        return [recording for item in data for recording in as_recordings(item, wanted, time)]
    if isinstance(data, Recording):
        return [data]
    if isinstance(data, pd.Series | pd.DataFrame):
        return [_from_frame(pd.DataFrame(data), wanted, time)]
    if isinstance(data, xr.DataArray | xr.Dataset):
        return [_from_frame(frame, wanted, time) for frame in _frames(data)]
    if sparse.issparse(data) or (given := np.ma.asarray(data)).dtype.kind == "c":
        raise ValueError("Complex data not supported, and neither is a sparse matrix")
    values = np.ma.filled(given.astype(np.float64, copy=False), np.nan)
    if values.ndim not in (1, 2, 3):
        raise ValueError("an array must be (time,), (time, column) or (sequence, time, column)")
    return [_from_array(run) for run in (values if values.ndim == 3 else [values])]


@dataclass(frozen=True)
class Layout:
    """The columns that a model knows. Where it or the data have no names, they go by position."""

    columns: tuple[Column, ...]
    named: bool
    time: str | None = None  # The column that the user has named as the time.

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(self.columns))  # A file gives back a list.

    @classmethod
    def of(cls, data: Data, prefix: str, most: int, time: str | None = None) -> Layout:
        if not (found := as_recordings(data, None, time)):
            raise ValueError("too few rows: there is no data")
        columns, count = found[0].columns, found[0].values.shape[1]
        if not 1 <= count <= most:
            raise ValueError(
                f"{prefix} has {count} feature(s) (shape={found[0].values.shape}) while a minimum "
                f"of 1 is required, and a maximum of {most}"
            )
        numbered = tuple(Column(f"{prefix}{i}") for i in range(count))
        return cls(columns or numbered, bool(columns), time)

    @classmethod
    def restored(cls, columns: Sequence[Sequence[str]], named: bool) -> Layout:
        return cls(tuple(Column(*column) for column in columns), named)

    @classmethod
    def of_names(cls, names: Sequence[str], named: bool) -> Layout:
        return cls(tuple(map(Column.of, names)), named)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def read(self, data: Data) -> list[Recording]:
        found = as_recordings(data, self.columns if self.named else None, self.time)
        for recording in found:
            if (count := recording.values.shape[1]) != len(self.columns):
                raise ValueError(f"{recording.label} has {count} columns, not {len(self.columns)}")
        return found


def require_time(recordings: Sequence[Recording], time: str | None) -> None:
    """Refuse data that lack the column which the user has named as their time."""
    for each in recordings if time not in (None, NO_TIME) else ():
        titles = (each.clock.name, *each.clock.titles) if each.clock else ()
        if not named_alike(Column.of(str(time)), list(map(Column.of, titles))):
            raise ValueError(f"{each.label} has no column {time!r}, which was named as the time")


def in_order_of(leading: Sequence[Recording], others: Sequence[Recording]) -> list[Recording]:
    """Reverse each recording without times whose partner's newest row came first."""
    return [
        replace(own[::-1], time=own.time)
        if lead.was_reversed and not own.clock and len(own) == len(lead)
        else own
        for lead, own in zip(leading, others, strict=False)
    ] + list(others[len(leading) :])


def is_several(data: Data) -> bool:
    if isinstance(data, xr.DataArray | xr.Dataset):
        return "member" in data.dims
    return is_many(data) or _axes(data) == 3


def shaped_like(data: Data, results: list[Any], names: Sequence[str], flat: bool) -> Data:
    """Results, one for each recording, in the form of `data`. Takes them from the list's front."""
    if is_many(data):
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
    values = np.array([results.pop(0) for _ in data]) if _axes(data) == 3 else results.pop(0)
    return values[..., 0] if flat else values


def is_flat(data: Data) -> bool:
    """Whether `data` is one column with no axis for columns, as its results should then be."""
    first = data[0] if is_many(data) and data else data
    if isinstance(first, xr.DataArray):
        return first.ndim == 1 or set(first.dims) <= {"member", "time"}
    if isinstance(first, Recording):
        return first.values.shape[1] == 1
    return not isinstance(first, xr.Dataset) and _axes(first) == 1
