"""Random tanh nodes beside a linear path: echo state networks and delay networks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import ceil, log

import numpy as np

from echoshift.esn.features import FeatureMap
from echoshift.esn.random_reservoirs import ReservoirSettings, sparse_reservoir
from echoshift.esn.readout import Array
from echoshift.esn.tuning import Axis, Point
from echoshift.families import readouts
from echoshift.learning.family import Candidate, Family, least_error
from echoshift.learning.search import HOPELESS, lead, refitted, rescored, tuned
from echoshift.machine import in_parallel
from echoshift.tasks.forecasts import Forecasts
from echoshift.tasks.free_runs import FreeRuns
from echoshift.tasks.task import ROWS_PER_WEIGHT, Task

FREE_RUN_RIDGES = tuple(np.logspace(-14, 0, 8))  # From round-off to the features' own variance.
FORECAST_RIDGES = 1e-21, 1e-16, 1e-12, 1e-8, 1e-5
FORGOTTEN = 1e-8  # Of the start from rest, when a reservoir counts as warm.
LONGEST_SETTLING = 96  # Rows of a forecast's history. Validation counts what is left after them.
NEIGHBOURS = 6  # The values that a node of a forecaster reads.
SEARCH_NODES, MOST_NODES = 128, 2000
GROWTH, WORTH_GROWING = 5, 1.5  # The most nodes that a step may multiply by; the gain it must show.


def _distances(task: Task, lags: int) -> Array:
    """Between the delayed values, if the outputs are points on a ring. Inputs are near to all."""
    columns = np.arange(count := task.outputs.shape[1])
    inputs = [*[np.nan] * task.inputs.shape[1], *columns[: task.guesses]]
    places = np.concatenate([np.tile(inputs, lags), np.tile(columns, lags)])
    apart = abs(places - places[:, None])
    return np.nan_to_num(np.minimum(apart, count - apart), nan=1)


def fit(family: str, task: Task, point: Point, rates: Sequence[float]) -> list[Candidate]:
    delays, radius, leak = readouts.delays(task, point), point["spectral_radius"], point["leak"]
    settings = ReservoirSettings(
        size=int(point["size"]),
        degree=(3 if task.closed_loop else 8) * bool(radius),
        spectral_radius=radius,
        input_scale=point["input_scale"],
        leak=leak,
        bias_scale=point.get("bias_scale", 1),
        inputs_per_node=int(point.get("inputs_per_node", NEIGHBOURS)),
    )
    distances = _distances(task, delays.output_lags) if point.get("local") else None
    seed = task.seed, int(point.get("draw", 0))
    nodes = sparse_reservoir(settings, delays.width - 1, seed, distances)
    kept = 1 - leak * (1 - min(radius, 0.99))  # Of a perturbation, in each step.
    longest = LONGEST_SETTLING if task.closed_loop else max(10 * task.timescale, 50)
    settling = min(ceil(log(FORGOTTEN) / log(kept)), longest) if kept else 0
    features = FeatureMap(nodes, delays.input_lags, delays.output_lags)
    memory = readouts.memory_of(task, features, settling)
    return readouts.fitted_anew(task, family, point, features, memory, rates)


def _drawn(found: Candidate, task: Task, rivals: Mapping[str, Candidate]) -> Candidate:
    """Fit several random draws, whose average has far less scatter than any one.

    Those of a hopeless candidate serve only to learn a later change, so a few rows will do.
    """
    if task.closed_loop:
        return found
    count = (task.members + 1) // 2 if found.settings["delays"] else task.members
    rows = task if HOPELESS * lead(found, rivals) > 1 else found.task
    own = partial(fit, found.family)
    jobs = [partial(refitted, found, rows, own, draw=draw) for draw in range(count)]
    return replace(Candidate.of_draws(in_parallel(jobs)), task=task)


def _echo_state(task: FreeRuns) -> Candidate:
    """Search reservoirs that read only the present inputs, as in Inubushi & Goto."""
    leaks = tuple(np.geomspace(1, min(0.3, 1 / task.timescale), 4).round(5).tolist())
    axes = [
        Axis("leak", leaks, step=1.5, logarithmic=True, highest=1),
        Axis("spectral_radius", (0.3, 0.6, 0.9), step=0.1, lowest=0.05, highest=1),
        Axis("input_scale", (0.03, 0.1, 0.3, 1.0), step=1.7, logarithmic=True),
        Axis("bias_scale", (0.2, 0.5, 1.0)),
        Axis("inputs_per_node", (1, task.inputs.shape[1])),
    ]
    start: Point = {"size": task.size, "delays": 0, "leak": 1, "spectral_radius": 0.6}
    start |= {"input_scale": 0.3, "bias_scale": 0.5, "inputs_per_node": 1}
    quick = partial(fit, "reservoir", task.quick(), rates=FREE_RUN_RIDGES)
    return tuned(quick, start, axes, sweeps=2)


def _delay_network(task: Task, earlier: Mapping[str, Candidate]) -> Candidate | None:
    """Search NARX models, whose nodes have no memory but the delayed inputs and outputs."""
    if not isinstance(task, FreeRuns):
        return None
    inputs, outputs = task.inputs.shape[1], task.outputs.shape[1]
    orders = [0, *filter(task.can_feed_back, readouts.lags(task, inputs + outputs, 16))]
    histories = [1, *readouts.lags(task, inputs, 64)]
    axes = [
        Axis("delays", tuple(orders)),
        Axis("history", (1, *histories[3::2], histories[-1])),
        Axis("input_scale", (0.1, 0.3, 1.0)),
        Axis("inputs_per_node", (1, 3)),
    ]
    start: Point = {"size": task.size, "leak": 1, "spectral_radius": 0, "delays": orders[:3][-1]}
    start |= {"history": 1, "input_scale": 0.3, "inputs_per_node": 3}
    quick = partial(fit, "delay network", task.quick(), rates=FREE_RUN_RIDGES)
    return tuned(quick, start, axes, sweeps=2)


def _grown(found: Candidate, task: Task) -> Candidate:
    """Add nodes for as long as they gain."""
    size, own = found.settings["size"], partial(fit, "reservoir")
    most = max(min(MOST_NODES, (len(task.outputs) - task.washout) // ROWS_PER_WEIGHT), size)
    for nodes in np.geomspace(size, most, 1 + ceil(log(most / size, GROWTH)))[1:]:
        if found.error < task.solved:
            break
        smaller, found = found, refitted(found, task, own, size=round(nodes))
        if noise := found.settings["noise"]:  # A better model stays stable with less.
            found = least_error([found, refitted(found, task, own, noise=noise / 30)])
        if WORTH_GROWING * found.error > smaller.error:
            return least_error([smaller, found])
    return found


def _closed_loop(task: Forecasts) -> Candidate:
    """Search small reservoirs that read the outputs too, and grow the best."""
    outputs, columns = task.outputs.shape[1], task.inputs.shape[1] + task.outputs.shape[1]
    wide = outputs > NEIGHBOURS  # A field, whose weakest modes are unstable without noise.
    start = {"size": min(max(SEARCH_NODES, 8 * outputs), MOST_NODES // 2), "delays": 1}
    start |= {"spectral_radius": 0, "leak": 1, "input_scale": 0.3, "local": 0, "noise": 1e-3 * wide}
    axes = [
        Axis("local", (1,) * wide),
        Axis("spectral_radius", (0.3, 0.8)),
        Axis("leak", (0.5, 0.2)),
        Axis("input_scale", (0.1, 1)),
        Axis("delays", tuple(readouts.lags(task, columns, 4, most_values=32))),
        Axis("noise", (0, 1e-5, 1e-4, 1e-3, 1e-2) if wide else (1e-3,)),
    ]
    found = tuned(partial(fit, "reservoir", task.quick(), rates=FORECAST_RIDGES), start, axes)
    if len(found.task.outputs) != len(task.outputs):
        found = refitted(found, task.with_few_starts, partial(fit, "reservoir"))
    return rescored(_grown(found, task.with_few_starts), task)


def _search(task: Task, earlier: Mapping[str, Candidate]) -> Candidate:
    if isinstance(task, FreeRuns):
        return _echo_state(task)
    assert isinstance(task, Forecasts)
    return _closed_loop(task)


RESERVOIR = Family("reservoir", 1, _search, partial(readouts.corrected, "reservoir"), _drawn)
DELAY_NETWORK = Family(
    "delay network", 1, _delay_network, partial(readouts.corrected, "delay network"), _drawn
)
