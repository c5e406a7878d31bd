"""Inputs unlike any that a model was fitted on: out of range, stuck or noisy."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from echoshift.compiled.cache import cached
from echoshift.esn.readout import Array
from echoshift.esn.scaling import FAMILIAR, Scaling

QUIET = 0.1  # Of the least movement that was seen in half as long.
ROUGH_ROWS = 20  # The roughness is a running mean over as many rows, so one step does not count.
SCALES = 10  # Movement is summed over 1, 2, 4, … 512 steps.
HELD_SCALE = 2  # Four steps without a change are no coincidence.
_MEMORY = 2**SCALES + 1


class Envelope(NamedTuple):
    """What the inputs did while the model was fitted. The last axes run over the inputs."""

    limits: Array  # The least, median and greatest value.
    quietest: Array  # (scale, input): the least Σ|Δu| over 2**scale steps; NaN if none is as long.
    roughest: Array  # The greatest |Δ³u|. In a smooth signal, noise raises it long before it shows.

    @classmethod
    def of(cls, sequences: Sequence[Array]) -> Envelope:
        quietest = np.full((SCALES, sequences[0].shape[1]), np.nan)
        roughest = np.max(
            [abs(np.diff(each, 3, axis=0)).max(axis=0, initial=0) for each in sequences], axis=0
        )
        for inputs in sequences:
            path = np.cumsum(abs(np.diff(inputs, axis=0, prepend=inputs[:1])), axis=0)
            for scale in range(min(SCALES, (len(path) - 1).bit_length())):
                least = (path[2**scale :] - path[: -(2**scale)]).min(axis=0)
                quietest[scale] = np.fmin(quietest[scale], least)
        # An input that was ever held, as a setpoint is, may be held for any length of time.
        quietest[:, quietest[HELD_SCALE] == 0] = 0
        limits: Any = np.quantile(np.vstack(sequences), [0, 0.5, 1], axis=0)
        return cls(limits, quietest, np.asarray(roughest, np.float64))

    def converted(self, old: Scaling, new: Scaling) -> Envelope:
        limits, ratio = new.undo(old.apply(self.limits)), new.scale / old.scale
        return Envelope(limits, self.quietest * ratio, self.roughest * ratio)

    def __or__(self, other: Envelope) -> Envelope:
        both = np.array([self.limits, other.limits])
        limits = np.array([both[:, 0].min(axis=0), both[:, 1].mean(axis=0), both[:, 2].max(axis=0)])
        return Envelope(
            limits,
            np.fmin(self.quietest, other.quietest),
            np.maximum(self.roughest, other.roughest),
        )


@cached
def _watch(
    inputs: Array,
    limits: Array,
    quietest: Array,
    roughest: Array,
    decay: float,
    state: Array,
    found: Array,
    causes: Array,
) -> None:
    """A column's `state` is its age, novelty, roughness, last 3 values and a ring of Σ|Δu|."""
    for column in range(inputs.shape[1]):
        age = int(state[column, 0])
        novelty, roughness, u1, u2, u3 = state[column, 1:6]
        low, high, path = limits[0, column], limits[2, column], state[column, 6:]
        for row in range(len(inputs)):
            u = inputs[row, column]
            if np.isnan(u):
                age, novelty, roughness, found[row, column] = 0, 0.0, 0.0, 0.0
                continue
            path[age % _MEMORY] = path[(age - 1) % _MEMORY] + abs(u - u1) if age else 0.0
            if age >= 3:
                roughness += (abs(u - 3 * u1 + 3 * u2 - u3) - roughness) / ROUGH_ROWS
            now = min(max(low - u, u - high) / (high - low), 1.0) if high > low else 0.0
            noisy, stuck = roughness > roughest[column] + 1e-9 * (high - low), False
            for scale in range(SCALES):
                if age >= 2 << scale:
                    moved = path[age % _MEMORY] - path[(age - (2 << scale)) % _MEMORY]
                    stuck |= moved < QUIET * quietest[scale, column]
            causes[column, 0] += now > FAMILIAR
            causes[column, 1] += stuck
            causes[column, 2] += noisy
            now = 1.0 if noisy or stuck else now
            age, novelty, u1, u2, u3 = age + 1, max(now, novelty * decay), u, u1, u2
            found[row, column] = novelty
        state[column, :6] = (float(age), novelty, roughness, u1, u2, u3)


class Monitor:
    """Rates each input from 0, for familiar, to 1. A rating fades as the model's memory does."""

    def __init__(self, envelope: Envelope, washout: int) -> None:
        self._envelope, self._decay = envelope, FAMILIAR ** (1 / max(washout, 1))
        self.state = np.zeros((envelope.limits.shape[1], 6 + _MEMORY))
        self._causes = np.zeros((len(self.state), 3))

    def rate(self, inputs: Array) -> Array:
        found = np.empty(inputs.shape)
        _watch(inputs, *self._envelope, self._decay, self.state, found, self._causes)
        return found

    def cause(self, column: int) -> str:
        """Return in words why an input has been flagged so far."""
        words = "out of range", "stuck", "noisier than it was"
        return " and ".join(compress(words, self._causes[column]))
