"""The soft sensor's task: to give the outputs from the inputs, through a whole held-out fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from echoshift.esn.cross_validation import Rows, fold_of
from echoshift.esn.features import FeatureMap
from echoshift.esn.interpolation import WIDEST_STENCIL, interpolate
from echoshift.esn.readout import EXACT, Array
from echoshift.esn.segments import Segment, excerpts, period_of, timescale
from echoshift.filtering.bank import Bank
from echoshift.filtering.consensus import consensus, members_of
from echoshift.filtering.kernels import PARTICLES
from echoshift.models.committee import Committee, Model
from echoshift.models.feedback import Feedback
from echoshift.models.network import Network, View
from echoshift.models.state_space import SETTLING, StateSpace
from echoshift.tasks.task import RUNAWAY, SEARCH_ROWS, Examples, Regressions, Task, typical

FEWEST_ROWS = 8  # Two in each fold.
FOLD_ROWS = 10_000  # A fold's error hardly changes with more.
LONG_LEAD = 600  # Rows, after which only a slow or a ringing model still shows its start.
MOST_SHARING = 8  # Outputs of one model with feedback. Its training costs as their cube.
FADED = 0.01  # Of the variance that an unknown start causes: a tenth of its deviation.
_AROUND = WIDEST_STENCIL // 2


def _at_labels(values: Array, rows: Rows, offsets: Array) -> Array:
    """Return `values` at the times when labels were measured, which may lie between rows."""
    if not offsets.any():
        return values if len(rows) == len(values) else values[rows]
    return interpolate(np.arange(len(values), dtype=float), values, rows + offsets, 1.0)


class _Trial(NamedTuple):
    """One unbroken run: a warm-up, whose last outputs may be shown, and then the scored rows."""

    inputs: Array
    shown: Array
    rows: Rows  # The scored ones, counted from the trial's start.
    offsets: Array
    first: int  # The task's row at which it starts.

    def from_first_shown(self) -> _Trial:
        """Drop the rows before the shown outputs, if those are enough to set a state."""
        shown = np.flatnonzero(np.isfinite(self.shown).any(axis=1))
        skip = int(shown[0]) if len(shown) == SETTLING else 0
        parts = self.inputs[skip:], self.shown[skip:], self.rows - skip
        return _Trial(*parts, self.offsets, self.first + skip)

    def at_labels(self, found: Array) -> Array:
        """Reduce an array shaped (..., row, output) to the scored rows."""
        if not self.offsets.any():
            return found[..., self.rows, :]
        columns = (
            _at_labels(each.reshape(len(each), -1).copy(), self.rows, offsets)
            for each, offsets in zip(found.T, self.offsets.T, strict=True)
        )
        return np.reshape(list(columns), (len(found.T), -1, *found.T.shape[2:])).T


class Answers(NamedTuple):
    """A committee's answers for a task's `validated` rows."""

    members: Array  # (member, row, output)
    doubt: Array  # (row, output): the deviation that is due to not knowing the first state.


@dataclass(frozen=True, eq=False)
class FreeRuns(Task):
    """`segments` are `recorded`, as `view` shows them. Outputs are NaN where there is no label."""

    recorded: Sequence[Segment]
    view: View
    units: Array  # Errors are in these, whatever the view, so that two views can be compared.
    size: int  # Nodes in a reservoir.
    period: float = 0  # The rows after which the inputs repeat, if they do.
    shown: bool = True  # Whether a run is given the last outputs before its fold, to set its state.

    fold_count: ClassVar[int] = 4
    power: ClassVar[float] = 0.5
    solved: ClassVar[float] = 1e-8  # No measurement is finer.
    closed_loop: ClassVar[bool] = False

    @classmethod
    def of(
        cls,
        recorded: Sequence[Segment],
        view: View,
        washout: int,
        size: int,
        members: int,
        seed: int,
        fewest: int = FEWEST_ROWS,
    ) -> FreeRuns:
        if (count := sum(len(each.any_labelled(washout)) for each in recorded)) < fewest:
            raise ValueError(
                f"too few rows: {count} have an output after the warm-up of {washout} rows "
                f"(at the start and after each of {len(recorded) - 1} breaks), "
                f"and {fewest} are needed"
            )
        recorded = [
            each.rows(slice(labelled[-1] + 1 + _AROUND))
            for each in recorded
            if len(labelled := each.any_labelled())
        ]
        segments = list(map(view.apply, recorded))
        slowness = int(timescale(segments))
        found = cls(
            segments, washout, seed, slowness, members, recorded, view, view.outputs.scale, size
        )
        return replace(found, period=period_of(max((each.inputs for each in segments), key=len)))

    @cached_property
    def folds(self) -> Rows:
        """If the inputs repeat, so do the folds. Otherwise a model could pass by rote."""
        if self.period:
            folds = (self.ages % self.period * self.fold_count // self.period).astype(int)
            if np.bincount(folds[self.scored], minlength=self.fold_count).all():
                return folds
        return fold_of(np.arange(len(self.ages)), self.edges)

    @cached_property
    def unaided(self) -> FreeRuns:
        """The same task, for runs that are shown no output."""
        return replace(self, shown=False) if self.shown else self

    def holding(self, source: Task) -> Self:
        assert isinstance(source, FreeRuns)
        inputs, outputs = self.view.inputs, self.view.outputs
        standard = (
            each.scaled(source.view.inputs, source.view.outputs) for each in source.recorded
        )
        recorded = [Segment(inputs.undo(u), outputs.undo(y), at) for u, y, at in standard]
        home = replace(
            self, recorded=recorded, washout=source.washout, shown=source.shown, period=0
        )
        return home.seen_as(self.view)

    def seen_as(self, view: View) -> Self:
        return replace(self, segments=list(map(view.apply, self.recorded)), view=view)

    def excerpts(self, rows: int) -> Self:
        if len(self.scored) <= rows:
            return self
        recorded = excerpts(self.recorded, self.washout, rows)
        if self.period:  # Each further period only repeats the first.
            longest = max(self.recorded, key=lambda each: len(each.inputs))
            recorded = [longest.rows(slice(self.washout + max(rows, int(self.period))))]
        return replace(self, recorded=recorded).seen_as(self.view)

    def quick(self) -> Self:
        if len(self.scored) <= SEARCH_ROWS:
            return self
        needed = max(10 * self.timescale, LONG_LEAD) + int(self.view.dead_times.max())
        return replace(self, washout=min(self.washout, needed)).excerpts(SEARCH_ROWS)

    def in_place_of(self, source: Task) -> Self:
        assert isinstance(source, FreeRuns)
        home = replace(self, recorded=source.recorded, washout=source.washout, period=0)
        return replace(home, shown=self.shown and source.shown).seen_as(self.view)

    @cached_property
    def _weights(self) -> Array:
        return (self.view.outputs.scale / self.units) ** 2

    @property
    def wide(self) -> bool:
        """Whether the outputs are a field's many modes. None is fed back, and their errors add."""
        return len(self.units) > MOST_SHARING

    def score(self, errors: Array, model: Model | None = None) -> float:
        if not self.wide:
            return super().score(errors, model)
        return float(typical(np.average(errors, axis=-1, weights=self.units**2), self.power))

    def by_output(self, errors: Array) -> Array:
        """Reduce errors to one for each output. A field's modes all get that of the field."""
        return (
            np.full(len(self.units), self.score(errors))
            if self.wide
            else typical(errors, self.power)
        )

    @property
    def variance(self) -> float:
        if self.wide:
            return self.score(self._weights[None])
        return float(np.exp(np.log(self._weights).mean()))

    @cached_property
    def _groups(self) -> list[tuple[int, ...]]:
        """The outputs, grouped by the times at which they were measured."""
        offsets = np.vstack([each.offsets for each in self.segments])
        groups: dict[bytes, tuple[int, ...]] = {}
        for output, times in enumerate(np.where(np.isnan(self.outputs), np.inf, offsets).T):
            groups[times.tobytes()] = (*groups.get(times.tobytes(), ()), output)
        return list(groups.values())

    @cached_property
    def _on_grid(self) -> list[Array]:
        """Each segment's outputs at its rows' own times, to be fed back in training."""

        def column(labels: Array, offsets: Array) -> Array:
            rows, grid = np.flatnonzero(~np.isnan(labels)), np.arange(len(labels), dtype=float)
            return interpolate(rows + offsets[rows], labels[rows, None], grid, 0.6)

        return [np.hstack(list(map(column, s.outputs.T, s.offsets.T))) for s in self.segments]

    def can_feed_back(self, lags: int) -> bool:
        if self.wide:
            return False
        missing = np.isnan(np.vstack(self._on_grid)).any(axis=1).cumsum()
        rows = self.scored[self.ages[self.scored] > lags]
        return 2 * (missing[rows] == missing[rows - lags - 1]).sum() >= len(self.scored)

    def examples(self, features: FeatureMap, memory: int, noise: float = 0) -> Iterator[Examples]:
        skip = min(memory + int(self.view.dead_times.max()), self.washout)
        every = tuple(range(self.outputs.shape[1]))
        for first, segment, fed in zip(self.firsts, self.segments, self._on_grid, strict=True):
            start = int(segment.any_labelled(skip).min(initial=len(fed)))
            for span, x in features.driven(segment.inputs, fed, max(start - _AROUND, 0)):
                numbers = np.arange(span.start, span.stop)
                if features.output_lags:
                    known = np.isfinite(x[:, features.nodes :].sum(axis=1) + fed[span].sum(axis=1))
                    known &= numbers >= start
                    yield Examples(every, first + numbers[known], x[known], fed[span][known])
                    continue
                for outputs in self._groups:
                    labels, offsets = segment.outputs[span, outputs], segment.offsets[span, outputs]
                    rows = np.flatnonzero(~np.isnan(labels[:, 0]) & (numbers >= start))
                    seen = _at_labels(x, rows, offsets[rows, 0])
                    yield Examples(outputs, first + numbers[rows], seen, labels[rows])

    @cached_property
    def _trials(self) -> list[list[_Trial]]:
        """For each fold."""
        found: list[list[_Trial]] = []
        offsets = np.vstack([each.offsets for each in self.segments])
        ends = np.append(self.firsts[1:], len(self.ages))
        most = min(FOLD_ROWS, int(self.period) // self.fold_count * len(ends) or FOLD_ROWS)
        for fold in range(self.fold_count):
            scored = self.scored[self.folds[self.scored] == fold][:most]
            found.append([])
            runs = np.cumsum((np.diff(self.folds, prepend=0) != 0) | (self.ages == 0))[scored]
            for rows in np.split(scored, np.flatnonzero(np.diff(runs)) + 1):
                if not len(rows):
                    continue
                # Where the rows allow it, a short washout is doubled, to leave less of the start.
                first = rows[0] - min(
                    max(self.washout, min(2 * self.washout, LONG_LEAD)), self.ages[rows[0]]
                )
                span = slice(first, min(rows[-1] + 1 + _AROUND, ends[ends > rows[0]][0]))
                shown = np.full(self.outputs[span].shape, np.nan)
                before = np.flatnonzero(np.isfinite(self.outputs[first : rows[0]]).any(axis=1))
                shown[before[-SETTLING:]] = self.outputs[first + before[-SETTLING:]]
                found[-1].append(
                    _Trial(self.inputs[span], shown, rows - first, offsets[rows], first)
                )
        return found

    @cached_property
    def validated(self) -> Rows:
        """The rows that the trials score."""
        return np.concatenate([t.first + t.rows for trials in self._trials for t in trials])

    @cached_property
    def runs(self) -> Rows:
        """The trial of each validated row."""
        lengths = [len(each.rows) for trials in self._trials for each in trials]
        return np.repeat(np.arange(len(lengths)), lengths)

    @cached_property
    def labels(self) -> Array:
        """Those of the validated rows, in the user's units."""
        return np.vstack([each.outputs for each in self.recorded])[self.validated]

    @cached_property
    def labelled(self) -> Array:
        """The least and the greatest of those labels, shaped (2, output)."""
        return np.array([np.nanmin(self.labels, axis=0), np.nanmax(self.labels, axis=0)])

    @property
    def trimmed(self) -> int:
        """The members at either extreme that have no say, which leaves the middle half."""
        return (self.members + 1) // 4

    @cached_property
    def _unscaled(self) -> View:
        return View.unscaled(self.inputs.shape[1], self.outputs.shape[1])

    def _bank(self, networks: Sequence[Network]) -> Bank:
        return Bank(networks, [self._unscaled] * len(networks))

    def _run(self, networks: Sequence[Network], fold: int, shown: bool) -> Array:
        """Return means and variances for a fold's scored rows: (2, network, row, output)."""
        bank, found = self._bank(networks), []
        for trial in self._trials[fold]:
            if shown and all(len(each.starts) > 1 for each in networks):
                trial = trial.from_first_shown()
            bank.restart()
            answers = bank.advance(trial.inputs, trial.shown if shown else None)
            found.append(trial.at_labels(answers))
        return np.concatenate(found, axis=2)

    def _errors(self, predictions: Array, fold: int) -> Array:
        labels = self.outputs[self.validated[self.folds[self.validated] == fold]]
        squares, known = np.square(predictions - labels), ~np.isnan(labels)
        with np.errstate(invalid="ignore"):
            means = np.where(known, squares, 0).sum(axis=-2) / known.sum(axis=0)
        return means * self._weights + EXACT

    @cached_property
    def _longest(self) -> Array:
        return max((each.inputs for each in self.segments), key=len)

    def _bound(self, nodes: int) -> float:
        """A linear model holds for any size of input, so it is only kept from overflowing."""
        return float(RUNAWAY * max(np.nanmax(abs(self.outputs)), 1)) ** (1 if nodes else 4)

    def _transient(self, network: Network, memory: int) -> Array:
        """Return the mean square by which a start from rest still shows after `memory` rows."""
        bank, gaps = self._bank([network]), []
        for stop in np.linspace(2 * memory, len(self._longest), self.fold_count).astype(int):
            ends = []
            for rows in (memory, 2 * memory):
                bank.restart()
                inputs = self._longest[:stop][-rows:]
                ends.append(bank.advance(inputs)[0, 0, -1])
            gaps.append(np.subtract(*ends))
        return np.mean(np.square(gaps), axis=0) * self._weights

    def readout_errors(
        self, features: FeatureMap, readouts: Sequence[Array], memory: int, fitted: Regressions
    ) -> Array:
        """Runs start from rest. Without feedback, the regressions already hold the errors."""
        base = Network.of(features, readouts[0][0], self._bound(features.nodes))

        def network(fold: int, index: int) -> Network:
            return base._replace(readout=np.ascontiguousarray(readouts[fold][index].T))

        if not features.output_lags:
            errors = np.full((len(readouts[0]), self.fold_count, self.outputs.shape[1]), np.nan)
            for outputs, folds in fitted.items():
                for fold, part in enumerate(folds.parts):
                    if part.count:
                        errors[:, fold, outputs] = part.mse(readouts[fold][..., outputs])
            errors = errors * self._weights + EXACT
            best = int(np.argmin(list(map(self.score, errors))))
            return errors + self._transient(network(0, best), min(memory, self.washout))

        def errors_in(fold: int, hopeful: Rows) -> Array:
            networks = [network(fold, index) for index in hopeful.tolist()]
            return self._errors(self._run(networks, fold, shown=False)[0], fold)[:, None]

        return self.raced(len(readouts[0]), errors_in)

    def _network(self, model: Model) -> Network:
        """A readout starts from rest, since it has a whole washout in which to forget that."""
        if isinstance(model, StateSpace):
            return model.network(self._bound(model.nodes))
        assert isinstance(model, Feedback)
        return Network.of(model.features, model.readout, self._bound(model.features.nodes))

    def network(self, model: Model) -> Network:
        """Return a model ready for any recording, with first states that these inputs lead to."""
        network = self._network(model)
        if not isinstance(model, Feedback):
            return network
        bank, inputs, states = self._bank([network]), self._longest[: FOLD_ROWS // 4], []
        warm = min(model.memory, len(inputs) // 2)
        bank.advance(inputs[:warm])
        for part in np.array_split(inputs[warm:], PARTICLES):
            bank.advance(part)
            states += bank.vectors()
        return network._replace(starts=np.array(states), noise=model.variance + EXACT)

    def remembers(self, models: Sequence[Committee]) -> bool:
        """Whether any of these models still shows its first state after the length of a fold."""
        networks = [self._network(each.models[0]) for each in models]
        if all(len(each.starts) == 1 for each in networks):
            return False
        inputs = self._longest[: len(self.validated) // self.fold_count]
        variances = self._bank(networks).advance(inputs)[1].sum(axis=2)
        first, *_, last = (part.mean(axis=1) for part in np.array_split(variances, 5, axis=1))
        return bool((last > FADED * np.maximum(first, variances[:, 0])).any())

    def answers(self, held_out: Sequence[Committee]) -> Answers:
        """Run one committee on each fold, as `predict` would."""
        members, doubts = [], []
        for fold, (models, gains) in enumerate(held_out):
            found = self._run(list(map(self._network, models)), fold, self.shown)
            own, doubt = members_of(gains, np.ascontiguousarray(found))
            members.append(own)
            doubts.append(doubt)
        return Answers(np.concatenate(members, axis=1), np.concatenate(doubts))

    def residuals(self, model: Committee) -> list[Segment]:
        """Return the recorded segments, with what a model leaves of each label in its place."""
        bank, found = self._bank(list(map(self._network, model.models))), []
        for seen, (inputs, labels, offsets) in zip(self.segments, self.recorded, strict=True):
            bank.restart()
            whole = _Trial(seen.inputs, labels, np.arange(len(labels)), offsets, 0)
            members, _ = members_of(model.gains, bank.advance(seen.inputs))
            answers = self.view.outputs.undo(whole.at_labels(consensus(members, self.trimmed)[0]))
            found.append(Segment(inputs, labels - answers, offsets))
        return found

    def fold_errors(self, predictions: Array) -> Array:
        """Return the errors of predictions for the `validated` rows."""
        folds = self.folds[self.validated]
        return np.array([self._errors(predictions[folds == k], k) for k in range(self.fold_count)])

    def errors_for(self, held_out: Sequence[Committee]) -> Array:
        return self.fold_errors(consensus(self.answers(held_out).members, self.trimmed)[0])
