"""Adapting a source's models to a target, for any family and either task.

The candidates are the source's model as it is, or with new offsets and gains; each family drawn
toward its source weights, by Inubushi & Goto's Eq. 3 and by pooling with the source's data; and
models of the target alone. Folds of a short target show only how a candidate does near its labels.
So its held-out error e becomes

    risk = (e + c) [(1 + F / (e + c)) (1 + F' / (e' + c))]^ν.

F is what it forgets: how much more error it has on the source's data than the source's own model.
c is what it may gain by chance: the source's own errors persist for a while, and a fit to a short
target takes them for a change of the system. The source's model as it is has neither.

If new offsets and gains lower the error of the source's model by more than c, to e', then its data,
moved likewise, show the target's unlabelled range. F' is what a candidate forgets of those.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from echoshift.learning.family import BROKEN, Candidate, Family, Pull, least_error
from echoshift.machine import in_parallel
from echoshift.models.committee import Committee
from echoshift.tasks.task import Task

FORGETTING = 0.35  # ν. Forgetting six times its own error doubles a candidate's risk.
CHANCE = 4  # c over the variance of the source's mean error in as many rows: two deviations.
OTHER_UNITS = 10  # Times the source's variance, as the error of its model on the target.
POOLING = 30.0  # λ. A source has many more rows than a target, and they are often less noisy.


class Source(NamedTuple):
    """All that adaptation needs of a source."""

    task: Task  # Excerpts from all over its data.
    families: Mapping[str, Committee]  # The best of each.
    models: Mapping[str, Committee]  # What it answers with, by a description.


class Correction(NamedTuple):
    """One family's candidates for one view of the target and one λ, at each rate μ."""

    family: Family
    view: Task
    pull: Pull
    candidates: list[Candidate]


def _named(found: Candidate, pull: Pull) -> Candidate:
    settings = found.settings | ({"pooling": pull.pooling} if pull.pooling else {})
    return replace(found, origin="pooling" if pull.pooling else "transfer", settings=settings)


class Adaptation:
    """Every candidate for one target.

    `views` are the target in units that may suit the source. The first has the source's own.
    `persistence` is one over the number of the source's independent errors in as many rows.
    """

    def __init__(
        self,
        source: Source,
        families: Sequence[Family],
        views: Sequence[Task],
        persistence: float,
    ) -> None:
        self._source, self._plain = source, views[0]
        self._families = {each.name: each for each in families if each.name in source.families}
        self.reused = [self.unchanged(*each, self._plain) for each in source.models.items()]
        self.rescaled = [
            self.unchanged(*each, view) for view in views[1:] for each in source.models.items()
        ]
        self.best_view = least_error([*self.reused, *self.rescaled]).task
        # A source that is far worse than a constant was recorded in other units. Each family is
        # asked, since the model may merely have run away.
        others = (self.unchanged(*each, self._plain) for each in source.families.items())
        if all(
            each.error > OTHER_UNITS * self._plain.variance for each in chain(self.reused, others)
        ):
            self._plain = self.best_view
        holding, own = (
            cache(lambda view: view.holding(source.task)),
            next(iter(source.models.values())),
        )
        self._placed = cache(lambda task, view: task.in_place_of(holding(view)))
        home = self._at_home(self._plain)
        self.source_errors = home.errors_for([own] * home.fold_count)
        self._remembered = home.score(self.source_errors)
        self._chance = CHANCE * persistence * self._remembered
        self._moved: Candidate | None = None
        if self.best_view is not self._plain:
            moved = self._least_risk(self.rescaled)
            self.best_view = moved.task
            if moved.error + self._chance < least_error(self.reused).error:
                self._moved = moved

    def _at_home(self, task: Task) -> Task:
        """Return the task of the source's data, in a view of the target."""
        return self._placed(task, self._plain)

    @staticmethod
    def unchanged(name: str, model: Committee, view: Task) -> Candidate:
        """Score one of the source's models as it is, apart from the view's offsets and gains."""
        held_out = [model] * view.fold_count
        errors = view.errors_for(held_out)
        return Candidate(name, {"ridge": np.inf}, view, errors, held_out, lambda: model, "reuse")

    def _correction(self, family: Family, view: Task, pull: Pull) -> Correction:
        found = family.correct(self._source.families[family.name].models[0], view, pull)
        return Correction(family, view, pull, [_named(each, pull) for each in found])

    def corrections(self, pooled: bool = True) -> list[Correction]:
        """Fit each family's first random draw in every way."""
        home = self._at_home(self._plain)
        ways = [(view, Pull()) for view in dict.fromkeys([self._plain, self.best_view])]
        ways += [(self._plain, Pull(None, POOLING, home))] * pooled
        jobs = [partial(self._correction, f, *way) for f in self._families.values() for way in ways]
        found = in_parallel(jobs) if self._plain.thread_safe else [job() for job in jobs]
        return [each for each in found if each.candidates]

    def at_rate(self, name: str, view: Task, pull: Pull) -> Candidate | None:
        """Correct all random draws of a family at the pull's one rate, if the labels allow it."""
        family, models = self._families[name], self._source.families[name].models
        draws = [family.correct(model, view, pull) for model in models]
        return _named(Candidate.of_draws([each[0] for each in draws]), pull) if all(draws) else None

    def completed(self, found: Candidate) -> Candidate:
        """Give a corrected candidate the rest of its family's random draws."""
        if found.origin not in ("transfer", "pooling"):
            return found
        draws = len(self._source.families[found.family].models)
        if draws == 1 or self._families[found.family].costly:
            return found
        rates, pooling = np.array([found.settings["ridge"]]), found.settings.get("pooling", 0)
        pull = Pull(rates, pooling, self._at_home(self._plain))
        return replace(self.at_rate(found.family, found.task, pull) or found, caution=found.caution)

    def _forgotten(self, found: Candidate, view: Task) -> float:
        """Return the added error on the source's data, if those lie where `view` puts them."""
        home = self._placed(found.task, view)
        error = np.nan_to_num(home.score(home.errors_for(found.held_out)), nan=1e100)
        return float(np.clip(error - self._remembered, 0, 1e100))

    def _judged(self, found: Candidate) -> Candidate:
        error = found.error + self._chance
        doubt = 1 + self._forgotten(found, self._plain) / error
        if moved := self._moved:
            doubt *= 1 + self._forgotten(found, moved.task) / (moved.error + self._chance)
        risk = error * doubt**FORGETTING
        return replace(found, caution=float(np.nan_to_num(risk / found.error, nan=1)))

    def _least_risk(self, candidates: Sequence[Candidate]) -> Candidate:
        """No risk is below its error, so few candidates need to be run on the source's data."""
        first, *rest = sorted(candidates, key=lambda each: each.error)
        best = self._judged(first)
        for each in rest:
            if each.error + self._chance < best.risk:
                best = min(best, self._judged(each), key=lambda found: found.risk)
        return best

    def judged(
        self, corrections: Sequence[Correction], scratch: Iterable[Candidate]
    ) -> list[Candidate]:
        """Return the candidate of least risk of each kind, with its caution.

        A risk is never below its error, so a nonlinear kind with far more error than the least
        risk is dropped unjudged. Linear ones are kept, since a sensor may fall back on them.
        """
        groups = [each.candidates for each in corrections]
        groups += [[each] for each in (*self.rescaled, *scratch)]
        found = list(self.reused)
        for group in sorted(groups, key=lambda each: least_error(each).error):
            best = least_error(group)
            if not best.nodes or best.error <= BROKEN * min(each.risk for each in found):
                found.append(self._least_risk(group))
        return found
