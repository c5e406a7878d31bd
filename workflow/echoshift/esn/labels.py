"""The labelled rows of one output in contiguous folds, and what a model makes of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from echoshift.esn.cross_validation import Folds, Rows, fold_of
from echoshift.esn.features import FeatureMap
from echoshift.esn.interpolation import WIDEST_STENCIL, interpolate
from echoshift.esn.readout import Array, Block, Regression
from echoshift.esn.segments import Segment

FEWEST_ROWS = 20  # Four in each of five folds.
KEPT_ROWS = 4000  # Enough to rank models and to set a band; scoring more only costs time.
_AROUND = WIDEST_STENCIL // 2


def _at_labels(values: Array, first: int, segment: Segment, rows: Rows) -> Array:
    """`values`, which begin at row `first`, at the times when these rows' labels were measured."""
    if not (offsets := segment.offsets[rows, 0]).any():
        whole = len(rows) == len(values)
        return values if whole else values[rows - first]
    return interpolate(np.arange(len(values), dtype=float), values, rows - first + offsets, 1.0)


def _within(rows: Rows, span: slice) -> Rows:
    return rows[slice(*np.searchsorted(rows, [span.start, span.stop]))]


class Labels:
    """The rows of scaled segments that have a label and lie past a washout.

    Models are scored on `measured`, which holds up to KEPT_ROWS of those labels, evenly spread.
    """

    def __init__(
        self, segments: Sequence[Segment], washout: int, folds: int, bound: float = 0
    ) -> None:
        found = [(segment, segment.labelled(washout)) for segment in segments]
        self._segments = [
            (s.rows(slice(rows[-1] + 1 + _AROUND)), rows) for s, rows in found if len(rows)
        ]
        self.count, self.washout, self.folds = sum(len(rows) for _, rows in found), washout, folds
        if self.count < FEWEST_ROWS:
            raise ValueError(
                f"too few rows: {self.count} have an output after the warm-up of {washout} rows "
                f"(at the start and after each of {len(found) - 1} breaks), "
                f"and {FEWEST_ROWS} are needed"
            )
        self._edges = -(-np.arange(folds + 1) * self.count // folds)
        self._kept = np.linspace(0, self.count - 1, min(KEPT_ROWS, self.count)).round().astype(int)
        self.fold_of = fold_of(self._kept, self._edges)
        inputs = np.vstack([segment.inputs[rows] for segment, rows in self._segments])
        self.inputs, self.input_range = inputs[self._kept], np.array([inputs.min(0), inputs.max(0)])
        outputs = np.concatenate([segment.outputs[rows, 0] for segment, rows in self._segments])
        self.measured = outputs[self._kept]
        self.bound = max(
            bound, 2 * float(abs(outputs).max()) + 1
        )  # Feedback beyond this has run away.

    @cached_property
    def _teachers(self) -> list[Array]:
        """The outputs on the grid, to be fed back while a first readout is fitted."""
        teachers = []
        for segment, _ in self._segments:
            rows, grid = segment.labelled(), np.arange(len(segment.inputs), dtype=float)
            teachers.append(
                interpolate(rows + segment.offsets[rows, 0], segment.outputs[rows], grid, 0.6)
            )
        return teachers

    def can_feed_back(self, lags: int) -> bool:
        """Whether most labels follow `lags` known outputs."""
        usable = 0
        for (_, rows), teacher in zip(self._segments, self._teachers, strict=True):
            missing = np.cumsum(np.isnan(np.concatenate([[0, *[np.nan] * lags], teacher[:, 0]])))
            usable += int((missing[rows + lags + 1] == missing[rows]).sum())
        return 2 * usable >= self.count

    def _folds(self, blocks: Iterable[Block]) -> Folds:
        """The kept rows hold the features, and then any targets after the first."""
        stacked = ((np.hstack([x, y[:, 1:]]) if y.shape[1] > 1 else x, (x, y)) for x, y in blocks)
        return Folds.of(stacked, self._edges, self._kept)

    def driven(self, features: FeatureMap, extra: Sequence[Array] | None = None) -> Folds:
        """One regression for each fold. `extra` is a second target: a signal for each segment."""
        if features.output_lags:
            return self._teacher_forced(features)

        def blocks() -> Iterator[Block]:
            for index, (segment, rows) in enumerate(self._segments):
                for span, seen in features.driven(
                    segment.inputs, segment.outputs, max(rows[0] - _AROUND, 0)
                ):
                    if len(own := _within(rows, span)):
                        targets = [segment.outputs[own]]
                        targets += (
                            [_at_labels(extra[index][span], span.start, segment, own)]
                            if extra
                            else []
                        )
                        yield _at_labels(seen, span.start, segment, own), np.hstack(targets)

        return self._folds(blocks())

    def _teacher_forced(self, features: FeatureMap) -> Folds:
        def blocks(early: bool) -> Iterator[Block]:
            for (segment, rows), teacher in zip(self._segments, self._teachers, strict=True):
                lags = max(features.input_lags, features.output_lags)
                rows = segment.rows(slice(self.washout)).labelled(lags) if early else rows
                for span, seen in (
                    features.driven(segment.inputs[: rows[-1] + 1], teacher, rows[0])
                    if len(rows)
                    else ()
                ):
                    own = _within(rows, span)
                    x, y = seen[own - span.start], teacher[own]
                    unknown = np.isnan(x[:, features.reservoir.size :]).any(axis=1) | np.isnan(
                        y[:, 0]
                    )
                    x[unknown], y[unknown] = 0, 0
                    yield x, y

        # With the true outputs fed back there is no transient, so the washout's rows teach too.
        early = [block for block in blocks(early=True) if len(block[0])]
        return replace(
            self._folds(blocks(early=False)), always=(Regression.of(early),) if early else ()
        )

    def linearised(self, features: FeatureMap, readout: Array) -> Folds:
        """The regression whose solution is one Gauss-Newton step on the free run's error."""

        def blocks() -> Iterator[Block]:
            for segment, rows in self._segments:
                run = features.run(readout, segment.inputs, self.bound)
                for span, slopes in features.sensitivities(readout, segment.inputs, run):
                    if len(own := _within(rows, span)):
                        x = _at_labels(slopes, span.start, segment, own)
                        residuals = segment.outputs[own] - _at_labels(
                            run[span], span.start, segment, own
                        )
                        yield x, residuals + x @ readout

        return self._folds(blocks())

    def signals(self, respond: Callable[[Array], Array]) -> list[Array]:
        """A function's response to each segment's inputs."""
        return [respond(segment.inputs) for segment, _ in self._segments]

    def free_run(self, features: FeatureMap, readout: Array, fold: int | None = None) -> Array:
        """Predictions for the kept rows, or those of one fold, from rest a washout earlier."""
        kept = self._kept if fold is None else self._kept[self.fold_of == fold]
        found, done = [], 0
        for segment, rows in self._segments:
            if len(own := rows[_within(kept, slice(done, done + len(rows))) - done]):
                span = slice(own[0] - self.washout, own[-1] + 1 + _AROUND)
                run = features.run(readout, segment.inputs[span], self.bound)
                found.append(_at_labels(run, span.start, segment, own)[:, 0])
            done += len(rows)
        return np.concatenate(found)

    def fold_errors(self, predictions: Array) -> Array:
        """Mean squares, shaped (..., fold), of predictions for the kept rows."""
        return self.fold_means((predictions - self.measured) ** 2)

    def fold_means(self, values: Array) -> Array:
        starts = np.searchsorted(self.fold_of, np.arange(self.folds))
        return np.add.reduceat(values, starts, axis=-1) / np.bincount(self.fold_of)
