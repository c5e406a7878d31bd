"""A soft sensor whose inputs or outputs are fields. One model infers all the modes of a field."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from echoshift.esn.readout import Array
from echoshift.fields.basis import Basis, Decomposition
from echoshift.fields.field import MEMBER, TIME, Field, is_field
from echoshift.fields.grid import Grid, surveyed
from echoshift.learning.calibrate import NORMAL_HALF_WIDTH
from echoshift.machine import require_memory
from echoshift.recordings.columns import Column
from echoshift.recordings.dates import dates_of, is_dated
from echoshift.recordings.forms import Data, Layout, in_order_of, is_flat, shaped_like
from echoshift.recordings.recording import Recording
from echoshift.recordings.runs import Runs
from echoshift.recordings.training import in_rows_of
from echoshift.sensor.model import MOST_INPUTS, MOST_OUTPUTS, Sensor, Settings
from echoshift.sensor.prediction import Answer, whole_answer

FEW_POINTS = 64  # An input with no more is taken point by point, and a larger one by its modes.
INPUT_MODES, OUTPUT_MODES = 32, 64  # The most. With many inputs, the outputs get two for each.
LEFT_OUT = 1e-6  # Of the variance. Modes that hold less are not worth their cost.


class Columns(NamedTuple):
    """Some variables of a field as columns: their modes' coefficients, or else their values."""

    grid: Grid
    basis: Basis | None

    @classmethod
    def of_modes(cls, field: Field, most: int, seed: int, names: Sequence[str] = ()) -> Columns:
        grid, sample = surveyed(field, seed, names)
        modes = Decomposition.of(sample, most)
        return cls(grid, modes.basis(modes.rank_for(LEFT_OUT)))

    @classmethod
    def of_inputs(cls, field: Field, seed: int) -> list[Columns]:
        variables = Grid.of(field.runs[0].data).variables
        small = [each.name for each in variables if prod(each.shape) <= FEW_POINTS]
        large = [each.name for each in variables if each.name not in small]
        found = [cls.of_modes(field, INPUT_MODES, seed, large)] if large else []
        if small:
            grid = surveyed(field, seed, small)[0]
            found.insert(0, cls(replace(grid, scales=np.ones(len(small))), None))
        return found

    @property
    def names(self) -> list[str]:
        if self.basis:
            return [f"mode {k + 1} of {', '.join(self.grid.names)}" for k in range(self.basis.rank)]
        every = [
            f"{each.name}{list(index) or ''}"
            for each in self.grid.variables
            for index in np.ndindex(*each.shape)
        ]
        return [name for name, valid in zip(every, self.grid.valid, strict=True) if valid]

    def read(self, field: Field) -> list[Recording]:
        runs = self.grid.runs(field)
        if self.basis:
            return [self.basis.recording(self.grid, run) for run in runs]
        return [run.holding(np.vstack(list(self.grid.blocks(run)))) for run in runs]


def _layout(parts: Sequence[Columns]) -> Layout:
    return Layout(tuple(Column(name) for each in parts for name in each.names), named=False)


def _side_by_side(parts: Sequence[Columns], field: Field) -> list[Recording]:
    runs = zip(*(each.read(field) for each in parts), strict=True)
    columns = _layout(parts).columns
    return [
        replace(own[0], values=np.hstack([e.values for e in own]), columns=columns) for own in runs
    ]


class Form(NamedTuple):
    """How the user's output field came, and so how its answers go back."""

    dims: dict[str, list[str]]  # Of each variable, with our names for the time and the runs.
    single: bool  # Whether it was a DataArray.
    name: str | None

    @classmethod
    def of(cls, field: Field) -> Form:
        first = field.given[0]
        dims = {str(name): list(map(str, each.dims)) for name, each in field.parts[0].items()}
        single = isinstance(first, xr.DataArray)
        return cls(dims, single, str(first.name) if single and first.name else None)

    def ordered(self, answer: xr.Dataset) -> xr.Dataset:
        orders = self.dims.items()
        return xr.Dataset(
            {n: answer[n].transpose(..., *d, missing_dims="ignore") for n, d in orders}
        )

    def of_dataset(self, answer: xr.Dataset) -> xr.Dataset | xr.DataArray:
        answer = self.ordered(answer)
        return next(iter(answer.values())).rename(self.name) if self.single else answer


def _frame(places: Data) -> xr.DataArray:
    """Return numbers in the form of the user's inputs as a DataArray, with their times."""
    if isinstance(places, xr.DataArray):
        places = places.rename({} if TIME in places.dims else {places.dims[-1]: TIME})
        return places.reset_coords(drop=True)
    if isinstance(places, pd.Series):
        return xr.DataArray(places.to_numpy(), {TIME: places.index.get_level_values(-1)}, TIME)
    return xr.DataArray(places, dims=[MEMBER, TIME][-np.ndim(places) :])


