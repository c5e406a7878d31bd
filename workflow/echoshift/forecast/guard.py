"""What continues a forecast that has run away."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.models.analogues import Analogues
from echoshift.models.committee import Model
from echoshift.models.coordinates import Coordinates


@dataclass(frozen=True, eq=False)
class Guarded:
    """A predictor whose runaway forecasts are continued by a `fallback` that has none."""

    predictor: Model
    fallback: Model

    @classmethod
    def of(cls, predictor: Model, fallback: Model) -> Guarded:
        if isinstance(fallback, Analogues):
            fallback = replace(fallback, memory=min(fallback.memory, predictor.memory))
        return cls(predictor, fallback)

    @property
    def memory(self) -> int:
        return max(self.predictor.memory, self.fallback.memory)

    def forecast(
        self, coordinates: Coordinates, limits: Array, inputs: Array, outputs: Array
    ) -> Array:
        return self.with_handovers(coordinates, limits, inputs, outputs)[0]

    def with_handovers(
        self, coordinates: Coordinates, limits: Array, inputs: Array, outputs: Array
    ) -> tuple[Array, NDArray[np.intp]]:
        """The forecasts, and how many rows of each are the predictor's own."""

        def run(predictor: Model, inputs: Array, outputs: Array) -> Array:
            skip = self.memory - predictor.memory
            return predictor.forecast(coordinates, limits, inputs[:, skip:], outputs[:, skip:])

        found = run(self.predictor, inputs, outputs)
        kept, escaped = (
            np.full(len(found), found.shape[1]),
            (found <= limits[0]) | (found >= limits[1]),
        )
        if len(lost := np.flatnonzero(escaped.any(axis=(1, 2)))):
            known = outputs.copy()
            for index in lost:
                # It is cut where it last left the middle half of the limits: the data's range.
                before = found[index, : escaped[index].any(axis=1).argmax()]
                inside = abs(before - limits.mean(axis=0)) <= np.ptp(limits, axis=0) / 4
                kept[index] = np.flatnonzero([True, *inside.all(axis=1)])[-1]
                known[index, self.memory :][: kept[index]] = before[: kept[index]]
            found[lost] = run(self.fallback, inputs[lost], known[lost])
        return found, kept
