"""The search of the families, and of each one's settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.tuning import Axis, Point, maximise
from echoshift.learning.family import Candidate, Family, least_error
from echoshift.machine import in_parallel
from echoshift.tasks.task import Task

NOTABLE_GAIN = 1.1  # Smaller ratios between held-out errors are within their noise.
HOPELESS = 4  # Times the best error. Further training and averaging seldom gain more.

Fit = Callable[[Task, Point, Sequence[float]], list[Candidate]]
"""Fits one setting of a family, and gives a candidate for each ridge penalty."""


def tuned(
    fit: Callable[[Point], Sequence[Candidate]],
    start: Point,
    axes: Sequence[Axis],
    sweeps: int = 1,
) -> Candidate:
    """Return the best candidate that a search along each axis in turn finds."""
    best: list[Candidate] = []

    def merit(point: Point) -> float:
        if best and best[0].error < best[0].task.solved and not best[0].task.closed_loop:
            return -np.inf
        if not (found := fit(point)):
            return -np.inf
        best[:] = [least_error([*best, *found])]
        return -least_error(found).error

    maximise(merit, start, axes, steps=1, sweeps=sweeps)
    return best[0]


def search(
    families: Sequence[Family],
    task: Task,
    report: Callable[[float], None] = lambda share: None,
    earlier: Mapping[str, Candidate] | None = None,
) -> dict[str, Candidate]:
    """Return the best candidate of each family that suits the task, by the family's name.

    The stages run in turn, until one has solved the task. `report` is told the share that is done.
    """
    found = dict(earlier or {})
    stages = [list(own) for _, own in groupby(families, lambda family: family.stage)]
    for done, stage in enumerate(stages, start=1):
        if found and least_error(list(found.values())).error < task.solved:
            break
        jobs = [partial(family.search, task, dict(found)) for family in stage]
        results = in_parallel(jobs) if task.thread_safe else [job() for job in jobs]
        found |= {each.family: each for each in results if each}
        for family in stage:
            if family.finish and family.name in found:
                found[family.name] = family.finish(found[family.name], task, found)
        report(done / len(stages))
    return found


def refitted(found: Candidate, task: Task, fit: Fit, **changes: float) -> Candidate:
    """Fit a readout's settings to other rows or with changes, at ridges around the earlier one."""
    point = found.settings | changes
    ridge = point.pop("ridge", 0)
    return least_error(fit(task, point, [ridge * factor for factor in (1e-4, 1e-2, 1, 100)]))


def on_all_rows(found: Candidate, task: Task, fit: Fit) -> Candidate:
    """Carry a candidate from the quick task to the whole one."""
    if len(found.task.outputs) != len(task.outputs):
        found = refitted(found, task, fit)
    return rescored(found, task)


def rescored(found: Candidate, task: Task) -> Candidate:
    """Score a candidate on all of the task's trials, since a search's best score is biased low."""
    return replace(found, task=task, errors=task.errors_for(found.held_out))


def gains(found: Candidate, rival: Candidate) -> Array:
    """Return the rival's error over this one's, in each fold."""
    count = found.task.fold_count
    folds = zip(*(np.array_split(each.errors, count) for each in (rival, found)), strict=True)
    return np.array([found.task.score(a) / found.task.score(b) for a, b in folds])


def gain(found: Candidate, rival: Candidate) -> float:
    """Return the gain in the median fold, which no one failure sways."""
    return float(np.median(gains(found, rival)))


def lead(found: Candidate, earlier: Mapping[str, Candidate]) -> float:
    """Return the gain over the best earlier candidate."""
    return gain(found, least_error(list(earlier.values()))) if earlier else np.inf


def only_noise_is_left(found: Candidate, earlier: Mapping[str, Candidate]) -> bool:
    """Whether another family has the same error in every fold, which only noise brings about."""
    ratios = gains(found, least_error(list(earlier.values())))
    return bool((abs(np.log(ratios)) < 2 * np.log(NOTABLE_GAIN)).all())
