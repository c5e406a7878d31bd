"""The soft sensor's search: first for its inputs and their dead times, and then for its models."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from echoshift.esn.tuning import Point
from echoshift.families import FAMILIES, linear
from echoshift.learning.family import Candidate, least_error
from echoshift.learning.search import NOTABLE_GAIN, search
from echoshift.sensor.inputs import dead_times, granger_causes, influences
from echoshift.tasks.free_runs import FreeRuns

READOUTS = [family for family in FAMILIES if family.stage <= 1]
PROBING_LAGS = 4  # Of the linear filter that judges a dead time.
NEEDED = 2  # An input stays if the error grows by this factor without it.
MINOR = 0.2  # Of the leading input's effect on the log of the error.


def _best(found: dict[str, Candidate]) -> Candidate:
    return least_error([each for each in found.values() if each.family != "constant"])


def _with_dead_times(task: FreeRuns, longest: int, longest_washout: int) -> dict[str, Candidate]:
    """Search the readouts, with delayed inputs and a longer washout if that does clearly better.

    A linear filter is asked first, since it is quick. It does not decide, because a nonlinear
    response to the latest inputs may be invisible to it.
    """
    delays = dead_times(task.segments, min(longest, longest_washout - 1))
    prompt = replace(task, washout=min(task.washout + int(delays.max()), longest_washout))
    found = search(READOUTS, task)
    if not delays.any() or 2 * len(prompt.scored) < len(task.scored):
        return found
    delayed = prompt.seen_as(task.view._replace(dead_times=delays))
    point: Point = {
        "delays": PROBING_LAGS * task.can_feed_back(PROBING_LAGS),
        "history": 4 * PROBING_LAGS,
    }
    before, after = (least_error(linear.fit(each.quick(), point)) for each in (prompt, delayed))
    if not NOTABLE_GAIN * after.error < before.error:
        return found
    later = search(READOUTS, delayed)
    return later if _best(later).error < _best(found).error else found


def _with_fewer_inputs(found: dict[str, Candidate]) -> dict[str, Candidate]:
    """Search again without the inputs of little influence, for as long as that gains."""
    best = _best(found)
    task = best.task
    assert isinstance(task, FreeRuns)
    if len(task.view.columns) == 1 or best.error < task.solved:
        return found
    effects = np.log(influences(task, best.held_out)).max(axis=1)
    leading = effects >= min(MINOR * effects.max(), np.log(NEEDED))
    leading |= granger_causes(task, PROBING_LAGS)
    noticed = effects >= np.log(NOTABLE_GAIN) / 2
    for kept in np.unique([leading, leading | noticed], axis=0):
        if kept.any() and not kept.all():
            fewer = search(READOUTS, task.seen_as(task.view.only(np.flatnonzero(kept))))
            if NOTABLE_GAIN**2 * least_error(list(fewer.values())).error < best.error:
                return _with_fewer_inputs(fewer)
    return found


def searched(
    task: FreeRuns,
    longest_dead_time: int,
    longest_washout: int,
    report: Callable[[float], None] = lambda share: None,
) -> dict[str, Candidate]:
    """Return the best candidate of each family. They share a task, which may have fewer inputs."""
    found = _with_fewer_inputs(_with_dead_times(task, longest_dead_time, longest_washout))
    report(0.2)
    rest = [family for family in FAMILIES if family not in READOUTS]
    return search(rest, found["linear"].task, lambda share: report(0.2 + 0.6 * share), found)
