"""A reservoir's response to labelled segments, in contiguous folds for cross-validation."""

from collections.abc import Iterator, Sequence

import numpy as np

from echoshift.esn.cross_validation import Folds, fold_of
from echoshift.esn.interpolation import interpolate
from echoshift.esn.readout import Array, Block
from echoshift.esn.reservoir import Reservoir
from echoshift.esn.scaling import Scaling
from echoshift.esn.segments import Segment, labelled_rows

FEWEST_ROWS = 20  # Four in each of five folds.


def features(states: Array, inputs: Array) -> Array:
    """What a readout sees: the states, the scaled inputs, and last a constant."""
    return np.hstack([states, inputs, np.ones((len(states), 1))])


class Labels:
    """The rows that have a label and lie past a washout, of which up to `keep` are kept whole."""

    def __init__(
        self, segments: Sequence[Segment], washout: int, folds: int, keep: int = 0
    ) -> None:
        found = [(segment, labelled_rows(segment, washout)) for segment in segments]
        self._segments = [(segment, rows) for segment, rows in found if len(rows)]
        self.count = sum(len(rows) for _, rows in found)
        if self.count < FEWEST_ROWS:
            raise ValueError(
                f"too few rows: {self.count} have an output after the reservoir's warm-up of "
                f"{washout} rows (at the start and after each of {len(found) - 1} breaks), "
                f"and {FEWEST_ROWS} are needed"
            )
        self._edges = -(-np.arange(folds + 1) * self.count // folds)
        self._kept = np.linspace(0, self.count - 1, min(keep, self.count)).round().astype(int)
        self.kept_folds = fold_of(self._kept, self._edges)
        outputs = np.vstack([segment.outputs[rows] for segment, rows in self._segments])
        inputs = np.vstack([segment.inputs[rows] for segment, rows in self._segments])
        self.kept_inputs, self.kept_outputs = inputs[self._kept], outputs[self._kept]
        self.input_range = np.array([inputs.min(axis=0), inputs.max(axis=0)])

    def _blocks(self, reservoir: Reservoir, scaling: Scaling) -> Iterator[tuple[Array, Block]]:
        for (inputs, outputs, offsets), rows in self._segments:
            scaled = scaling.apply(inputs[: rows[-1] + 4])
            for span, states in reservoir.stream(scaled, skip=max(int(rows[0]) - 3, 0)):
                labelled = rows[slice(*np.searchsorted(rows, [span.start, span.stop]))]
                nodes, seen = (
                    np.arange(span.start, span.stop, dtype=float),
                    features(states, scaled[span]),
                )
                seen = interpolate(nodes, seen, labelled + offsets[labelled, 0], 1.0)
                yield seen, (seen, outputs[labelled])

    def respond(self, reservoir: Reservoir, scaling: Scaling) -> Folds:
        """`kept` holds the features of the kept rows."""
        return Folds.of(self._blocks(reservoir, scaling), self._edges, self._kept)
