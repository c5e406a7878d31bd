"""State-space models, linear and nonlinear, trained on the free run's error.

A long linear filter is reduced to a few states, trained, given nodes, and trained again. The effort
is bounded by a count of arithmetic and never by a clock, so that a fit is repeatable.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product
from math import ceil

import numpy as np

from echoshift.esn.features import FeatureMap
from echoshift.esn.readout import Regression
from echoshift.esn.segments import Segment
from echoshift.esn.tuning import Point
from echoshift.families import readouts
from echoshift.learning.family import BROKEN, Candidate, Family, Pull
from echoshift.learning.search import HOPELESS, NOTABLE_GAIN, gain, lead, only_noise_is_left
from echoshift.machine import in_parallel
from echoshift.models.balancing import truncated
from echoshift.models.committee import Model
from echoshift.models.state_space import SETTLING, StateSpace
from echoshift.models.training import Prior, Run
from echoshift.tasks.forecasts import Forecasts
from echoshift.tasks.free_runs import FreeRuns
from echoshift.tasks.task import ROWS_PER_WEIGHT, Task

ORDERS = 1, 2, 3, 4, 6, 8, 12, 16, 24
NODES = 8  # To begin with. Validation may double them.
PIECE_ROWS = 2000  # Longer runs have more local minima, and shorter ones hide a slow drift.
MOST_SEARCH_ROWS, LONGEST_RUN = 20_000, 50_000
STEP_WORK = 1e9  # Operations in one step of a search, which take about 30 ms.
LINEAR_STEPS, SEARCH_STEPS, FINAL_STEPS = 10, 40, 120
PENALTY = 1.0  # On the nodes' weights. It is a normal prior, whose deviation is their natural size.
WORTH_GROWING = 1.3  # The gain that a larger model must show, since each try is a noisy one.
TRANSFER_RATES = np.logspace(-7, -1, 4)


def _name(model: StateSpace) -> str:
    return "cubic " * model.cubic + "linear " * (not model.nodes) + "state space"


def _work(task: Task, order: int, nodes: int) -> tuple[int, float]:
    """Return a model's number of parameters, and the operations in one row of one step."""
    outputs, width = task.outputs.shape[1], task.inputs.shape[1] + order + 1
    count = (order + outputs) * (nodes + width) + nodes * width
    return count, outputs * count**2 + 6 * (order + outputs) * order * count + 1e4


def _pieces(task: Task, without: Sequence[int], rows: float) -> list[Segment]:
    length = task.steps + SETTLING if isinstance(task, Forecasts) else PIECE_ROWS
    return task.pieces(without, length, int(rows))


def _prior(model: StateSpace) -> Prior:
    """Draw the nodes' weights toward zero, and so the model toward a linear one."""
    weights = np.zeros(model.weights.shape)
    weights[:, : model.nodes] = 1
    penalised = np.concatenate([weights.ravel(), np.ones(model.node_weights.size)])
    return Prior(np.zeros(len(penalised)), np.diag(PENALTY * penalised * model.precisions()))


