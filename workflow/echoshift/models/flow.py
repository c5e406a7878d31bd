"""A differential equation whose state is seen through noise, and so is estimated by a filter."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.filtering.extended import Features, Passage, filtered, free_runs, smoothed
from echoshift.models.coordinates import Coordinates

NO_SLOPES = np.empty((0, 0, 0))


def with_delays(outputs: Array, hidden: NDArray[np.int64]) -> Array:
    """Append the delayed outputs that stand for hidden states. Time is the first axis."""
    found = np.full((len(outputs), len(hidden)), np.nan)
    for own, (column, delay) in zip(found.T, hidden, strict=True):
        own[delay:] = outputs[: max(len(outputs) - delay, 0), column]
    return np.hstack([outputs, found])


@dataclass(frozen=True, eq=False)
class Flow:
    """The equation is that of `filtering.extended`. All values are standardised.

    The first states are the outputs without their noise. Each further one began its training as a
    delayed output, which is also the first guess of it in any recording.
    """

    features: Features
    weights: Array  # (state, feature)
    hidden: NDArray[np.int64]  # (state, 2): the output's column, and its delay in rows.
    process: Array  # (state,): the variance that a row adds.
    noise: Array  # (output,): the variance of a measurement.
    memory: int  # The rows of history that a forecast filters.
    draws: Array  # (draw, state, feature): how far other weights could plausibly differ.

    @property
    def nodes(self) -> int:
        return self.features.centres.shape[1]

    def passage(
        self, inputs: Array, outputs: Array, slopes: Array = NO_SLOPES, watchful: bool = True
    ) -> Passage:
        """Filter one recording, shaped (time, column). It may have columns for hidden states."""
        first = with_delays(outputs[: self.lead + 1], self.hidden)[-1, : len(self.weights)]
        start = np.nan_to_num(first), np.where(np.isnan(first), 1, 0.1)
        inputs, outputs = (np.ascontiguousarray(each[self.lead :]) for each in (inputs, outputs))
        noises = self.process, self.noise
        return filtered(
            self.features, self.weights, noises, start, inputs, outputs, slopes, watchful
        )

    @property
    def lead(self) -> int:
        """The first rows of a recording, which serve only to guess the hidden states."""
        return int(self.hidden[:, 1].max(initial=0))

    def history(self, inputs: Array, outputs: Array) -> Passage:
        """Filter a forecast's history, less the zeros by which a short one fills the memory."""
        first = min(int(outputs.any(axis=1).argmax()), self.memory - self.lead - 1)
        return self.passage(inputs[first:], outputs[first:])

    def smooth(self, inputs: Array, outputs: Array) -> Array:
        """Return the outputs without their noise. The `lead` rows stay as they are."""
        states = smoothed(self.passage(inputs, outputs))[0]
        return np.vstack([outputs[: self.lead], states[:, : outputs.shape[1]]])

    def forecast(
        self, coordinates: Coordinates, limits: Array, inputs: Array, outputs: Array
    ) -> Array:
        """Filter up to the last row that is known, and return the rows after the first `memory`."""
        known = np.flatnonzero(~np.isnan(outputs).all(axis=(0, 2)))[-1] + 1
        pasts = zip(inputs[:, :known], outputs[:, :known], strict=True)
        last = self.memory - known - 1  # The last row of the memory, counted from the end.
        states = np.array([self.history(*each).states[last:] for each in pasts])
        calm = np.zeros((len(states), outputs.shape[1] - known, len(self.weights)))
        starts, ahead = states[:, -1].copy(), inputs[:, known:].copy()
        runs = free_runs(self.features, self.weights[None], starts, ahead, calm)
        return np.hstack([states[:, 1:], runs])[..., : len(self.noise)].clip(*limits)
