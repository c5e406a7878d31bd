"""A user's field as runs of snapshots, which are read only when they are needed."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import xarray as xr
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.fields.opening import opened, time_dimension
from echoshift.recordings.cleaning import Missing, as_codes, without_codes
from echoshift.recordings.clock import NO_TIME
from echoshift.recordings.continuation import continued, following
from echoshift.recordings.forms import Data, as_recordings, is_many
from echoshift.recordings.recording import Recording
from echoshift.recordings.sampling import SAME_RATE, Sampling, require_one_run
from echoshift.tasks.free_runs import MOST_SHARING

TIME, MEMBER = "time", "member"
MOST_DIMENSIONS = 3


def is_field(data: Data, runs: str | None = None) -> bool:
    """Whether data have a dimension of space. A few points, or labels in words, are columns."""
    if is_many(data):
        return any(is_field(each, runs) for each in data)
    if isinstance(data, Field | str | PathLike):
        return True
    if not isinstance(data, xr.DataArray | xr.Dataset):
        return False
    others = [name for name in data.dims if name not in (runs, MEMBER)]
    if isinstance(data, xr.Dataset):
        return any(len(set(each.dims) & set(others)) > 1 for each in data.values())
    if len(others) != 2 or TIME not in others:
        return len(others) > 1
    (space,) = set(others) - {TIME}
    return data.sizes[space] > MOST_SHARING and data[space].dtype.kind not in "OUST"


def _variables(data: xr.DataArray | xr.Dataset, time: str | None, runs: str) -> xr.Dataset:
    """Return the variables that change in time. That of a DataArray may have no name."""
    if isinstance(data, xr.DataArray):
        data = data.to_dataset(name=data.name or "u")
    along = time_dimension(data, time)
    found = data[[name for name, each in data.items() if along in each.dims]]
    for name, each in found.items():
        if each.dtype.kind not in "fiub":
            raise ValueError(f"{name!r} must hold real numbers, not {each.dtype}")
        if len(space := [d for d in each.dims if d not in (along, runs)]) > MOST_DIMENSIONS:
            raise ValueError(f"{name!r} has more than three dimensions of space: {space}")
        if not each.size:
            raise ValueError(f"too few rows: {name!r} is empty")
    return found


@dataclass(frozen=True, eq=False)
class Run:
    """One independent run. The only column of `clock` numbers its snapshots, the oldest first."""

    data: xr.Dataset
    clock: Recording
    missing: Missing

    def __len__(self) -> int:
        return len(self.clock)

    def read(self, name: str, dims: Sequence[str], rows: Any) -> Array:
        """Return some rows of one variable, shaped (row, point), with NaN for a missing value."""
        stored, order = np.unique(self.clock.values[rows, 0].astype(int), return_inverse=True)
        together = stored[-1] - stored[0] == len(stored) - 1
        chosen = slice(stored[0], stored[-1] + 1) if together else stored
        values = self.data[name].variable.isel({TIME: chosen}).compute().transpose(TIME, *dims).data
        codes = [*as_codes(self.missing), netCDF4.default_fillvals["f8"], "none"]
        values = without_codes(values.reshape(len(stored), -1)[order].astype(float), codes)
        if np.isinf(values).any():
            raise ValueError(f"{name!r} has an infinite value")
        return values

    def until(self, row: int) -> Run:
        return replace(self, clock=self.clock[:row])

    def holding(self, columns: Array, rows: slice = slice(None)) -> Recording:
        """Return a recording of these values, at the times of some of the snapshots."""
        return replace(self.clock[rows], values=columns, columns=None)

    def ages(self, sampling: Sampling) -> NDArray[np.intp]:
        """Return how many snapshots lead up to each one, at the model's interval."""
        require_one_run(self.clock, anywhere=True)
        interval = sampling.interval_for(self.clock) or Sampling.of([self.clock]).interval
        steps = sampling.steps(self.clock, sampling.times(self.clock))
        rows = np.arange(len(self))
        breaks = np.where(np.isclose(steps, interval, rtol=SAME_RATE, atol=0), 0, rows)
        return rows - np.maximum.accumulate(breaks)