class _Fits:
    """Trains models of any setting on one task, from one linear filter for each fold."""

    def __init__(self, task: Task) -> None:
        self.task, inputs, outputs = task, task.inputs.shape[1], task.outputs.shape[1]
        quick = task.quick()
        most = len(quick.scored) / ROWS_PER_WEIGHT**2 + inputs + outputs
        lags = max([1, *readouts.lags(task, inputs + outputs, 32, min(most, 200))])
        self._features = FeatureMap.linear(inputs, lags + 1, outputs, lags)
        if not task.can_feed_back(lags):
            self._features = FeatureMap.linear(inputs, max([2, *readouts.lags(task, inputs, 64)]))
        self._filters = quick.regressions(self._features, self._features.input_lags)
        self._start = cache(self._truncated)

    def _truncated(self, without: tuple[int, ...], order: int) -> StateSpace:
        features = self._features
        readout = np.zeros((features.width, self.task.outputs.shape[1]))
        moments = np.zeros((features.width, features.width))
        for outputs, folds in self._filters.items():
            own = Regression.pooled([p for k, p in enumerate(folds.parts) if k not in without])
            if own.count:
                ridge = np.array([1e-10 if features.output_lags else 1e-4])
                readout[:, outputs] = own.few_readouts(ridge, readout[:, outputs])[0]
                moments += own.triangles[0].T @ own.triangles[0]
        return truncated(features, readout, moments / max(moments[-1, -1], 1), order)

    def _trained(
        self, point: Point, steps: int, rows: float, without: tuple[int, ...], draw: int
    ) -> StateSpace:
        start = self._start(without, int(point["states"]))
        if not (pieces := _pieces(self.task, without, rows)):
            return start
        run = Run.settled(start, pieces).trained(min(steps, LINEAR_STEPS), _prior(start))
        if not np.isfinite(run.mean_squares).all():
            return run.model
        run = run.standardised()
        if nodes := int(point["nodes"]):
            random = np.random.default_rng([self.task.seed, *without, draw])
            model = run.model.with_nodes(nodes, bool(point["cubic"]), random)
            run = Run(model, pieces, run.first_states).trained(steps, _prior(model))
        return run.finished()

    def _on_all_rows(self, models: Sequence[StateSpace], work: float) -> list[StateSpace]:
        """Train further, on all rows, as many of the folds' models as can be afforded."""
        budget = (FINAL_STEPS if models[0].nodes else LINEAR_STEPS) * 8 * STEP_WORK
        pieces = _pieces(self.task, (), budget / LINEAR_STEPS / work)
        work *= sum(len(each.inputs) for each in pieces)
        count = int(np.clip(budget / SEARCH_STEPS / work, 1, self.task.members))
        runs = in_parallel([partial(Run.settled, model, pieces) for model in models])
        runs.sort(key=lambda run: np.log(run.mean_squares).sum())
        runs, steps = (
            runs[: count if models[0].nodes else 1],
            int(min(budget / work, 2 * FINAL_STEPS) / count) + 1,
        )
        jobs = [partial(run.trained, steps, _prior(run.model)) for run in runs]
        return [run.finished() for run in in_parallel(jobs)]

    def _lasting(self, models: Sequence[StateSpace]) -> list[Model]:
        """Drop any model that fits the pieces, but drifts away when they are run as one."""
        if self.task.closed_loop:
            return list(models)
        whole = self.task.pieces((), LONGEST_RUN, LONGEST_RUN)
        errors = np.array([np.log(Run.settled(each, whole).mean_squares).mean() for each in models])
        limit = errors.min() + np.log(BROKEN)
        return [each for each, error in zip(models, errors, strict=True) if error <= limit]

    def candidate(self, point: Point, steps: int, most_draws: int = 1) -> Candidate | None:
        """Fit a setting. None means that the rows or the effort do not suffice for it."""
        task, nodes = self.task, int(point["nodes"])
        count, work = _work(task, int(point["states"]), nodes)
        labels = np.isfinite(task.outputs).sum()
        step_work = STEP_WORK if nodes else STEP_WORK / 4
        rows = max(
            min(step_work / work, MOST_SEARCH_ROWS),
            2 * ROWS_PER_WEIGHT * count * len(task.outputs) / labels,
        )
        share = step_work / work / min(rows, len(task.outputs))
        if labels < 2 * count or share * steps < (LINEAR_STEPS if nodes else 0.1):
            return None
        # With rows to spare, a model can do without two folds and be scored on both.
        period = 2 if 2 * rows < len(task.outputs) else task.fold_count
        groups = [tuple(range(first, task.fold_count, period)) for first in range(period)]
        draws, short = int(np.clip(share, 1, most_draws)), rows >= len(task.outputs) and share >= 2
        steps = min(steps, SEARCH_STEPS) if short else steps
        fit = partial(self._trained, point, ceil(steps * min(share, 1)), rows)
        models = in_parallel([partial(fit, *job) for job in product(groups, range(draws))])
        held_out = [models[k % period * draws :][:draws] for k in range(task.fold_count)]
        name = _name(models[0])

        def refit() -> Sequence[Model]:
            if not short or not nodes:
                return self._lasting(self._on_all_rows(models, work))
            # On short data, a fold's model may be stuck where it cannot learn its missing rows.
            return self._lasting(in_parallel([partial(fit, (), d) for d in range(task.members)]))

        return Candidate.of(name, point, task, held_out, refit)


def _suits(task: Task) -> bool:
    """Without inputs, a free run has nothing to follow. A hybrid's guesses are no inputs."""
    wide = isinstance(task, FreeRuns) and task.wide
    return bool(task.inputs.shape[1]) and not task.guesses and not wide


