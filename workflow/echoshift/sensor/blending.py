"""Stacking validated candidates into a mixture."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain, islice, takewhile, zip_longest

import numpy as np

from echoshift.esn.readout import Array
from echoshift.filtering.bank import Bank
from echoshift.filtering.consensus import consensus, fall_back, members_of
from echoshift.learning.combine import combine
from echoshift.learning.family import BROKEN, Candidate
from echoshift.learning.search import NOTABLE_GAIN, rescored
from echoshift.models.committee import Committee
from echoshift.models.network import Network, View
from echoshift.models.state_space import SETTLING, StateSpace
from echoshift.sensor.band import Band, Unseen
from echoshift.tasks.free_runs import Answers, FreeRuns
from echoshift.tasks.task import EXACT, typical

FINALISTS = 8  # Stacking more candidates than this fits the noise of a short target.
ALIKE = 0.5  # Of their error. Two models that differ by less have mostly noise left, and share it.
CLEAR_LEAD = 2  # In the mean square error. Folds that share one recording differ by less by chance.
TRANSIENT_SHARE = 0.25  # Of the model's error: a smaller doubt about its start hardly shows.


def task_of(candidate: Candidate) -> FreeRuns:
    assert isinstance(candidate.task, FreeRuns)
    return candidate.task


def is_linear(candidate: Candidate) -> bool:
    return not candidate.nodes


def _may_drift(candidate: Candidate) -> bool:
    """Whether it is a linear model that keeps its start, so that nothing bounds its error.

    The source has already vouched for its own model.
    """
    if candidate.origin == "reuse" or not is_linear(candidate):
        return False
    return task_of(candidate).remembers([*candidate.held_out, candidate.whole])


@dataclass(frozen=True, eq=False)
class Mixture:
    """Stacked candidates, with their answers for the held-out rows in the user's units."""

    candidates: Sequence[Candidate]
    answers: Sequence[Answers]
    weights: Array  # (fold or all, candidate, output): a fold has no say in its own weights.
    unseen: Unseen
    linear: Mixture | None = None  # The fallback.

    @property
    def task(self) -> FreeRuns:
        return task_of(self.candidates[0])

    @cached_property
    def held_out(self) -> Array:
        """The predictions, the members' variance and the doubt, each shaped (row, output)."""
        weights = self.weights[self.task.folds[self.task.validated]].swapaxes(0, 1)
        used = [(w, a) for w, a in zip(weights, self.answers, strict=True) if w.any()]
        members, doubt = (sum(w * np.nan_to_num(a[part]) for w, a in used) for part in (0, 1))
        found = np.array([*consensus(members, self.task.trimmed), doubt])
        for fold, shares in enumerate(self.weights[:-1] if self.linear else ()):
            assert self.linear
            rows = slice(*np.searchsorted(self.task.folds[self.task.validated], [fold, fold + 1]))
            answers = np.vstack([each.members[:, rows] for each in self.answers])
            safe = self.linear.held_out[0, rows], self.linear.risks
            fall_back(
                answers, np.repeat(shares, self.task.members, axis=0), *safe, *found[::2, rows]
            )
        return found

    @cached_property
    def errors(self) -> Array:
        return np.nanmean((self.held_out[0] - self.task.labels) ** 2, axis=0)

    @cached_property
    def risks(self) -> Array:
        """Each output's mean square error, as it is to be expected away from the labels."""
        cautions = np.log([each.caution for each in self.candidates]) @ self.weights[-1]
        return (self.errors + EXACT * self.task.units**2) * np.exp(cautions)

    @cached_property
    def used(self) -> list[tuple[Candidate, Array]]:
        return [(c, w) for c, w in zip(self.candidates, self.weights[-1], strict=True) if w.any()]

    @cached_property
    def committee(self) -> Committee:
        """The candidates as fitted to all rows. Its models may have different views."""
        return Committee.mixed((c.whole for c, _ in self.used), np.array([w for _, w in self.used]))

    @cached_property
    def networks(self) -> list[tuple[Network, View]]:
        tasks = ((task_of(each), each.whole.models) for each, _ in self.used)
        return [(task.network(model), task.view) for task, models in tasks for model in models]

    @cached_property
    def band(self) -> Band:
        task = self.task
        inputs = np.vstack([each.inputs for each in task.recorded])[task.validated]
        folds = task.folds[task.validated]
        return Band.calibrated(self.held_out, task.labels, inputs, folds, self.unseen)

    def warm_up(self, longest: int) -> int:
        """Return the rows after which the first state no longer matters, or more than `longest`."""
        recorded = max((each.inputs for each in self.task.recorded), key=len)
        bank, doubts = Bank(*zip(*self.networks, strict=True)), []
        for start in np.linspace(0, len(recorded), self.task.fold_count, endpoint=False, dtype=int):
            bank.restart()
            inputs, own = recorded[(start + np.arange(longest + 1)) % len(recorded)], list[Array]()
            for block in np.array_split(inputs, 1 + longest // SETTLING):
                agreed = bool(own) and not own[-1][-1].any()  # Then the doubt is zero for good.
                blank = np.zeros((len(block), len(self.errors)))
                own.append(
                    blank if agreed else members_of(self.committee.gains, bank.advance(block))[1]
                )
            doubts.append(np.vstack(own) ** 2)
        allowed = np.maximum(TRANSIENT_SHARE * self.errors, self.task.solved * self.task.units**2)
        return (
            int(np.flatnonzero((np.mean(doubts, axis=0) > allowed).any(axis=1)).max(initial=0)) + 1
        )


def _stacked(candidates: Sequence[Candidate], answers: Sequence[Answers]) -> Array:
    """Return the weights that `Mixture` holds."""
    task, cautions = task_of(candidates[0]), np.array([each.caution for each in candidates])
    residuals = np.array([consensus(a.members, task.trimmed)[0] for a in answers]) - task.labels
    folds = task.folds[task.validated]
    if task.wide:  # Weights of its own would fit each mode's noise.
        residuals, folds = residuals.reshape(len(answers), -1, 1), folds.repeat(len(task.units))
    weights = [
        [combine(own.T[:, folds != fold], folds[folds != fold], cautions) for own in residuals.T]
        for fold in range(task.fold_count + 1)
    ]
    return np.swapaxes(weights, 1, 2) * np.ones(len(task.units))


class Blender:
    """Stacks candidates of one target. `completed` gives a finalist all of its random draws."""

    def __init__(
        self,
        completed: Callable[[Candidate], Candidate] = lambda each: each,
        unseen: Unseen = Unseen(),  # noqa: B008
    ) -> None:
        self._completed, self._unseen = cache(completed), unseen
        self._answers, self.unaided = cache(self._run), cache(self._unaided)
        self._may_drift = cache(_may_drift)

    @staticmethod
    def _run(candidate: Candidate) -> Answers:
        task = task_of(candidate)
        members, doubt = task.answers(candidate.held_out)
        return Answers(task.view.outputs.undo(members), doubt * task.view.outputs.scale)

    @staticmethod
    def _unaided(candidate: Candidate) -> Candidate:
        """Return the candidate as it does without measured outputs, which only a state can use."""
        stateful = any(isinstance(each, StateSpace) for each in candidate.held_out[0].models)
        task = task_of(candidate)
        return rescored(candidate, task.unaided) if stateful and task.shown else candidate

    def fixed(self, candidates: Sequence[Candidate], weights: Array) -> Mixture:
        """Mix candidates with the given weights, shaped (candidate, output)."""
        by_fold = np.array([weights] * (candidates[0].task.fold_count + 1))
        return Mixture(candidates, list(map(self._answers, candidates)), by_fold, self._unseen)

    def _is_redundant(self, found: Candidate, simpler: Candidate) -> bool:
        """Whether a model with fewer nodes does as well, and gives nearly the same answers."""
        if simpler.nodes >= found.nodes or not simpler.risk < NOTABLE_GAIN * found.risk:
            return False
        task = task_of(found)
        own, other = (
            consensus(self._answers(c).members, task.trimmed)[0] for c in (found, simpler)
        )
        squares = (np.nanmean((own - each) ** 2, axis=0) for each in (other, task.labels))
        return bool((np.divide(*squares) < ALIKE).all())

    def _finalists(self, risks: Mapping[Candidate, float], within: float) -> list[Candidate]:
        """Return the candidates of least risk for one output, the best first.

        The error of an integrator grows with the length of a run, beyond what any fold can show.
        So it needs a clear lead over the other models.
        """
        ranked = sorted(risks, key=risks.__getitem__)
        safe = next((risks[each] for each in ranked if not self._may_drift(each)), np.inf)
        eligible = (c for c in ranked if CLEAR_LEAD * risks[c] <= safe or not self._may_drift(c))
        best = next(eligible)
        close = takewhile(lambda each: risks[each] / within <= risks[best], eligible)
        return [best, *islice(close, FINALISTS - 1)]

    def mixture(
        self, candidates: Iterable[Candidate], shown: bool = True, within: float = BROKEN
    ) -> Mixture:
        """Stack the best candidates, for runs to which earlier outputs are `shown` or are not.

        Only those take part whose risk for some output is `within` a factor of the least.
        """
        candidates = list(candidates if shown else map(self.unaided, candidates))
        risks = [
            [each.risk]
            if task_of(each).wide
            else each.caution * typical(each.errors, FreeRuns.power)
            for each in candidates
        ]
        by_output = (
            self._finalists(dict(zip(candidates, own, strict=True)), within)
            for own in np.nan_to_num(risks, nan=np.inf).T
        )
        in_turn = dict.fromkeys(filter(None, chain(*zip_longest(*by_output))))
        chosen = list(map(self._completed, islice(in_turn, FINALISTS)))
        chosen = [c for c in chosen if not any(self._is_redundant(c, other) for other in chosen)]
        answers = list(map(self._answers, chosen))
        found = Mixture(chosen, answers, _stacked(chosen, answers), self._unseen)
        linear = list(filter(is_linear, candidates))
        if not linear or all(is_linear(each) for each, _ in found.used):
            return found
        return replace(found, linear=self.mixture(linear, within=within))

    def without_outputs(self, mixture: Mixture) -> Mixture:
        """Return the same mixture, with its answers when it is shown no output."""
        answers = [self._answers(self.unaided(each)) for each in mixture.candidates]
        linear = mixture.linear and self.without_outputs(mixture.linear)
        return replace(mixture, answers=answers, linear=linear)
