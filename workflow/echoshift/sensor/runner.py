"""Ensembles at work. All networks of one lie in flat arrays, so that a row costs one call."""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np

from echoshift.esn.kernels import run_freely
from echoshift.esn.readout import Array
from echoshift.esn.segments import runs
from echoshift.sensor.band import summarise
from echoshift.sensor.ensemble import Ensemble

BLOCK_ROWS = 4096  # At a time, so that the members' predictions stay in the cache.


@numba.njit(cache=True, nogil=True)
def _advance(packed: Any, state: Array, inputs: Array, found: Array) -> None:
    layout, indices, weights, readouts, settings, band, known, output = packed
    count = inputs.shape[1]
    members = np.full((settings.shape[1] - 2 - 2 * count, len(inputs)), output[0])
    scaled, answers = np.empty(inputs.shape), np.empty((len(inputs), 1))
    for network in range(len(settings)):
        (first, start, nodes, delays), (last, stop, _, _) = layout[network], layout[network + 1]
        own = settings[network]
        for row in range(len(inputs)):
            for column in range(count):
                scaled[row, column] = (inputs[row, column] - own[2 + column]) / own[
                    2 + count + column
                ]
        entries = indices[0, first:last], indices[1, first:last], weights[first:last]
        readout = readouts[start:stop].reshape(1, -1)
        run_freely(
            entries, own[0], (nodes, delays), readout, own[1], state[start:stop], scaled, answers
        )
        for member, gain in enumerate(own[2 + 2 * count :]):
            if gain:
                for row in range(len(inputs)):
                    members[member, row] += gain * answers[row, 0]
    summarise(members, inputs, band, known, found)
    for row in range(len(inputs)):
        found[row, 0], found[row, 1] = (
            found[row, 0] * output[2] + output[1],
            found[row, 1] * output[2],
        )


def _pack(ensemble: Ensemble) -> tuple[tuple[Array, ...], Array]:
    """The arguments of `_advance`, and its state at rest."""
    maps, inputs = (
        [each.features for each in ensemble.networks],
        ensemble.band.known_range.shape[1] - 1,
    )
    rows, columns, weights = map(
        np.concatenate, zip(*(each.reservoir.entries for each in maps), strict=True)
    )
    sizes = [(0, 0), *((len(each.reservoir.entries[2]), each.width) for each in maps)]
    edges = [*(each.edges(inputs) for each in maps), (0, 0)]
    settings = [
        [n.features.reservoir.leak, n.bound, *np.ravel(n.scaling), *n.gains]
        for n in ensemble.networks
    ]
    packed = (
        np.hstack([np.cumsum(sizes, axis=0), edges]),
        np.array([rows, columns]),
        weights,
        np.concatenate([each.readout[:, 0] for each in ensemble.networks]),
        np.array(settings, np.float64),
        np.array(ensemble.band[:4], np.float64),
        np.ascontiguousarray(ensemble.band.known_range),
        np.array([ensemble.offset, *np.ravel(ensemble.scaling)]),
    )
    return packed, np.concatenate([each.at_rest() for each in maps])


class Runner:
    """Keeps the state of one sequence on the grid, for one ensemble of each output."""

    def __init__(self, ensembles: Sequence[Ensemble], washout: int) -> None:
        self._packed, self._at_rest = zip(*map(_pack, ensembles), strict=True)
        self._washout = washout
        self.restart()

    def restart(self) -> None:
        self._states, self._age = [state.copy() for state in self._at_rest], 0

    def advance(self, inputs: Array) -> Array:
        """Values and half-widths for complete rows, shaped (output, row, 2). NaN in a warm-up."""
        found = np.empty((len(self._states), len(inputs), 2))
        for output, state in enumerate(self._states):
            _advance(self._packed[output], state, inputs, found[output])
        if self._age < self._washout:
            found[:, : self._washout - self._age] = np.nan
        self._age += len(inputs)
        return found

    def run(self, inputs: Array) -> tuple[Array, Array]:
        """Values and half-widths, each shaped (row, output). A row with a NaN starts it again."""
        found, done = np.full((len(self._states), len(inputs), 2), np.nan), 0
        for run in runs(inputs):
            if run.start > done:
                self.restart()
            for start in range(run.start, done := run.stop, BLOCK_ROWS):
                rows = slice(start, min(start + BLOCK_ROWS, run.stop))
                found[:, rows] = self.advance(np.array(inputs[rows], np.float64, order="C"))
        if done < len(inputs):
            self.restart()
        return found[..., 0].T, found[..., 1].T