def _linear(task: Task, earlier: Mapping[str, Candidate]) -> Candidate | None:
    """Take the lowest order that the next two do not clearly beat."""
    if not _suits(task):
        return None
    fits, best, idle = _Fits(task), None, 0
    for order in ORDERS:
        found = fits.candidate({"states": order, "nodes": 0}, LINEAR_STEPS)
        if found and (best is None or NOTABLE_GAIN * found.error < best.error):
            best, idle = found, 0
        elif (idle := idle + 1) > 1 and order >= 4:
            break
    return best


def _nonlinear(cubic: bool, task: Task, earlier: Mapping[str, Candidate]) -> Candidate | None:
    """Begin near the linear model's order, and keep each change that gains.

    Tanh nodes get one state more, for what no linear model can see, such as hysteresis. Cubic ones
    do not, since a needless state of theirs may be unstable beyond the data.
    """
    if "linear state space" not in earlier:
        return None
    fits, linear = _Fits(task), earlier["linear state space"]
    orders = [order for order in ORDERS if order >= max(linear.settings["states"], 2)]
    lower, (first, *higher) = ([], orders) if cubic or len(orders) < 2 else (orders[:1], orders[1:])
    nodes = NODES // 2 if cubic else NODES
    start: Point = {"states": first, "nodes": nodes, "cubic": int(cubic)}
    best = fits.candidate(start, SEARCH_STEPS)
    if not best or HOPELESS * lead(best, earlier) < 1 or gain(best, linear) < NOTABLE_GAIN:
        return best
    if only_noise_is_left(best, earlier):
        return best
    changes = ("states", higher), ("states", lower), ("nodes", [2 * nodes, 4 * nodes])
    for name, values in changes * (
        NOTABLE_GAIN * lead(best, earlier) > 1 or len(task.scored) > PIECE_ROWS
    ):
        for value in values * (name == "nodes" or best.settings[name] == first):
            found = fits.candidate(best.settings | {name: value}, SEARCH_STEPS)
            if not found or gain(found, best) < (
                1 if value < best.settings[name] else WORTH_GROWING
            ):
                break
            best = found
    return fits.candidate(best.settings, FINAL_STEPS, most_draws=min(task.members, 3))


def _corrected(model: Model, task: Task, pull: Pull) -> list[Candidate]:
    """Train every weight on the target, at falling rates, each from the fit at the one before."""
    assert isinstance(model, StateSpace)
    rates = TRANSFER_RATES[:: 2 if pull.pooling else 1] if pull.rates is None else pull.rates
    rows = STEP_WORK / _work(task, model.order, model.nodes)[1]
    unchanged = np.zeros((len(model.parameters),) * 2)
    if pull.pooling and pull.source:
        source = Run.settled(model, _pieces(pull.source, (), rows))
        unchanged = pull.pooling * np.nan_to_num(source.curvature())

    @cache
    def path(without: tuple[int, ...]) -> list[StateSpace]:
        if not (pieces := _pieces(task, without, max(rows, len(unchanged) * ROWS_PER_WEIGHT))):
            return [model] * len(rates)
        share = min(rows / sum(len(each.inputs) for each in pieces), 1)
        steps = ceil(share * (SEARCH_STEPS if model.nodes else LINEAR_STEPS) / len(rates))
        run, found = Run.settled(model, pieces), []
        for rate in rates[::-1]:
            precision = unchanged + np.diag(rate * model.precisions())
            run = run.trained(steps, Prior(model.parameters, precision, fixed_noise=True))
            # A short target has not shown all the states that a later recording may start from.
            own = run.finished()
            found.append(replace(own, starts=np.vstack([own.starts[::2], model.starts[::2]])))
        return found[::-1]

    def refit(index: int) -> list[Model]:
        return [path(())[index]]

    paths = in_parallel([partial(path, (fold,)) for fold in range(task.fold_count)])
    name = _name(model)
    return [
        Candidate.of(name, {"ridge": rate}, task, [[p[i]] for p in paths], partial(refit, i))
        for i, rate in enumerate(rates.tolist())
    ]


LINEAR_STATE_SPACE = Family("linear state space", 2, _linear, _corrected, costly=True)
STATE_SPACE = Family("state space", 3, partial(_nonlinear, False), _corrected, costly=True)
CUBIC_STATE_SPACE = Family(
    "cubic state space", 4, partial(_nonlinear, True), _corrected, costly=True
)
