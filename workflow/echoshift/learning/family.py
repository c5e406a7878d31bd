"""What the engine asks of a family of models, and what it gets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from echoshift.esn.readout import Array
from echoshift.esn.tuning import Point
from echoshift.models.committee import Committee, Model
from echoshift.tasks.task import Task

BROKEN = 16  # Times the best draw's error. With feedback, one may lose its way.


@dataclass(frozen=True, eq=False)
class Candidate:
    """One setting of one family, fitted without each fold in turn and scored on that fold."""

    family: str
    settings: Point
    task: Task
    errors: Array
    held_out: Sequence[Committee]
    refit: Callable[[], Committee]
    origin: str = "scratch"  # Or reuse, transfer or pooling, if it comes from a source.
    caution: float = 1.0  # Times its error is to be expected where the folds have not been.
    handicap: float | None = None  # In place of the task's, which allows for a search's luck.

    @classmethod
    def of(
        cls,
        family: str,
        settings: Point,
        task: Task,
        held_out: Sequence[Sequence[Model]],
        refit: Callable[[], Sequence[Model]],
        errors: Array | None = None,
    ) -> Candidate:
        """Build it from each fold's random draws. They are scored, unless `errors` are known."""

        def committee(draws: Sequence[Model]) -> Committee:
            return Committee.of(draws, task.members, task.outputs.shape[1])

        committees = list(map(committee, held_out))
        errors = task.errors_for(committees) if errors is None else errors
        return cls(family, settings, task, errors, committees, lambda: committee(refit()))

    @classmethod
    def of_draws(cls, draws: Sequence[Candidate]) -> Candidate:
        """Join candidates that differ only by chance into one, without any that has broken down."""
        least = least_error(draws).error
        draws = [each for each in draws if not each.error > BROKEN * least]
        first = draws[0]
        if len(draws) == 1:
            return first
        folds = zip(*(each.held_out for each in draws), strict=True)
        held_out = [[committee.models[0] for committee in fold] for fold in folds]
        return cls.of(
            first.family,
            first.settings,
            first.task,
            held_out,
            lambda: [each.whole.models[0] for each in draws],
        )

    @cached_property
    def whole(self) -> Committee:
        """The same, fitted to all rows. That is put off, since most candidates lose."""
        return self.refit()

    @property
    def nodes(self) -> int:
        """It is linear if it has none."""
        return max(model.nodes for model in self.held_out[0].models)

    @cached_property
    def error(self) -> float:
        if self.handicap is not None:
            return self.handicap * self.task.score(self.errors)
        return self.task.score(self.errors, self.held_out[0].models[0])

    @property
    def risk(self) -> float:
        return self.error * self.caution


def least_error(candidates: Sequence[Candidate]) -> Candidate:
    return min(candidates, key=lambda each: each.error)


class Pull(NamedTuple):
    """How a model is drawn toward its source's weights w₀ while it is fitted to a target.

    The penalty is (w - w₀)ᵀ (λ R + μ I) (w - w₀), where the part with R is the mean square by which
    the model's answers change on the source's data. λ = 0 is Inubushi & Goto's Eq. 3, and
    λ = source rows / target rows is a fit to both.
    """

    rates: Array | None = None  # The μ to try. None leaves them to the family.
    pooling: float = 0.0  # λ
    source: Task | None = None


class Family(NamedTuple):
    """`search` gives the best candidate, or None if the family does not suit the task.

    It is told the candidates of all earlier stages, so that it can spare a hopeless effort.
    `correct` fits one of the family's models to another task, once for each rate of the pull.
    `finish` completes the search's candidate, once those of the same stage are known too.
    """

    name: str
    stage: int
    search: Callable[[Task, Mapping[str, Candidate]], Candidate | None]
    correct: Callable[[Model, Task, Pull], list[Candidate]] = lambda model, task, pull: []
    finish: Callable[[Candidate, Task, Mapping[str, Candidate]], Candidate] | None = None
    costly: bool = False  # If so, it is finished only if it is used, and corrected in one draw.
