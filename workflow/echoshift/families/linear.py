"""Linear filters of delayed inputs and outputs: FIR, ARX and autoregression."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from echoshift.esn.tuning import Axis, Point
from echoshift.families import readouts
from echoshift.learning.family import Candidate, Family
from echoshift.learning.search import on_all_rows, tuned
from echoshift.models.committee import Model
from echoshift.models.feedback import Feedback
from echoshift.tasks.task import MOST_DELAYS, Task

RIDGES = 1e-18, 1e-10, 1e-6, 1e-3, 1e-2, 0.1
LONGEST_FILTER = 64  # For a free run. Dead times and state-space models reach further back.


def fit(task: Task, point: Point, rates: Sequence[float] = RIDGES) -> list[Candidate]:
    features = readouts.delays(task, point)
    memory = readouts.memory_of(task, features)
    return readouts.fitted_anew(task, "linear", point, features, memory, rates)


def _orders(task: Task, columns: int, longest: int) -> list[int]:
    """A ringing structure needs as many delays as a short recording can bear, and no more."""
    if task.closed_loop:
        return readouts.lags(task, columns, longest)
    most = min(MOST_DELAYS, np.isfinite(task.outputs).any(axis=1).sum() / 2)
    powers = readouts.lags(task, columns, longest, most)
    return sorted([*powers, *(3 * each // 4 for each in powers[1:])])


def _search(task: Task, earlier: Mapping[str, Candidate]) -> Candidate:
    inputs, columns = task.inputs.shape[1], task.inputs.shape[1] + task.outputs.shape[1]
    longest = task.washout if task.closed_loop else LONGEST_FILTER
    orders = filter(task.can_feed_back, [1, *_orders(task, columns, longest)])
    start, axes = {"delays": float(task.closed_loop)}, [Axis("delays", tuple(orders))]
    if not task.closed_loop:
        start["history"] = 1
        axes.insert(0, Axis("history", tuple(readouts.lags(task, inputs, longest))))
        axes.append(Axis("history", (1,)))
    return on_all_rows(tuned(partial(fit, task.quick()), start, axes), task, fit)


def _constant(task: Task, earlier: Mapping[str, Candidate]) -> Candidate | None:
    """The mean, toward which a combination shrinks when the inputs explain little."""
    if task.closed_loop:
        return None
    features = readouts.delays(task, {"delays": 0})

    def without(fold: int | None) -> list[Model]:
        labels, readout = (
            task.outputs[task.folds != fold],
            np.zeros((features.width, task.outputs.shape[1])),
        )
        readout[-1] = np.nansum(labels, axis=0) / np.maximum(np.isfinite(labels).sum(axis=0), 1)
        return [Feedback(features, readout, 1, np.ones(labels.shape[1]))]

    held_out = list(map(without, range(task.fold_count)))
    return Candidate.of("constant", {}, task, held_out, partial(without, None))


CONSTANT = Family("constant", 0, _constant)
LINEAR = Family("linear", 0, _search, partial(readouts.corrected, "linear"))
