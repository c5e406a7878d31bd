"""A sensor that is given one row at a time."""

from collections import deque
from collections.abc import Mapping
from typing import Any

import numpy as np

from echoshift.esn.interpolation import LONGEST_STEP, WIDEST_STENCIL, interpolate
from echoshift.esn.readout import Array
from echoshift.recordings.cleaning import Cleaner, split_codes
from echoshift.recordings.columns import Column, locate
from echoshift.recordings.recording import Recording
from echoshift.sensor.model import Sensor
from echoshift.sensor.novelty import FLAGGED
from echoshift.sensor.prediction import Watched


class Stream:
    """Keeps the state. Rows must come at the model's sampling interval.

    A row with a missing input, a code or a possible spike is answered with NaN. Up to three such
    rows are interpolated once a good one follows; after more, the model warms up again.
    `extrapolated` says whether the last row was unlike any that the model was fitted on.
    """

    def __init__(self, sensor: Sensor) -> None:
        self._sensor, self._watched, self.extrapolated = sensor, Watched(sensor), False
        limits, missing = sensor.envelope.limits, sensor.settings.missing
        self._cleaner, self._codes = Cleaner(limits, missing), frozenset(split_codes(missing)[0])
        self._ranges = np.nan_to_num(limits[::2].T, nan=0).tolist()
        self._recent: deque[Array] = deque(maxlen=WIDEST_STENCIL)
        self._lost: list[Array] = []  # Incomplete rows since the last good one.
        self._suspects = 0  # Rows that the cleaner holds.
        self._keys: tuple[Any, ...] = ()
        self._order: list[int] = []

    def _values(self, row: Any) -> Array:
        layout = self._sensor.inputs
        if isinstance(row, Mapping) or hasattr(row, "keys"):
            if (keys := tuple(row.keys())) != self._keys:
                columns = [Column.of(str(key)) for key in keys]
                self._order = (
                    locate(layout.columns, columns) if layout.named else [*range(len(keys))]
                )
                self._keys = keys
            row = [row[keys[index]] for index in self._order]
        values = np.array(row, np.float64).reshape(1, -1)
        if values.shape[1] != len(layout.columns):
            raise ValueError(f"a row must hold {', '.join(layout.names)}, not {values.size} values")
        return values

    def _advance(self, values: Array) -> tuple[Array, Array]:
        self._recent.append(values)
        value, half_width = self._watched.runner.advance(values)[:, 0].T
        if novelty := max(self._watched.monitor.rate(values).tolist()[0]):
            half_width += self._watched.widening(value, novelty)
        self.extrapolated = novelty > FLAGGED and not np.isnan(value[0])
        return value, half_width

    def _bridge(self, values: Array) -> None:
        """Advance over the lost rows before this good one."""
        lost, self._lost = self._lost, []
        if not self._recent or len(lost) + 1 > LONGEST_STEP:
            self._recent.clear()
            self._watched.runner.restart()
            self._watched.monitor.rate(values * np.nan)
            return
        rows = np.vstack([*self._recent, *lost, values])
        times, gap = np.arange(len(rows), dtype=float), slice(len(self._recent), -1)
        for column in rows.T:
            known = ~np.isnan(column)
            column[gap] = interpolate(times[known], column[known, None], times[gap])[:, 0]
        for filled in rows[gap]:
            self._advance(filled[None].copy())

    def _with_care(self, values: Array) -> tuple[Array, Array]:
        if np.isinf(values).any():
            raise ValueError("an input is infinite")
        settled = self._cleaner.push(
            Recording(values, None, np.zeros(1), None, np.zeros(1, int)), False
        )
        self._suspects += 1 - len(settled)
        nothing = (np.full(len(self._sensor.ensembles), np.nan),) * 2
        answer, self.extrapolated = nothing, False
        for row in settled.values[:, None]:
            if np.isnan(row).any():
                self._lost, answer = [*self._lost[-WIDEST_STENCIL:], row], nothing
                continue
            if self._lost:
                self._bridge(row)
            answer = self._advance(row.copy())
        return nothing if self._suspects else answer

    def step(self, row: Any) -> tuple[Any, Any, Any]:
        """The value, and the low and high edges of its band. NaN while the model warms up.

        `row` is a number, a sequence in the order of the inputs, or a mapping by their names.
        """
        values = self._values(row)
        pairs = zip(values.tolist()[0], self._ranges, strict=True)
        ordinary = all(
            low <= each <= high and each not in self._codes for each, (low, high) in pairs
        )
        careful = not ordinary or self._lost or self._suspects
        value, half_width = self._with_care(values) if careful else self._advance(values)
        if self._sensor.flat:
            middle, half = value.item(), half_width.item()
            return middle, middle - half, middle + half
        return value, value - half_width, value + half_width