def _times(rows: Recording) -> pd.Index | None:
    if not rows.clock:
        return None
    return dates_of(rows) if is_dated(rows.clock) else pd.Index(rows.time)


class Answers(NamedTuple):
    """The answers to all of the inputs' rows, end to end. `frames` say where each one belongs."""

    modal: list[Answer]
    frames: list[xr.DataArray]
    many: bool
    user_names: dict[str, str]

    def stacked(self, part: str) -> Array:
        return np.concatenate([getattr(each, part) for each in self.modal])


@dataclass(frozen=True, eq=False)
class FieldSensor:
    sensor: Sensor
    inputs: list[Columns]  # Empty if the inputs are series.
    outputs: Columns | None  # None if the outputs are.
    form: Form | None
    source: FieldSensor | None = None  # That it was adapted from.

    @classmethod
    def fit(cls, X: Data, y: Data, settings: Settings) -> FieldSensor:
        settings.check()
        reading, parts = (settings.time, settings.runs, settings.missing), []
        if is_field(X, settings.runs):
            parts = Columns.of_inputs(X := Field.of(X, *reading), settings.seed)
            layout = _layout(parts)
        else:
            layout = Layout.of(Runs(X, settings.runs).split(X), "X", MOST_INPUTS, settings.time)
        if (count := len(layout.columns)) > MOST_INPUTS:
            raise ValueError(f"the inputs make {count} columns, and the most is {MOST_INPUTS}")
        inputs = _read(X, parts, layout, settings)
        if is_field(y, settings.runs):
            y = Field.of(y, *reading)
            modes = Columns.of_modes(
                y, max(OUTPUT_MODES, min(2 * count, 4 * OUTPUT_MODES)), settings.seed
            )
            outputs, form, answers, flat = [modes], Form.of(y), _layout([modes]), False
        else:
            answers = Layout.of(Runs(y, settings.runs).split(y), "y", MOST_OUTPUTS, settings.time)
            outputs, form, flat = [], None, is_flat(y)
        labels = in_order_of(inputs, _read(y, outputs, answers, settings))
        sensor = Sensor.fit(inputs, labels, (layout, answers), flat, settings, bool(outputs))
        return cls(sensor, parts, outputs[0] if outputs else None, form)

    def field(self, data: Data) -> Field:
        settings = self.sensor.settings
        return Field.of(data, settings.time, settings.runs, settings.missing)

    def read(self, X: Data, y: Data = None) -> tuple[list[Recording], list[Recording]]:
        """Return the inputs and any outputs, as the columns that the sensor knows."""
        sensor, outputs = self.sensor, [self.outputs] if self.outputs else []
        inputs = _read(X, self.inputs, sensor.inputs, sensor.settings)
        if y is None:
            return inputs, []
        return inputs, in_order_of(inputs, _read(y, outputs, sensor.outputs, sensor.settings))

    def with_settings(self, settings: Settings) -> FieldSensor:
        return replace(self, sensor=replace(self.sensor, settings=settings))

    def adapted(self, X: Data, y: Data, keep: bool) -> FieldSensor:
        """Adapt on the source's modes, unless a fit to the target's own has less error."""
        source, settings = self.source or self, self.sensor.settings
        start = (self if keep else source).with_settings(settings)
        found = replace(start, sensor=start.sensor.adapt(*start.read(X, y), keep), source=source)
        if not start.outputs or (keep and self.source):
            return found
        grid, basis = start.outputs
        assert basis
        moved = basis.for_target(grid.sample(grid.runs(self.field(y)), settings.seed))
        found = replace(found, outputs=Columns(grid, moved))
        if settings.mu in (None, 0) and moved.remainders.mean() > found.error / 3:
            own = FieldSensor.fit(X, y, settings)
            if own.outputs and own.error * own.outputs.grid.unit**2 < found.error * grid.unit**2:
                return replace(own, source=source)
        return found

    @property
    def basis(self) -> Basis:
        assert self.outputs
        assert self.outputs.basis
        return self.outputs.basis

    def whole(self, by_mode: Sequence[Any]) -> Array:
        """Return the field's mean square error, from those of the modes."""
        return np.sum(by_mode, axis=0) / len(self.basis.mean) + self.basis.remainders.mean()

    @property
    def error(self) -> float:
        return float(self.whole([next(iter(v.errors.values())) for v in self.sensor.validations]))

    def answers(self, X: Data, measured: Data = None) -> Answers:
        X = self.field(X) if self.inputs else X
        inputs, outputs = self.read(X, measured)
        if outputs and len(outputs) != len(inputs):
            raise ValueError(f"X has {len(inputs)} sequences, but `measured` has {len(outputs)}")
        shown: Sequence[Array | None] = (
            [*map(in_rows_of, inputs, outputs)] if outputs else [None] * len(inputs)
        )
        modal = [whole_answer(self.sensor, *each) for each in zip(inputs, shown, strict=True)]
        ends = np.cumsum([len(each.rows) for each in modal])
        numbers = [
            np.arange(end - len(a.rows), end)[:: -1 if a.rows.was_reversed else 1, None]
            for a, end in zip(modal, ends, strict=True)
        ]
        if isinstance(X, Field):
            places, names = shaped_like(X.form, numbers, ["row"], True), X.user_names[0]
        elif isinstance(X, list) and isinstance(X[0], Recording):
            own = zip(numbers, modal, strict=True)
            times = (_times(a.rows[:: -1 if a.rows.was_reversed else 1]) for a in modal)
            places = [
                n[:, 0] if index is None else pd.Series(n[:, 0], index)
                for (n, _), index in zip(own, times, strict=True)
            ]
            names = {}
        else:
            runs = Runs(X, self.sensor.settings.runs)
            places, names = runs.in_rows(shaped_like(runs.split(X), numbers, ["row"], True)), {}
        many = isinstance(places, list)
        frames = list(map(_frame, places if many else [places]))
        return Answers(modal, frames, many, {str(k): str(v) for k, v in names.items()})

    def error_variances(self) -> Array:
        """Return each value's held-out error within the modes, which is least near a sensor."""
        found = self.sensor.validations
        residuals = np.array([each.predicted - each.measured for each in found])
        moments = residuals @ residuals.T / residuals.shape[1]
        return np.einsum("vi,vi->v", self.basis.modes @ moments, self.basis.modes).clip(min=0)

    def half_widths(self, low: Array, high: Array, variances: Array) -> Array:
        """Return a field's band. It widens and narrows in time as its modes' bands do."""
        usual = sum(np.square(each.half_width).mean() for each in self.sensor.validations)
        widening = np.square((high - low) / 2).sum(axis=-1, keepdims=True) / (usual + 1e-300)
        return NORMAL_HALF_WIDTH * np.sqrt(widening * variances + self.basis.remainders)

    def datasets(self, answers: Answers, frame: xr.DataArray, band: bool) -> list[xr.Dataset]:
        """Return the field at the rows of a frame, or else the low and high edges of its band."""
        assert self.outputs
        require_memory(4 * 8 * frame.size * len(self.outputs.grid.valid), "an answer of this size")
        value, low, high = (
            answers.stacked(part)[frame.values] for part in ("value", "low", "high")
        )
        found = [rows := self.basis.rows(value)]
        if band:
            half_widths = self.half_widths(low, high, self.error_variances())
            found = [rows - half_widths, rows + half_widths]
        return [self.outputs.grid.dataset(frame, each) for each in found]

    def _framed(self, answers: Answers, frame: xr.DataArray, parts: Sequence[str]) -> list[Data]:
        if "extrapolated" in parts:
            return [frame.copy(data=answers.stacked(*parts)[frame.values]).rename(*parts)]
        if self.form:
            return list(map(self.form.of_dataset, self.datasets(answers, frame, "low" in parts)))
        names, found = self.sensor.outputs.names, list[Data]()
        for part in parts:
            values = answers.stacked(part)[frame.values]
            arrays = {name: frame.copy(data=values[..., k]) for k, name in enumerate(names)}
            first = arrays[names[0]].rename(names[0])
            found.append(first if self.sensor.flat else xr.Dataset(arrays))
        return found

    def shaped(self, answers: Answers, *parts: str) -> list[Data]:
        """Return `value`, or `low` and `high`, or `extrapolated`, each in the user's form."""

        def renamed(data: Data) -> Data:
            return data.rename({k: v for k, v in answers.user_names.items() if k in data.dims})

        by_frame = (map(renamed, self._framed(answers, each, parts)) for each in answers.frames)
        return [list(own) if answers.many else own[0] for own in zip(*by_frame, strict=True)]


def _read(
    data: Data, parts: Sequence[Columns], layout: Layout, settings: Settings
) -> list[Recording]:
    if not parts:
        return layout.read(Runs(data, settings.runs).split(data))
    return _side_by_side(parts, Field.of(data, settings.time, settings.runs, settings.missing))
