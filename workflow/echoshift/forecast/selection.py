"""The search of each family's settings. It uses small models, and then grows the promising ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import ceil, log

import numpy as np

from echoshift.esn.closed_loop import RUNS
from echoshift.esn.readout import Array
from echoshift.esn.search import MOST_DELAYS, ROWS_PER_DELAY
from echoshift.esn.tuning import Axis, Point, maximise
from echoshift.forecast import families
from echoshift.forecast.families import INPUTS_PER_NODE, Candidate
from echoshift.forecast.trials import Trials
from echoshift.machine import in_parallel

SEARCH_ROWS = 6000  # Settings hardly change with more.
SEARCH_CENTRES, MOST_CENTRES = 500, 2400  # A fit's cost grows as their cube.
SEARCH_NODES, MOST_NODES, ROWS_PER_NODE = 128, 2000, 5
GROWTH, WORTH_GROWING = 5, 1.5  # The most nodes that a step may multiply by; the gain it must show.
SOLVED = 1e-16  # Of the variance. A model with less error needs no rivals and no more nodes.

_FAMILIES: dict[str, tuple[Callable[[Trials, Point, Array], list[Candidate]], Sequence[float]]] = {
    "linear": (families.linear, (1e-18, 1e-10, 1e-6, 1e-3, 1e-2, 0.1)),
    "analogues": (families.analogues, ()),
    "kernel": (families.kernel, (1e-11, 1e-8, 1e-5, 3e-3, 0.3)),
    "reservoir": (families.reservoir, (1e-21, 1e-16, 1e-12, 1e-8, 1e-5)),
}


def least_error(candidates: Sequence[Candidate]) -> Candidate:
    return min(candidates, key=lambda each: each.error)


def eligible(found: Candidate, linear: Candidate) -> bool:
    """Whether its plain mean square error, in which rare failures count, is at most linear's."""
    return found.mean_square <= linear.mean_square


def ranked(found: Mapping[str, Candidate]) -> list[Candidate]:
    return sorted(found.values(), key=lambda c: (not eligible(c, found["linear"]), c.error))


def _tuned(family: str, trials: Trials, start: Point, axes: Sequence[Axis]) -> Candidate:
    (validate, rates), best = _FAMILIES[family], list[Candidate]()

    def merit(point: Point) -> float:
        own = np.array(rates)
        if family == "kernel" and best and best[0].settings["delays"] == point["delays"]:
            middle = rates.index(best[0].settings["ridge"])  # Each further one costs a whole fit.
            own = own[max(middle - 1, 0) : middle + 2]
        found = least_error(validate(trials, point, own))
        best[:] = [least_error([*best, found])]
        return -found.error

    maximise(merit, start, axes, steps=0)
    return best[0]


def _lags(trials: Trials, most_values: float = np.inf) -> tuple[int, ...]:
    columns = trials.inputs.shape[1] + trials.outputs.shape[1]
    most = min(trials.washout - bool(trials.coordinates.model), most_values / columns)
    return (1, *(2**power for power in range(1, 10) if 2**power <= most))


def _linear(trials: Trials) -> Candidate:
    lags = _lags(trials, min(MOST_DELAYS, len(trials.outputs) / ROWS_PER_DELAY))
    return _tuned("linear", trials, {"delays": 1}, [Axis("delays", lags)])


def _analogues(trials: Trials) -> Candidate:
    return _tuned("analogues", trials, {"delays": 1}, [Axis("delays", _lags(trials)[::2])])


def _kernel(trials: Trials) -> Candidate:
    start = {"size": SEARCH_CENTRES, "delays": 1, "width": 1.0}
    axes = [
        Axis("delays", _lags(trials)),
        Axis("width", (0.5, 2, 4)),
        Axis("increments", (0, 1)),
    ]
    return _tuned(
        "kernel", trials, start | {"increments": int(bool(trials.coordinates.model))}, axes
    )


def _reservoir(trials: Trials) -> Candidate:
    columns = trials.outputs.shape[1]
    wide = columns > INPUTS_PER_NODE  # A field, whose weakest modes are unstable without noise.
    start = {"size": min(max(SEARCH_NODES, 8 * columns), MOST_NODES // 2), "delays": 1}
    start |= {"spectral_radius": 0, "leak": 1, "input_scale": 0.3, "local": 0, "noise": 1e-3 * wide}
    axes = [
        Axis("local", (1,) * wide),
        Axis("spectral_radius", (0.3, 0.8)),
        Axis("leak", (0.5, 0.2)),
        Axis("input_scale", (0.1, 1)),
        Axis("delays", _lags(trials, 32)[1:3]),
        Axis("noise", (0, 1e-5, 1e-4, 1e-3, 1e-2) if wide else (1e-3,)),
    ]
    return _tuned("reservoir", trials, start, axes)


def revalidated(found: Candidate, trials: Trials, **changes: float) -> Candidate:
    """With other rows or another size, and ridges around the earlier one."""
    point = found.settings | changes
    around = (0.03, 1, 30) if found.family == "kernel" else (1e-4, 1e-2, 1, 100)
    rates = point.pop("ridge", 0) * np.array(around)
    return least_error(_FAMILIES[found.family][0](trials, point, rates))


def _grown(found: Candidate, trials: Trials) -> Candidate:
    rows, size = len(trials.outputs) - trials.washout, found.settings.get("size", np.inf)
    if found.family == "kernel" and size == SEARCH_CENTRES:
        return least_error([found, revalidated(found, trials, size=MOST_CENTRES)])
    if found.family == "reservoir" and size < (most := min(MOST_NODES, rows // ROWS_PER_NODE)):
        for nodes in np.geomspace(size, most, 1 + ceil(log(most / size, GROWTH)))[1:]:
            if found.error < SOLVED:
                break
            smaller, found = found, revalidated(found, trials, size=round(nodes))
            if noise := found.settings["noise"]:  # A better model stays stable with less.
                found = least_error([found, revalidated(found, trials, noise=noise / 30)])
            if WORTH_GROWING * found.error > smaller.error:
                return least_error([smaller, found])
    return found


def searched(trials: Trials, report: Callable[[float], None]) -> dict[str, Candidate]:
    """The best of each family, all validated on `trials`. `report` is told the share done."""
    quick = replace(trials, starts=RUNS)
    few = quick.excerpts(SEARCH_ROWS)

    def best_of(search: Callable[[Trials], Candidate]) -> Candidate:
        found = search(few)
        found = _grown(found if few is quick else revalidated(found, quick), quick)
        # A search's best score is biased low, so the families are compared on more starts.
        return replace(found, errors=trials.errors_for(found.held_out))

    found, jobs = (
        [best_of(_linear), best_of(_analogues)],
        [partial(best_of, _kernel), partial(best_of, _reservoir)],
    )
    report(0.15)
    if found[0].error > SOLVED and trials.coordinates.model:
        found += [job() for job in jobs]  # The user's model may not be safe on two threads.
    elif found[0].error > SOLVED:
        found += in_parallel(jobs, lambda share: report(0.15 + 0.75 * share))
    return {each.family: each for each in found}
