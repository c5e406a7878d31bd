"""A reservoir's response to labelled stretches, in contiguous folds for cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from echoshift.learning.readout import Array, Regression
from echoshift.learning.reservoir import Reservoir
from echoshift.learning.scaling import Scaling
from echoshift.learning.stretches import Stretch, labelled_rows

FEWEST_ROWS = 20


def features(states: Array, inputs: Array) -> Array:
    """What a readout sees: the states, the scaled inputs, and last a constant."""
    return np.hstack([states, inputs, np.ones((len(states), 1))])


@dataclass(frozen=True)
class Folds:
    parts: list[Regression]
    kept: Array  # The features of the kept rows.

    def without(self, fold: int) -> Regression:
        return Regression.pooled(self.parts[:fold] + self.parts[fold + 1 :])

    def whole(self) -> Regression:
        return Regression.pooled(self.parts)


class Labels:
    """The rows that have a label and lie past a washout, of which up to `keep` are kept whole."""

    def __init__(
        self, stretches: Sequence[Stretch], washout: int, folds: int, keep: int = 0
    ) -> None:
        found = [(stretch, labelled_rows(stretch, washout)) for stretch in stretches]
        self._stretches = [(stretch, rows) for stretch, rows in found if len(rows)]
        self.count = sum(len(rows) for _, rows in found)
        if self.count < FEWEST_ROWS:
            raise ValueError(
                f"too few rows: {self.count} have an output after the reservoir's warm-up of "
                f"{washout} rows (at the start and after each of {len(found) - 1} breaks), "
                f"and {FEWEST_ROWS} are needed"
            )
        self.folds = folds
        self._kept = np.linspace(0, self.count - 1, min(keep, self.count)).round().astype(int)
        self.kept_folds = self._fold(self._kept)
        outputs = np.vstack([stretch.outputs[rows] for stretch, rows in self._stretches])
        inputs = np.vstack([stretch.inputs[rows] for stretch, rows in self._stretches])
        self.kept_inputs, self.kept_outputs = inputs[self._kept], outputs[self._kept]
        self.input_range = np.array([inputs.min(axis=0), inputs.max(axis=0)])

    def _fold(self, numbers: NDArray[np.intp]) -> NDArray[np.intp]:
        return numbers * self.folds // self.count

    def respond(self, reservoir: Reservoir, scaling: Scaling) -> Folds:
        parts: dict[int, Regression] = {}
        kept, done = [], 0
        for (inputs, outputs), rows in self._stretches:
            scaled = scaling.apply(inputs[: rows[-1] + 1])
            for span, states in reservoir.stream(scaled, skip=int(rows[0])):
                mine = rows[slice(*np.searchsorted(rows, [span.start, span.stop]))]
                seen = features(states[mine - span.start], scaled[mine])
                fold_of = self._fold(done + np.arange(len(mine)))
                for fold in np.unique(fold_of):
                    within = slice(*np.searchsorted(fold_of, [fold, fold + 1]))
                    block = seen[within], outputs[mine[within]]
                    parts[fold] = Regression.of([block], parts.get(fold))
                wanted = slice(*np.searchsorted(self._kept, [done, done + len(mine)]))
                kept.append(seen[self._kept[wanted] - done])
                done += len(mine)
        return Folds(list(parts.values()), np.vstack(kept))
