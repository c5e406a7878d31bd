"""From validated candidates to one committee."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain, islice, takewhile

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import EXACT, Array
from echoshift.filtering.bank import Bank
from echoshift.filtering.consensus import consensus, fall_back, members_of
from echoshift.learning.combine import combine, stacked
from echoshift.learning.family import Candidate
from echoshift.learning.search import HOPELESS, NOTABLE_GAIN, rescored
from echoshift.models.committee import Committee
from echoshift.models.network import Network, View
from echoshift.models.state_space import SETTLING, StateSpace
from echoshift.sensor.band import Band, Unseen
from echoshift.tasks.free_runs import Answers, FreeRuns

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
    """A committee of several candidates, with their held-out answers in the user's units.

    `weights` is shaped (fold, candidate, member, output). A fold has no say in its own weights,
    and a last entry along that axis has those from all folds.
    """

    candidates: Sequence[Candidate]
    answers: Sequence[Answers]
    weights: Array
    unseen: Unseen
    linear: Mixture | None = None  # What it falls back on.

    @property
    def task(self) -> FreeRuns:
        return task_of(self.candidates[0])

    @cached_property
    def held_out(self) -> Array:
        """The predictions, the members' variance and the doubt, each shaped (row, output)."""
        folds = self.task.folds[self.task.validated]
        members, doubt = map(np.zeros_like, self.answers[0])
        for weights, answers in zip(self.weights.swapaxes(0, 1), self.answers, strict=True):
            members += weights[folds].swapaxes(0, 1) * np.nan_to_num(answers.members)
            doubt += weights.mean(axis=1)[folds] * np.nan_to_num(answers.doubt)
        answer = consensus(members, self.task.trimmed)
        if linear := self.linear:
            fall_back(answer, doubt, linear.held_out[0], linear.risks, self.task.labelled)
        return np.array([*answer, doubt])

    @cached_property
    def errors(self) -> Array:
        return np.nanmean((self.held_out[0] - self.task.labels) ** 2, axis=0)

    @cached_property
    def risks(self) -> Array:
        """Each output's mean square error, as it is to be expected away from the labels."""
        cautions = sum(np.log(each.caution) * share for each, share in self.used)
        return (self.errors + EXACT * self.task.units**2) * np.exp(cautions)

    @cached_property
    def used(self) -> list[tuple[Candidate, Array]]:
        """The candidates that have a share in some output, with their shares."""
        shares = self.weights[-1].mean(axis=1)
        return [pair for pair in zip(self.candidates, shares, strict=True) if pair[1].any()]

    @cached_property
    def committee(self) -> Committee:
        """The candidates as fitted to all rows. Its models may have different views."""
        used = self.weights[-1].any(axis=(1, 2))
        return Committee.mixed((each.whole for each, _ in self.used), self.weights[-1, used])

    @cached_property
    def networks(self) -> list[tuple[Network, View]]:
        """Those of the committee's models, in their order."""
        found = []
        for each, weights in zip(self.candidates, self.weights[-1], strict=True):
            models = Committee.mixed([each.whole], weights[None]).models if weights.any() else ()
            found += [(task_of(each).network(model), task_of(each).view) for model in models]
        return found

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


def _risks(candidates: Sequence[Candidate], without: int | None = None) -> Array:
    """Return the risks from all folds or without one, shaped (candidate, output)."""
    kept = np.arange(FreeRuns.fold_count) != without
    risks = [each.caution * task_of(each).by_output(each.errors[kept]) for each in candidates]
    return np.nan_to_num(risks, nan=np.finfo(float).max)


def _seated(candidates: Sequence[Candidate], answers: Sequence[Answers]) -> Array:
    """Return the weights that `Mixture` holds."""
    task, cautions = task_of(candidates[0]), np.array([each.caution for each in candidates])
    residuals = np.array([consensus(a.members, task.trimmed)[0] for a in answers]) - task.labels
    folds = task.folds[task.validated]
    if task.wide:  # Weights of its own would fit each mode's noise.
        residuals, folds = residuals.reshape(len(answers), -1, 1), folds.repeat(len(task.units))

    def seats(without: int) -> list[NDArray[np.bool_]]:
        kept, risks = folds != without, _risks(candidates, without)
        return [
            combine(stacked(own.T[:, kept], folds[kept], cautions), own_risks, task.members)
            for own, own_risks in zip(residuals.T, risks.T, strict=False)
        ]

    by_fold = np.array(list(map(seats, range(task.fold_count + 1))))
    return np.moveaxis(by_fold, 1, -1) * np.ones(len(task.units))


class Blender:
    """Combines candidates of one target. `completed` gives a finalist all of its random draws."""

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

    def summed(self, candidates: Sequence[Candidate]) -> Mixture:
        """Return the mixture whose answer is the sum of the candidates'."""
        task = task_of(candidates[0])
        weights = np.ones((task.fold_count + 1, len(candidates), task.members, len(task.units)))
        return Mixture(candidates, list(map(self._answers, candidates)), weights, self._unseen)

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

    def _finalists(self, risks: Mapping[Candidate, float]) -> list[Candidate]:
        """Return the candidates that may win a member for one output, the best first.

        The error of an integrator grows with the length of a run, beyond what any fold can show.
        So it needs a clear lead over the other models.
        """
        ranked = sorted(risks, key=risks.__getitem__)
        safe = next((risks[each] for each in ranked if not self._may_drift(each)), np.inf)
        eligible = (c for c in ranked if CLEAR_LEAD * risks[c] <= safe or not self._may_drift(c))
        best = next(eligible)
        close = takewhile(lambda each: risks[each] / HOPELESS <= risks[best], eligible)
        return [best, *islice(close, best.task.members - 1)]

    def mixture(self, candidates: Iterable[Candidate], shown: bool = True) -> Mixture:
        """Combine the best candidates, for runs to which earlier outputs are `shown` or are not."""
        candidates = list(candidates if shown else map(self.unaided, candidates))
        by_output = (dict(zip(candidates, own, strict=True)) for own in _risks(candidates).T)
        finalists = dict.fromkeys(chain.from_iterable(map(self._finalists, by_output)))
        chosen = list(map(self._completed, finalists))
        chosen = [c for c in chosen if not any(self._is_redundant(c, other) for other in chosen)]
        answers = list(map(self._answers, chosen))
        found = Mixture(chosen, answers, _seated(chosen, answers), self._unseen)
        # A model that has a source is held in check by what it must not forget of that.
        linear = [each for each in candidates if is_linear(each) and each.origin == "scratch"]
        if all(is_linear(c) for c, _ in found.used) or any(c.origin != "scratch" for c in chosen):
            return found
        return replace(found, linear=self.mixture(linear)) if linear else found

    def without_outputs(self, mixture: Mixture) -> Mixture:
        """Return the same mixture, with its answers when it is shown no output."""
        answers = [self._answers(self.unaided(each)) for each in mixture.candidates]
        linear = mixture.linear and self.without_outputs(mixture.linear)
        return replace(mixture, answers=answers, linear=linear)
