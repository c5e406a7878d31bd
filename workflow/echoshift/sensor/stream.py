"""A sensor that is given one row at a time."""

from collections import deque
from collections.abc import Mapping
from hashlib import sha256
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from echoshift.esn.interpolation import LONGEST_STEP, WIDEST_STENCIL, interpolate
from echoshift.esn.readout import Array
from echoshift.esn.scaling import FAMILIAR
from echoshift.files import models
from echoshift.models.state_space import SETTLING
from echoshift.recordings.cleaning import Codes, split_codes, without_codes
from echoshift.recordings.columns import Column, locate
from echoshift.recordings.recording import Recording
from echoshift.sensor.model import Sensor
from echoshift.sensor.prediction import Watched

Row = tuple[Array, Array | None]
"""The inputs and any measured outputs, each shaped (1, column)."""


class Stream:
    """A soft sensor at work on a live recording. `TransferESN.stream` makes one.

    Rows must come at the model's sampling interval. A missing input is taken to have kept its last
    value, and the band widens. Up to three such rows are interpolated once a good one follows.
    After more, the model warms up again.

    Parameters
    ----------
    sensor : Sensor
        The fitted model.
    after : Stream or path, optional
        An earlier stream to go on from, or its file.

    Attributes
    ----------
    extrapolated : bool
        Whether the last row had unfamiliar inputs, or rests on one that was filled in.

    Examples
    --------
    >>> from echoshift import TransferESN
    >>> u = np.random.default_rng(0).normal(size=200)
    >>> model = TransferESN().fit(u, 2 * u + 1)
    >>> stream = model.stream()
    >>> answers = [stream.step(row) for row in (0.0, 0.5, np.nan)]
    >>> round(answers[-1][0], 3), stream.extrapolated
    (2.0, True)
    """

    def __init__(self, sensor: Sensor, after: Stream | str | PathLike[str] | None = None) -> None:
        warm_up = after is not None or sensor.updated
        self._sensor, self._watched, self.extrapolated = sensor, Watched(sensor, warm_up), False
        limits, missing = sensor.envelope.limits, sensor.settings.missing
        self._usual, self._codes = Codes(limits, missing), frozenset(split_codes(missing)[0])
        self._ranges = np.nan_to_num(limits[::2].T, nan=0).tolist()
        self._history: deque[Row] = deque(maxlen=max(sensor.washout, SETTLING))
        self._lost: list[Row] = []  # Incomplete rows since the last good one.
        self._resting = 0  # How many further answers will rest on a filled-in input.
        self._keys: tuple[Any, ...] = ()
        self._order: list[int] = []
        if isinstance(after, Stream):
            self._take_over(after._state())
        elif after is not None:
            self._take_over(models.restored(models.opened(Path(after), "stream"), []))

    def _fingerprint(self) -> str:
        readouts = (each.readout for part in self._sensor.ensembles for each in part.networks)
        return sha256(b"".join(each.tobytes() for each in readouts)).hexdigest()

    def _state(self) -> dict[str, Any]:
        return {
            "model": self._fingerprint(),
            "names": [self._sensor.inputs.names, self._sensor.outputs.names],
            "runner": self._watched.runner.state(),
            "monitor": self._watched.monitor.state,
            "history": list(self._history),
            "lost": list(self._lost),
            "resting": self._resting,
        }

    def _take_over(self, state: dict[str, Any]) -> None:
        """The same model goes on exactly. Another one first reads the rows that were kept."""
        if state["names"] != [self._sensor.inputs.names, self._sensor.outputs.names]:
            raise ValueError("the earlier stream has other inputs or outputs than this model")
        if state["model"] == self._fingerprint():
            self._watched.runner.restore(state["runner"])
            self._watched.monitor.state = state["monitor"].copy()
            self._history.extend(state["history"])
        else:
            for row in state["history"]:
                self._advance(*row)
        self._lost, self._resting = list(state["lost"]), state.get("resting", 0)

    def save(self, path: str | PathLike[str]) -> None:
        """Store the stream's state, so that it can go on after a restart.

        Parameters
        ----------
        path : str or path
            A NetCDF file, to be given to `TransferESN.stream`.

        Examples
        --------
        >>> from echoshift import TransferESN
        >>> u = np.random.default_rng(0).normal(size=200)
        >>> model = TransferESN().fit(u, 2 * u + 1)
        >>> stream = model.stream()
        >>> _ = stream.step(0.0)
        >>> stream.save("stream.nc")
        >>> round(model.stream(after="stream.nc").step(0.5)[0], 3)
        2.0
        """
        models.write(Path(path), "stream", self._state())

    def __reduce__(self) -> tuple[Any, ...]:
        return Stream, (self._sensor,), self._state()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._take_over(state)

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

    def _measurement(self, measured: Any) -> Array | None:
        if measured is None:
            return None
        names = self._sensor.outputs.names
        if hasattr(measured, "keys"):
            if unknown := set(measured.keys()) - set(names):
                raise ValueError(f"{', '.join(map(str, unknown))} is not among {', '.join(names)}")
            measured = [measured.get(name) for name in names]
        values = np.array(measured, np.float64).reshape(1, -1)
        if np.isnan(values).all():
            return None
        if values.size != len(names) or np.isinf(values).any():
            raise ValueError(f"`measured` must hold a finite number or NaN for {', '.join(names)}")
        return without_codes(values, self._sensor.settings.missing)

    def _advance(self, values: Array, measured: Array | None) -> tuple[Array, Array]:
        self._history.append((values, measured))
        value, half_width = self._watched.runner.advance(values, measured)[:, 0]
        if novelty := max(self._watched.monitor.rate(values).tolist()[0]):
            half_width += self._watched.widening(value, novelty)
        self.extrapolated = (novelty > FAMILIAR or self._resting > 0) and not np.isnan(value[0])
        self._resting -= 1
        return value, half_width

    def _recent(self) -> list[Array]:
        return [values for values, _ in islice(reversed(self._history), WIDEST_STENCIL)][::-1]

    def _bridge(self, values: Array) -> None:
        """Advance over the lost rows before this good one."""
        lost, self._lost, recent = self._lost, [], self._recent()
        if not recent or len(lost) + 1 > LONGEST_STEP:
            self._history.clear()
            self._watched.runner.restart()
            self._watched.monitor.rate(values * np.nan)
            return
        rows = np.vstack([*recent, *(each for each, _ in lost), values])
        times, gap = np.arange(len(rows), dtype=float), slice(len(recent), -1)
        for column in rows.T:
            known = ~np.isnan(column)
            column[gap] = interpolate(times[known], column[known, None], times[gap])[:, 0]
        for filled, (_, measured) in zip(rows[gap], lost, strict=True):
            self._advance(filled[None].copy(), measured)

    def _provisional(self, pending: list[Row]) -> tuple[Array, Array]:
        """Answer with the missing inputs held, and allow for their moving on at the recent pace."""
        runner, recent = self._watched.runner, self._recent()
        if not recent or len(pending) + 1 > LONGEST_STEP:
            return (np.full(len(self._sensor.outputs.names), np.nan),) * 2
        state, answers = runner.state(), []
        pace = abs(np.diff(np.vstack(recent), axis=0)).max(axis=0, initial=0)
        for direction in (0, -1, 1):
            filled = recent[-1]
            for values, measured in pending:
                filled = np.where(np.isnan(values), filled + direction * pace, values)
                found = runner.advance(filled, measured)[:, 0]
            answers.append(found)
            runner.restore(state)
        values, half_widths = np.swapaxes(answers, 0, 1)
        self.extrapolated = not np.isnan(values[0, 0])
        return values[0], (half_widths + abs(values - values[0])).max(axis=0)

    def _with_care(self, values: Array, measured: Array | None) -> tuple[Array, Array]:
        if np.isinf(values).any():
            raise ValueError("an input is infinite")
        rows = Recording(values, None, np.zeros(1), None, np.zeros(1, int))
        values, self.extrapolated = self._usual.blanked(rows).values, False
        if np.isnan(values).any():
            self._lost = [*self._lost[-WIDEST_STENCIL:], (values, measured)]
            return self._provisional(self._lost)
        if self._lost:
            self._bridge(values)
            self._resting = self._sensor.reach
        return self._advance(values, measured)

    def step(self, row: Any, measured: Any = None) -> tuple[Any, Any, Any]:
        """Answer the next row.

        Parameters
        ----------
        row : number, sequence or mapping
            The inputs, in the model's order or by their names.
        measured : number, sequence or mapping, optional
            Any outputs that were measured in this row. None or NaN stands for no sample.

        Returns
        -------
        value, low, high : float, or ndarray of shape (output,)
            The outputs and the edges of their 90% band. They are NaN while the model warms up.

        Examples
        --------
        >>> from echoshift import TransferESN
        >>> u = np.random.default_rng(0).normal(size=200)
        >>> model = TransferESN().fit(u, 2 * u + 1)
        >>> value, low, high = model.stream().step(0.5, measured=2.1)
        >>> round(value, 3)
        2.1
        """
        sample = self._measurement(measured)
        values = self._values(row)
        pairs = zip(values.tolist()[0], self._ranges, strict=True)
        ordinary = all(
            low <= each <= high and each not in self._codes for each, (low, high) in pairs
        )
        careful = not ordinary or self._lost
        value, half_width = (self._with_care if careful else self._advance)(values, sample)
        if self._sensor.flat:
            middle, half = value.item(), half_width.item()
            return middle, middle - half, middle + half
        return value, value - half_width, value + half_width
