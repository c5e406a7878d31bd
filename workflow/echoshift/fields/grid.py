"""Where a field's points lie, and how its snapshots become rows of numbers and back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.fields.field import MEMBER, TIME, Field, Run
from echoshift.machine import require_memory
from echoshift.recordings.columns import Column

BLOCK_VALUES = 2**22  # Read at a time.
SAMPLE_VALUES = 2**25  # Held at once, to learn the modes from.
FEWEST_SAMPLED, MOST_SAMPLED = 128, 1000  # Snapshots.
MOST_POINTS = 2**23  # Three components on 128³ fit.
SAME_PLACE = 1e-3  # Of the spacing.
_DESCRIPTIVE = "units", "long_name", "standard_name", "axis", "positive"


class Variable(NamedTuple):
    """A variable or a coordinate, as far as it does not change in time."""

    name: str
    dims: list[str]
    shape: list[int]
    attributes: dict[str, str]
    values: Any = None  # Only a coordinate has them.

    @classmethod
    def of(cls, array: xr.DataArray) -> Variable:
        sizes = {str(d): size for d, size in array.sizes.items() if d not in (TIME, MEMBER)}
        attributes = {key: str(array.attrs[key]) for key in _DESCRIPTIVE if key in array.attrs}
        return cls(str(array.name), list(sizes), list(sizes.values()), attributes)

    @property
    def column(self) -> Column:
        return Column.of(self.name, self.attributes.get("units", ""))


def _coordinates(data: xr.Dataset) -> list[Variable]:
    return [
        Variable.of(each)._replace(
            values=each.values if each.dtype.kind in "fiu" else each.values.astype(str).tolist()
        )
        for each in data.coords.values()
        if not {TIME, MEMBER} & set(each.dims)
        and each.dtype.kind in "fiuOU"
        and each.name != MEMBER
    ]


def _positions(wanted: Variable, given: xr.DataArray) -> NDArray[np.intp] | None:
    """Return where each point of a model's axis lies on a given one, if it has just those."""
    ours, theirs = np.asarray(wanted.values), given.values
    numeric = ours.dtype.kind in "fiu" and theirs.dtype.kind in "fiu"
    ours, theirs = (each.astype(float if numeric else str) for each in (ours, theirs))
    found = theirs.argsort(kind="stable")[ours.argsort(kind="stable").argsort()]
    if not numeric:
        return found if (theirs[found] == ours).all() else None
    tolerance = SAME_PLACE * np.ptp(ours) / len(ours)
    return found if np.allclose(theirs[found], ours, 1e-6, tolerance) else None


