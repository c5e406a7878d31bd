"""The soft sensor's search: first for its inputs and their dead times, and then for its models."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from echoshift.esn.tuning import Point
from echoshift.families import FAMILIES, linear
from echoshift.learning.family import Candidate, least_error
from echoshift.learning.search import NOTABLE_GAIN, search
from echoshift.sensor.inputs import dead_times, influences
from echoshift.tasks.free_runs import FreeRuns

READOUTS = [family for family in FAMILIES if family.stage <= 1]
PROBING_LAGS = 4  # Of the linear filter that judges a dead time.
MINOR = 0.2  # Of the leading input's effect on the log of the error.


def with_dead_times(task: FreeRuns, longest: int, longest_washout: int) -> FreeRuns:
    """Delay the inputs if a linear filter then does clearly better, lengthening the washout."""
    delays = dead_times(task.segments, min(longest, longest_washout - 1))
    if not delays.any():
        return task
    prompt = replace(task, washout=min(task.washout + int(delays.max()), longest_washout))
    if 2 * len(prompt.scored) < len(task.scored):
        return task
    delayed = prompt.seen_as(task.view._replace(dead_times=delays))
    point: Point = {
        "delays": PROBING_LAGS * task.can_feed_back(PROBING_LAGS),
        "history": 4 * PROBING_LAGS,
    }
    before, after = (least_error(linear.fit(each.quick(), point)) for each in (prompt, delayed))
    return delayed if NOTABLE_GAIN * after.error < before.error else task


def _with_fewer_inputs(found: dict[str, Candidate]) -> dict[str, Candidate]:
    """Search again without the inputs of little influence, for as long as that gains."""
    best = least_error([each for each in found.values() if each.family != "constant"])
    task = best.task
    assert isinstance(task, FreeRuns)
    if len(task.view.columns) == 1 or best.error < task.solved:
        return found
    first_draws = [each.first_draw() for each in best.held_out]
    effects = np.log(influences(task.quick(), first_draws)).max(axis=1)
    leading, noticed = effects >= MINOR * effects.max(), effects >= np.log(NOTABLE_GAIN) / 2
    for kept in np.unique([leading, leading | noticed], axis=0):
        if kept.any() and not kept.all():
            fewer = search(READOUTS, task.seen_as(task.view.only(np.flatnonzero(kept))))
            if NOTABLE_GAIN**2 * least_error(list(fewer.values())).error < best.error:
                return _with_fewer_inputs(fewer)
    return found


def searched(
    task: FreeRuns, report: Callable[[float], None] = lambda share: None
) -> dict[str, Candidate]:
    """Return the best candidate of each family. They share a task, which may have fewer inputs."""
    found = _with_fewer_inputs(search(READOUTS, task))
    report(0.2)
    rest = [family for family in FAMILIES if family not in READOUTS]
    return search(rest, found["linear"].task, lambda share: report(0.2 + 0.6 * share), found)
