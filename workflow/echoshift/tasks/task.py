"""What both tasks share: folds, and the training data without one of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, NamedTuple, Self

import numpy as np

from echoshift.esn.cross_validation import Folds, Rows, fold_of
from echoshift.esn.features import FeatureMap
from echoshift.esn.readout import Array, Regression
from echoshift.esn.segments import Segment
from echoshift.models.committee import Committee, Model

SEARCH_ROWS = 6000  # The best settings hardly change with more.
MOST_DELAYS = 520  # Delayed values in a readout. The cost of a fit grows as their cube.
ROWS_PER_WEIGHT = 5  # Fewer leave a fold's regression close to singular.
RUNAWAY = 10  # Times the largest label, or the least error. Beyond it, a run is given up.


class Examples(NamedTuple):
    """Some rows of a task, with their features and the labels of some outputs."""

    outputs: tuple[int, ...]
    rows: Rows
    features: Array
    labels: Array


Regressions = dict[tuple[int, ...], Folds]
"""For each group of outputs that were measured in the same rows."""


def typical(errors: Array, power: float) -> Array:
    """Return the power mean over the trials, ignoring any that are NaN."""
    with np.errstate(invalid="ignore"):
        means = np.nansum(errors**power, axis=0) / (~np.isnan(errors)).sum(axis=0)
    return means ** (1 / power)


@dataclass(frozen=True, eq=False)
class Task(ABC):
    """Standardised segments, end to end. Rows are numbered through all of them.

    Errors are mean squares shaped (trial, aspect), where an aspect is an output or a horizon.
    """

    segments: Sequence[Segment]
    washout: int  # The first rows of each segment, which are never scored.
    seed: int
    timescale: int  # Roughly the rows in which the data change.
    members: int  # How many random draws of a model answer together.

    fold_count: ClassVar[int]
    power: ClassVar[float]  # Of the mean over the trials. Below 1, no single failure rules it.
    solved: ClassVar[float]  # A model with less error needs no rivals.
    closed_loop: ClassVar[bool]  # Whether every run begins with a history of the outputs.

    @cached_property
    def inputs(self) -> Array:
        return np.vstack([each.inputs for each in self.segments])

    @cached_property
    def outputs(self) -> Array:
        return np.vstack([each.outputs for each in self.segments])

    @cached_property
    def ages(self) -> Rows:
        """Each row's number within its segment."""
        return np.concatenate([np.arange(len(each.outputs)) for each in self.segments])

    @cached_property
    def firsts(self) -> Rows:
        """The first row of each segment."""
        return np.flatnonzero(self.ages == 0)

    @cached_property
    def scored(self) -> Rows:
        """The rows that have a label and lie past the washout."""
        return np.flatnonzero((self.ages >= self.washout) & ~np.isnan(self.outputs).all(axis=1))

    @cached_property
    def edges(self) -> Rows:
        inner = np.arange(1, self.fold_count) * len(self.scored) // self.fold_count
        return np.array([0, *self.scored[inner], len(self.ages)])

    @cached_property
    def folds(self) -> Rows:
        return fold_of(np.arange(len(self.ages)), self.edges)

    @property
    @abstractmethod
    def variance(self) -> float:
        """The error that stands for a variance of 1 in this task's standardised outputs."""

    @property
    def guesses(self) -> int:
        """The columns that a user's one-step model adds to the inputs."""
        return 0

    @property
    def thread_safe(self) -> bool:
        """A user's model may not be safe on two threads."""
        return not self.guesses

    def score(self, errors: Array, model: Model | None = None) -> float:
        """Reduce errors to one number, the geometric mean over the aspects. Lower is better."""
        return float(np.exp(np.nanmean(np.log(typical(errors, self.power)))))

    def regressions(self, features: FeatureMap, memory: int, noise: float = 0) -> Regressions:
        """Reduce each fold's examples to a regression."""
        found: dict[tuple[int, ...], list[Regression]] = {}
        for outputs, rows, x, y in self.examples(features, memory, noise):
            width = x.shape[1] + y.shape[1]
            empty = Regression(np.zeros((width, width), order="F"), x.shape[1], 0)
            parts = found.setdefault(outputs, [empty] * self.fold_count)
            changes = np.flatnonzero(np.diff(self.folds[rows], prepend=-1, append=-1))
            for start, stop in pairwise(changes):
                fold = self.folds[rows[start]]
                parts[fold] = Regression.of([(x[start:stop], y[start:stop])], parts[fold])
        return {outputs: Folds(parts, np.empty(0)) for outputs, parts in found.items()}

    def raced(self, count: int, errors_in: Callable[[int, Rows], Array]) -> Array:
        """Score `count` candidates fold by fold, and give up those that fall far behind.

        The runner-up always goes on. `errors_in` takes a fold and the numbers of some candidates.
        Its result and this one are shaped (candidate, trial, aspect). Errors are infinite in the
        folds that were not run.
        """
        hopeful, found = np.arange(count), list[Array]()
        for fold in range(self.fold_count):
            own = errors_in(fold, hopeful)
            found.append(np.full((count, *own.shape[1:]), np.inf))
            found[-1][hopeful] = own
            so_far = np.array(list(map(self.score, np.concatenate(found, axis=1)[hopeful])))
            hopeful = hopeful[~(so_far > max(RUNAWAY * so_far.min(), *np.sort(so_far)[:2]))]
        return np.concatenate(found, axis=1)

    def pieces(self, without: Sequence[int], length: int, rows: int) -> list[Segment]:
        """Return pieces from all over the data, of about `rows` in all, without some folds' labels.

        A piece has up to `length` rows. It begins at its first label, or up to a washout earlier
        if its segment begins without labels.
        """
        found = []
        for first, segment in zip(self.firsts, self.segments, strict=True):
            hidden = np.isin(self.folds[first : first + len(segment.inputs)], without)
            shown = segment._replace(outputs=np.where(hidden[:, None], np.nan, segment.outputs))
            if not len(labelled := shown.any_labelled()):
                continue
            start = labelled[0] if hidden[0] else max(labelled[0] - self.washout, 0)
            count = -(-(labelled[-1] + 1 - start) // length)
            for begin, end in pairwise(np.linspace(start, labelled[-1] + 1, count + 1).astype(int)):
                if len(own := shown.rows(slice(begin, end)).any_labelled()) > 1:
                    found.append(
                        shown.rows(slice(begin + own[0] * (begin > start), begin + own[-1] + 1))
                    )
        share = min(rows / max(sum(len(each.inputs) for each in found), 1), 1)
        chosen = np.linspace(0, len(found) - 1, int(np.ceil(share * len(found))))
        return [found[index] for index in chosen.round().astype(int)]

    @abstractmethod
    def can_feed_back(self, lags: int) -> bool:
        """Whether most labels follow so many known outputs."""

    @abstractmethod
    def examples(self, features: FeatureMap, memory: int, noise: float = 0) -> Iterator[Examples]:
        """Yield what a readout learns from, with the measured outputs and `noise` fed back."""

    @abstractmethod
    def readout_errors(
        self, features: FeatureMap, readouts: Sequence[Array], memory: int, fitted: Regressions
    ) -> Array:
        """Return the errors of readouts shaped (fold, candidate, feature, output), by candidate."""

    @abstractmethod
    def errors_for(self, held_out: Sequence[Committee]) -> Array:
        """Return the errors of one committee for each fold."""

    @abstractmethod
    def quick(self) -> Self:
        """Return a smaller task, on which settings can be compared."""

    @abstractmethod
    def in_place_of(self, source: Task) -> Self:
        """Return the task of a source's data, as this task's models would see them."""

    @abstractmethod
    def holding(self, source: Task) -> Self:
        """Return a source's standardised data, read as if they were in this task's units."""
