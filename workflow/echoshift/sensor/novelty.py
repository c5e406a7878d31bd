"""Inputs unlike any that a model was fitted on: out of range, in other units, or stuck."""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling

FLAGGED = 0.1  # A tenth of the known range beyond it. Any new sample exceeds it by a little.
QUIET = 0.1  # Of the least movement that was seen in half as long.
SCALES = 10  # Movement is summed over 1, 2, 4, … 512 steps.
_MEMORY = 2**SCALES + 1


class Envelope(NamedTuple):
    """What the inputs did while the model was fitted. The last axes run over the inputs."""

    limits: Array  # The least, median and greatest value.
    quietest: Array  # (scale, input): the least Σ|Δu| over 2**scale steps; NaN if none is as long.

    @classmethod
    def of(cls, sequences: Sequence[Array]) -> "Envelope":
        quietest = np.full((SCALES, sequences[0].shape[1]), np.nan)
        for inputs in sequences:
            path = np.cumsum(abs(np.diff(inputs, axis=0, prepend=inputs[:1])), axis=0)
            for scale in range(min(SCALES, (len(path) - 1).bit_length())):
                least = (path[2**scale :] - path[: -(2**scale)]).min(axis=0)
                quietest[scale] = np.fmin(quietest[scale], least)
        return cls(np.quantile(np.vstack(sequences), [0, 0.5, 1], axis=0), quietest)

    def converted(self, old: Scaling, new: Scaling) -> "Envelope":
        return Envelope(new.undo(old.apply(self.limits)), self.quietest * new.scale / old.scale)

    def __or__(self, other: "Envelope") -> "Envelope":
        both = np.array([self.limits, other.limits])
        limits = np.array([both[:, 0].min(axis=0), both[:, 1].mean(axis=0), both[:, 2].max(axis=0)])
        return Envelope(limits, np.fmin(self.quietest, other.quietest))


@numba.njit(cache=True, nogil=True)
def _watch(
    inputs: Array, limits: Array, quietest: Array, decay: float, state: Array, found: Array
) -> None:
    """A column's `state` is its age, its last value, its novelty, and a ring of its Σ|Δu|."""
    for column in range(inputs.shape[1]):
        age, last, novelty, path = (
            int(state[column, 0]),
            state[column, 1],
            state[column, 2],
            state[column, 3:],
        )
        low, high = limits[0, column], limits[2, column]
        for row in range(len(inputs)):
            value = inputs[row, column]
            if np.isnan(value):
                age, novelty, found[row, column] = 0, 0.0, 0.0
                continue
            path[age % _MEMORY] = path[(age - 1) % _MEMORY] + abs(value - last) if age else 0.0
            now = min(max(low - value, value - high) / (high - low), 1.0) if high > low else 0.0
            for scale in range(SCALES):
                if age >= 2 << scale:
                    moved = path[age % _MEMORY] - path[(age - (2 << scale)) % _MEMORY]
                    now = 1.0 if moved < QUIET * quietest[scale, column] else now
            age, last, novelty = age + 1, value, max(now, novelty * decay)
            found[row, column] = novelty
        state[column, 0], state[column, 1], state[column, 2] = age, last, novelty


class Monitor:
    """Rates each input from 0, for familiar, to 1. A rating fades as the model's memory does."""

    def __init__(self, envelope: Envelope, washout: int) -> None:
        self._envelope, self._decay = envelope, FLAGGED ** (1 / max(washout, 1))
        self._state = np.zeros((envelope.limits.shape[1], 3 + _MEMORY))

    def rate(self, inputs: Array) -> Array:
        found = np.empty(inputs.shape)
        _watch(inputs, *self._envelope, self._decay, self._state, found)
        return found
