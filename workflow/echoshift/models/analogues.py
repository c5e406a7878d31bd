"""Forecasts that copy what followed the most alike past in the training data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.radial import window_of
from echoshift.esn.readout import Array
from echoshift.models.coordinates import Coordinates


@dataclass(frozen=True, eq=False)
class Analogues:
    """Lorenz's method of analogues. `library` is the training data, with NaN rows at its breaks."""

    library: Array
    memory: int
    shortest_copy: int  # Without this, a window at the library's end would match its own neighbour.

    @property
    def nodes(self) -> int:
        """Each row of the library acts as a node would, which makes the model nonlinear."""
        return len(self.library)

    @cached_property
    def _weights(self) -> Array:
        columns = self.library.shape[1]
        return window_of(self.memory, columns)[::columns, ::columns].toarray()[:, ::-1].T.copy()

    def _windows(self, rows: Array) -> Array:
        """Each run of `memory` rows, as a short vector."""
        view = np.lib.stride_tricks.sliding_window_view(rows, self.memory, axis=0)
        return (view @ self._weights).reshape(len(view), -1)

    def _rows_left(self) -> NDArray[np.intp]:
        rows = np.arange(len(self.library) + 1)
        breaks = rows[np.append(np.isnan(self.library[:, 0]), True)]
        return breaks[np.searchsorted(breaks, rows)] - rows

    def forecast(
        self, coordinates: Coordinates, limits: Array, inputs: Array, outputs: Array
    ) -> Array:
        keys, left = self._windows(self.library), self._rows_left()
        whole = np.flatnonzero(~np.isnan(keys[:, 0]))
        following = whole + self.memory
        usable = left[following] >= min(self.shortest_copy, int(left[following].max()))
        keys, following, found = keys[whole[usable]], following[usable], outputs.copy()
        norms = np.square(keys).sum(axis=1)
        for run in found:
            unknown, row = np.append(np.isnan(run).any(axis=1), False), 0
            while unknown[row := row + int(unknown[row:].argmax())]:
                key = self._windows(run[row - self.memory : row])[0]
                match = following[(norms - 2 * keys @ key).argmin()]
                count = min(left[match], int(unknown[row:].argmin()))
                span = run[row : row + count]
                np.copyto(span, self.library[match : match + count], where=np.isnan(span))
                row += count
        return found[:, self.memory :]
