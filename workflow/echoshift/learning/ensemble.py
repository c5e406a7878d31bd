"""An adapted model: predictions with a band, a chunk of rows at a time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from echoshift.learning.folds import features
from echoshift.learning.readout import Array
from echoshift.learning.reservoir import BLOCK
from echoshift.learning.scaling import Scaling
from echoshift.learning.source import SourceModel
from echoshift.learning.stretches import Flags, runs


class Carry(NamedTuple):
    """Where an unbroken stretch has got to: states (view, member, node), and rows read."""

    states: Array
    age: int


class Prediction(NamedTuple):
    """Each is shaped (row, output), and is NaN while the reservoirs warm up."""

    mean: Array
    low: Array
    high: Array


def band_scale(members: Array, floor: Array | float) -> Array:
    """The size of error to expect: it grows where the members, along the first axis, disagree."""
    return np.sqrt(members.var(axis=0) + floor)


@dataclass(frozen=True, eq=False)
class Ensemble:
    """A view is one way of scaling the inputs. A member predicts the sum over its views."""

    source: SourceModel
    views: list[Scaling]
    readouts: Array  # (view, member, feature, output)
    band_floor: Array
    band_factor: Array

    def _members(self, inputs: Array, states: Array) -> Array:
        """Scaled predictions (member, row, output). `states` is advanced in place."""
        total = np.zeros((len(self.source.reservoirs), len(inputs), self.readouts.shape[-1]))
        for view, scaling in enumerate(self.views):
            scaled = scaling.apply(inputs)
            for member, reservoir in enumerate(self.source.reservoirs):
                driven = reservoir.drive(scaled, states[view, member])
                states[view, member] = driven[-1]
                total[member] += features(driven, scaled) @ self.readouts[view, member]
        return total

    def predict(
        self, inputs: Array, restarts: Flags, carry: Carry | None = None
    ) -> tuple[Prediction, Carry | None]:
        """The reservoirs start again at each restart and after each row with a missing input."""
        source = self.source
        mean, reach = np.full((2, len(inputs), self.readouts.shape[-1]), np.nan)
        at_rest = Carry(np.zeros((*self.readouts.shape[:2], source.reservoirs[0].size)), 0)
        last = carry if not len(inputs) else None
        for run in runs(inputs, restarts) if len(inputs) else ():
            continues = carry is not None and run.start == 0 and not restarts[0]
            states, age = carry if carry and continues else at_rest
            warm_from = run.start + max(source.washout - age, 0)
            if warm_from >= run.stop and run.stop < len(inputs):
                continue
            states = states.copy()
            for start in range(run.start, run.stop, BLOCK):
                rows = slice(start, min(start + BLOCK, run.stop))
                members = self._members(inputs[rows], states)
                mean[rows] = members.mean(axis=0)
                reach[rows] = self.band_factor * band_scale(members, self.band_floor)
            mean[run.start : min(warm_from, run.stop)] = np.nan
            if run.stop == len(inputs):
                last = Carry(states, age + run.stop - run.start)
        return Prediction(
            *map(source.output_scaling.undo, (mean, mean - reach, mean + reach))
        ), last
