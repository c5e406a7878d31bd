"""Lorenz's method of analogues. It needs a history of the outputs."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from echoshift.esn.tuning import Axis, Point
from echoshift.families import readouts
from echoshift.learning.family import Candidate, Family
from echoshift.learning.search import on_all_rows, tuned
from echoshift.models.analogues import Analogues
from echoshift.models.committee import Model
from echoshift.tasks.task import Task


def fit(task: Task, point: Point, rates: Sequence[float] = ()) -> list[Candidate]:
    def without(fold: int | None) -> list[Model]:
        rows = np.where((task.folds == fold)[:, None], np.nan, task.outputs)
        library = np.insert(rows, task.firsts[1:], np.nan, axis=0)
        return [Analogues(library, int(point["delays"]), 2 * task.timescale)]

    held_out = list(map(without, range(task.fold_count)))
    return [Candidate.of("analogues", point, task, held_out, partial(without, None))]


def _search(task: Task, earlier: Mapping[str, Candidate]) -> Candidate | None:
    if not task.closed_loop:
        return None
    axes = [Axis("delays", tuple(readouts.lags(task, 1, task.washout, np.inf)[1::2]))]
    return on_all_rows(tuned(partial(fit, task.quick()), {"delays": 1}, axes), task, fit)


ANALOGUES = Family("analogues", 0, _search)