@dataclass(frozen=True, eq=False)
class Grid:
    """A row has every variable's `valid` points in turn, each divided by that variable's scale."""

    variables: list[Variable]
    coordinates: list[Variable]
    valid: NDArray[np.bool_]  # The points that have values, unlike land in a field of the sea.
    scales: Array

    @classmethod
    def of(cls, data: xr.Dataset) -> Grid:
        """Return the grid of all points, unscaled."""
        variables = list(map(Variable.of, data.values()))
        if (count := sum(prod(each.shape) for each in variables)) > MOST_POINTS:
            raise ValueError(f"the field has over {MOST_POINTS:,} points: use a coarser grid")
        return cls(variables, _coordinates(data), np.ones(count, bool), np.ones(len(variables)))

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """The variable that each value of a row belongs to."""
        sizes = [prod(each.shape) for each in self.variables]
        return np.repeat(np.arange(len(sizes)), sizes)[self.valid]

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.variables]

    @property
    def axes(self) -> dict[str, Variable]:
        return {each.name: each for each in self.coordinates if each.dims == [each.name]}

    @property
    def unit(self) -> float:
        """Turns an error into the user's units, if all the variables share theirs."""
        return 1.0 if np.ptp(self.scales) else float(self.scales[0])

    def __str__(self) -> str:
        shapes = {" \N{MULTIPLICATION SIGN} ".join(map(str, v.shape)) for v in self.variables}
        points = shapes.pop() if len(shapes) == 1 else f"{len(self.valid):,}"
        return f"{', '.join(str(each.column) for each in self.variables)} on {points} points"

    @property
    def subject(self) -> str:
        """What an error is of."""
        return str(self) + ", each over its deviation" * bool(np.ptp(self.scales))

    @property
    def is_collocated(self) -> bool:
        """Whether all the variables have their values at the same points."""
        first, *others = self.variables
        if any(each[1:3] != first[1:3] for each in others):
            return False
        masks = self.valid.reshape(len(self.variables), -1)
        return bool((masks == masks[0]).all())

    def named(self, run: Run) -> Run:
        """Return the run with this grid's variables. The name of a lone one does not matter."""
        data = run.data
        if len(self.variables) == len(data) == 1:
            data = data.rename({next(iter(data)): self.names[0]})
        for name, dims, *_ in self.variables:
            if name not in data:
                raise ValueError(f"the field has no variable {name!r}, only {list(data)}")
            if set(own := Variable.of(data[name]).dims) != set(dims):
                raise ValueError(f"{name!r} lies on {own}, but the model's lies on {dims}")
        return replace(run, data=data[self.names])

    def matched(self, run: Run) -> Run | None:
        """Return the run with its points in this grid's order, or None if it has other points."""
        data = self.named(run).data
        sizes = {d: n for each in self.variables for d, n in zip(*each[1:3], strict=True)}
        if any(data.sizes[name] != size for name, size in sizes.items()):
            return None
        for name, axis in self.axes.items():
            if name in data.coords:
                if (positions := _positions(axis, data[name])) is None:
                    return None
                data = data.isel({name: positions}) if (np.diff(positions) != 1).any() else data
        return replace(run, data=data)

    def runs(self, field: Field) -> list[Run]:
        """Return a field's runs, which must lie on this grid."""
        if None in (found := list(map(self.matched, field.runs))):
            raise ValueError(
                f"the field lies on other points than the model's, which has {self}. "
                "Interpolate it first, as xarray's interp_like does"
            )
        return [run for run in found if run is not None]

    def read(self, run: Run, rows: Any) -> Array:
        """Return some snapshots, shaped (row, value)."""
        found = np.hstack([run.read(each.name, each.dims, rows) for each in self.variables])
        return (found if self.valid.all() else found[:, self.valid]) / self.scales[self.owners]

    def blocks(self, run: Run, rows: NDArray[np.intp] | None = None) -> Iterator[Array]:
        rows, size = np.arange(len(run)) if rows is None else rows, self.block_rows
        return (self.read(run, rows[start : start + size]) for start in range(0, len(rows), size))

    @property
    def block_rows(self) -> int:
        return max(BLOCK_VALUES // len(self.valid), 1)

    def sample(self, runs: Sequence[Run], seed: int) -> Array:
        """Return snapshots in their order, drawn at random so that no period is aliased."""
        firsts, width = np.cumsum([0, *map(len, runs)]), len(self.owners)
        count = min(np.clip(SAMPLE_VALUES // width, FEWEST_SAMPLED, MOST_SAMPLED), firsts[-1])
        require_memory(3 * 8 * int(count) * width, "a field of this size")
        chosen = np.sort(np.random.default_rng(seed).choice(firsts[-1], count, replace=False))
        found, done = np.empty((count, width)), 0
        for run, first in zip(runs, firsts, strict=False):
            for block in self.blocks(
                run, chosen[(first <= chosen) & (chosen < first + len(run))] - first
            ):
                if len(block := block[~np.isnan(block).all(axis=1)]):
                    found[done : (done := done + len(block))] = block
        if not done:
            raise ValueError(f"too few rows: {', '.join(self.names)} has no values")
        return found[:done]

    def dataset(self, frame: xr.DataArray, values: Array) -> xr.Dataset:
        """Return rows shaped (..., value) as a Dataset, whose first dimensions are the frame's."""
        if values.dtype != bool:
            values = values * self.scales[self.owners]
        if not self.valid.all():
            values, own = np.zeros((*values.shape[:-1], len(self.valid)), values.dtype), values
            values[..., self.valid], values[..., ~self.valid] = own, own.dtype != bool and np.nan
        ends = np.cumsum([prod(each.shape) for each in self.variables])
        arrays = {
            name: ((*frame.dims, *dims), part.reshape(*frame.shape, *shape), attributes)
            for (name, dims, shape, attributes, _), part in zip(
                self.variables, np.split(values, ends[:-1], axis=-1), strict=True
            )
        }
        coordinates = {c.name: (c.dims, c.values, c.attributes) for c in self.coordinates}
        return xr.Dataset(arrays, frame.coords).assign_coords(coordinates)


def surveyed(field: Field, seed: int, names: Sequence[str] = ()) -> tuple[Grid, Array]:
    """Return the grid of some or all variables, with its mask and scales, and a sample of rows.

    Variables in the same units share a scale, so that a velocity's components count by energy.
    """
    data = field.runs[0].data
    grid = Grid.of(data[list(names)] if names else data)
    sample = grid.sample(grid.runs(field), seed)
    if not (valid := ~np.isnan(sample).all(axis=0)).all():
        grid, sample = replace(grid, valid=valid), sample[:, valid]
    kinds = np.array([each.column.unit or f" {each.name}" for each in grid.variables])
    variances, scales = np.nanvar(sample, axis=0), np.empty(len(kinds))
    for index, kind in enumerate(kinds):
        if index not in grid.owners:
            raise ValueError(f"too few rows: {grid.names[index]!r} has no values")
        scales[index] = np.sqrt(variances[(kinds == kind)[grid.owners]].mean())
    if not scales.any():
        raise ValueError(f"{', '.join(grid.names)} is constant in time, so it tells nothing")
    grid = replace(grid, scales=np.where(scales > 0, scales, 1))
    sample /= grid.scales[grid.owners]
    return grid, sample