@dataclass(frozen=True, eq=False)
class Field:
    """`parts` are the user's objects, with the dimensions of time and of runs renamed."""

    given: list[xr.DataArray | xr.Dataset]
    parts: list[xr.Dataset]
    user_names: list[dict[Hashable, Hashable]]  # Of those two dimensions, in each part.
    many: bool  # Whether they came in a list.
    timed: bool
    missing: Missing

    @classmethod
    def of(
        cls, data: Data, time: str | None = None, runs: str | None = None, missing: Missing = None
    ) -> Field:
        if isinstance(data, Field):
            return data
        many = isinstance(data, list | tuple)
        given = [
            opened(Path(each), (), time) if isinstance(each, str | PathLike) else each
            for each in (data if many else [data])
        ]
        if not given or not all(isinstance(each, xr.DataArray | xr.Dataset) for each in given):
            raise ValueError("a field must be a DataArray, a Dataset, a path, or a list of those")
        parts, user_names = [], []
        for each in given:
            across = runs if runs in each.dims else MEMBER
            part = _variables(each, time, str(across))
            names = {TIME: time_dimension(part, time), MEMBER: across}
            names = {ours: theirs for ours, theirs in names.items() if ours != theirs}
            part = part.drop_vars(names, errors="ignore")
            parts.append(part.rename({theirs: ours for ours, theirs in names.items()}))
            user_names.append(dict[Hashable, Hashable](names.items()))
        return cls(given, parts, user_names, many, time != NO_TIME, missing)

    @cached_property
    def frames(self) -> list[xr.DataArray]:
        """For each part, the numbers of its snapshots, on (time) or (member, time)."""
        found = []
        for part in self.parts:
            frame = xr.DataArray(np.arange(part.sizes[TIME]), dims=TIME, name="snapshot")
            if MEMBER in part.dims:
                frame = frame.expand_dims({MEMBER: part.sizes[MEMBER]})
            wanted = [name for name in frame.dims if self.timed or name != TIME]
            found.append(
                frame.assign_coords({n: part[n].variable for n in wanted if n in part.coords})
            )
        return found

    @cached_property
    def runs(self) -> list[Run]:
        data = (
            part.isel({MEMBER: index}, missing_dims="ignore")
            for part in self.parts
            for index in range(part.sizes.get(MEMBER, 1))
        )
        pairs = zip(data, as_recordings(self.frames), strict=True)
        return [Run(each, clock, self.missing) for each, clock in pairs]

    @property
    def clocks(self) -> list[Recording]:
        return [run.clock for run in self.runs]

    @property
    def form(self) -> Data:
        """The frames, in a list if the user's field was one."""
        return self.frames if self.many else self.frames[0]

    def following(self, sampling: Sampling, steps: int) -> list[xr.DataArray]:
        """Return the frames of the next `steps` snapshots."""
        rows = [(following(each, sampling, steps), np.zeros((steps, 1))) for each in self.clocks]
        found = [continued(frame, rows, ["snapshot"]) for frame in self.frames]
        for new, old in zip(found, self.frames, strict=True):
            new[TIME].attrs = old[TIME].attrs
        return found

    def in_its_form(self, answers: Sequence[xr.Dataset]) -> Data:
        """Give one answer for each part the user's names, order and type."""

        def each_part() -> Iterator[xr.DataArray | xr.Dataset]:
            for answer, given, names in zip(answers, self.given, self.user_names, strict=True):
                answer = answer.rename(names)
                if isinstance(given, xr.Dataset):
                    orders = {n: a.transpose(..., *given[n].dims) for n, a in answer.items()}
                    yield answer.assign(orders)
                else:
                    (array,) = answer.values()
                    yield array.transpose(..., *given.dims).rename(given.name)

        return list(each_part()) if self.many else next(each_part())
