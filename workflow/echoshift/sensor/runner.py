"""A sensor's ensembles at work on one recording."""

from collections.abc import Sequence

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.segments import runs
from echoshift.filtering.bank import Bank
from echoshift.filtering.consensus import consensus, fall_back, members_of
from echoshift.filtering.residuals import correct
from echoshift.sensor.ensemble import Blend, Ensemble

BLOCK_ROWS = 4096  # At a time, so that the members' predictions stay in the cache.


class _Running:
    """One ensemble, with its networks' states and the last measurement of each output."""

    def __init__(self, ensemble: Ensemble) -> None:
        self.ensemble, self.bank = ensemble, Bank(ensemble.networks, ensemble.views)
        self.restart()

    def restart(self) -> None:
        self.bank.restart()
        self.last, self.informed = np.full((len(self.ensemble.outputs), 3), np.inf), False

    def state(self) -> list[Array]:
        return [*self.bank.state(), self.last.copy(), np.array([self.informed], float)]

    def restore(self, state: Sequence[Array]) -> None:
        self.bank.restore(state[:-2])
        self.last, self.informed = state[-2].copy(), bool(state[-1].item())

    def _blended(self, blend: Blend, found: Array, inputs: Array) -> Array:
        members, doubt = members_of(blend.gains, found)
        answer = consensus(members, self.ensemble.trimmed)
        answer[0] += self.ensemble.offset
        if fallback := blend.fallback:
            linear = np.einsum("no,nro->ro", fallback.gains, found[0])
            fall_back(answer, doubt, linear, fallback.variance, fallback.labelled)
        answer[1] = blend.band.half_widths(answer[0], answer[1], doubt, inputs)
        return answer

    def advance(self, inputs: Array, measured: Array | None, washout: int) -> Array:
        """Return the values and the half-widths, shaped (2, row, output)."""
        blends, blank = self.ensemble.blends, washout - self.bank.age
        found = self.bank.advance(inputs, measured)
        answer, since = self._blended(blends[0], found, inputs), 0
        if not self.informed:
            given = np.flatnonzero([] if measured is None else np.isfinite(measured).any(axis=1))
            self.informed, since = bool(len(given)), given[0] if len(given) else len(inputs)
        if self.informed:
            if len(blends) > 1:
                other = self._blended(blends[1], found, inputs)
                narrower = (other[1] < answer[1]) & (np.arange(len(inputs)) >= since)[:, None]
                answer[:, narrower] = other[:, narrower]
            measured = np.full(answer.shape[1:], np.nan) if measured is None else measured
            correct(self.ensemble.corrections, self.last, measured, answer[0], answer[1])
        if blank > 0:
            answer[:, : min(blank, since)] = np.nan
        return answer


class Runner:
    """Keeps the state of one sequence on the grid.

    The first `washout` rows are NaN, unless an output has been measured by then.
    """

    def __init__(self, ensembles: Sequence[Ensemble], washout: int) -> None:
        self._parts, self._washout = list(map(_Running, ensembles)), washout
        self._outputs = sum(len(each.outputs) for each in ensembles)

    def restart(self) -> None:
        for part in self._parts:
            part.restart()

    def state(self) -> list[list[Array]]:
        """Return a copy of all that the rows so far have left behind."""
        return [part.state() for part in self._parts]

    def restore(self, state: Sequence[Sequence[Array]]) -> None:
        for part, own in zip(self._parts, state, strict=True):
            part.restore(own)

    def advance(self, inputs: Array, measured: Array | None = None) -> Array:
        """Return the values and half-widths for complete rows, shaped (2, row, output)."""
        if len(self._parts) == 1:
            return self._parts[0].advance(inputs, measured, self._washout)
        found = np.empty((2, len(inputs), self._outputs))
        for part in self._parts:
            outputs = part.ensemble.outputs
            own = None if measured is None else np.ascontiguousarray(measured[:, outputs])
            found[..., outputs] = part.advance(inputs, own, self._washout)
        return found

    def run(self, inputs: Array, measured: Array | None = None) -> Array:
        """As `advance`, for any rows. After one with a missing input, it starts again."""
        found, done = np.full((2, len(inputs), self._outputs), np.nan), 0
        for run in runs(inputs):
            if run.start > done:
                self.restart()
            for start in range(run.start, done := run.stop, BLOCK_ROWS):
                rows = slice(start, min(start + BLOCK_ROWS, run.stop))
                own = None if measured is None else np.array(measured[rows], order="C")
                found[:, rows] = self.advance(np.array(inputs[rows], np.float64, order="C"), own)
        if done < len(inputs):
            self.restart()
        return found
