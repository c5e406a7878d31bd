"""Which one candidate answers: that of least risk, once its breakdowns are counted."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from echoshift.esn.closed_loop import RUNS
from echoshift.forecast.climate import free_window
from echoshift.forecast.guard import Guard
from echoshift.forecast.trials import LONGEST, Trials
from echoshift.learning.family import Candidate
from echoshift.models.committee import Model
from echoshift.tasks.forecasts import Forecasts
from echoshift.tasks.task import Task

INSTABILITY = 4  # A model whose long forecasts all break down must have a quarter of the error.


def held_out_models(found: Candidate) -> list[Model]:
    return [each.models[0] for each in found.held_out]


def in_order(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Rank them by risk. Analogues cannot follow known inputs, so with those they are left out."""
    kept = [each for each in candidates if each.family != "analogues" or not each.task.inputs.size]
    return sorted(kept, key=lambda each: each.risk)


class Tried(NamedTuple):
    """A candidate after its long forecasts, with the share of them that broke down."""

    candidate: Candidate
    trials: Trials
    breakdowns: float

    @classmethod
    def of(cls, found: Candidate, source: Task | None) -> Tried:
        """The fit to all rows is run too, since it may be unstable where the folds' are not."""
        task, whole = found.task, found.whole.models[0]
        assert isinstance(task, Forecasts)
        guard = Guard.of(list(task.segments))
        if source and found.origin != "scratch":  # A short target has not shown all that can be.
            guard = Guard.of([*task.segments, *source.segments])._replace(mean=guard.mean)
        trials = Trials.of(task, held_out_models(found), guard)
        sound = guard.forecast(whole, task.coordinates, free_window(whole, task, RUNS, LONGEST))[1]
        return cls(found, trials, max(trials.breakdowns, 1 - sound[:, -1].mean()))

    @property
    def risk(self) -> float:
        return float(self.candidate.risk * INSTABILITY**self.breakdowns)


def steadiest(candidates: Sequence[Candidate], source: Task | None) -> tuple[Candidate, Trials]:
    """Try ranked candidates until one never breaks down, or no later one can win."""
    tried: list[Tried] = []
    for each in candidates:
        if tried and (not tried[-1].breakdowns or each.risk > min(own.risk for own in tried)):
            break
        tried.append(Tried.of(each, source))
    return min(tried, key=lambda own: own.risk)[:2]
