"""A differential equation for a noisy series, fitted through its Kalman filter.

Levenberg-Marquardt lowers the filter's innovations (the prediction-error method). In turn, the
variances of the noises and of the weights' prior each move toward their greatest evidence, by
MacKay's fixed point. The process noise starts large, where the fit is a plain regression, and falls
as the equation improves. So each innovation comes to judge an ever longer forecast.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement
from math import comb
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import LinAlgError, block_diag, cho_solve, cholesky, solve_triangular

from echoshift.esn.radial import similarities
from echoshift.esn.readout import Array
from echoshift.esn.segments import Segment
from echoshift.esn.tuning import Point
from echoshift.families.noise import noise_floor
from echoshift.filtering.extended import TAILS, Features, Passage, smoothed
from echoshift.learning.family import Candidate, Family, least_error
from echoshift.learning.search import NOTABLE_GAIN, gain, lead, rescored
from echoshift.models.flow import Flow, with_delays
from echoshift.tasks.forecasts import NONLINEAR_HANDICAP, Forecasts
from echoshift.tasks.task import SEARCH_ROWS, Task

MOST_STATES, MOST_WEIGHTS, MOST_CUBICS = 10, 480, 35  # A step's cost grows as the weights squared.
FEWEST_ROWS = 300
NODES, WIDTH = 100, 1.0
STEPS, FIRST_STEPS = 24, 4  # The first take delayed outputs as measurements of the hidden states.
CHANGES = 0.1, 3  # The factors by which one step may change a variance.
LEAST_PROCESS = 1e-6  # Of the measurements' noise.
SETTLED = 0.02  # The fall of the cost of a row, over the last few steps, at which a fit ends.
LEAST_DAMPING, DAMPING = 1e-11, 1e-7
MEMORY, DRAWS = 256, 32
MOST_NOISE = 0.3  # Of the variance. More hides any equation.


def _features(points: Array, states: int) -> Features:
    """Place each centre at the row that lies farthest from all earlier ones."""
    entries = range(points.shape[1] + 1)
    products = np.array(list(combinations_with_replacement(entries, 3)))
    if comb(len(entries) + 2, 3) > MOST_CUBICS:
        products = products[products[:, 0] == 0]
    count = np.clip(MOST_WEIGHTS // states - len(products), 1, min(NODES, len(points) // 10))
    chosen, distances = [0], np.full(len(points), np.inf)
    while len(chosen) < count:
        distances = np.minimum(distances, np.square(points - points[chosen[-1]]).sum(axis=1))
        chosen.append(int(distances.argmax()))
    return Features(products, points[chosen].T.copy(), WIDTH * np.sqrt(points.shape[1]))


@dataclass(frozen=True, eq=False)
class Prior:
    """Each product has its own precision, so needless ones vanish. The nodes share one."""

    precisions: Array  # (state, product + 1)
    alike: Array  # (node, node): with this, the nodes' sum is a Gaussian process.

    @cached_property
    def matrix(self) -> Array:
        blocks = ((np.diag(own[:-1]), own[-1] * self.alike) for own in self.precisions)
        return block_diag(*(block for pair in blocks for block in pair))

    def learnt(self, weights: Array, covariance: Array) -> Prior:
        """Apply MacKay's update: the effective number of weights over their sum of squares."""
        matrix, count = self.matrix, self.precisions.shape[1] - 1
        determined = 1 - (matrix * covariance).sum(axis=1).reshape(weights.shape)
        squares = weights * (matrix @ weights.ravel()).reshape(weights.shape)
        determined, squares = (
            np.add.reduceat(each, np.arange(count + 1), axis=1) for each in (determined, squares)
        )
        factors = np.clip(determined / (squares + 1e-300), *CHANGES)
        return replace(self, precisions=np.clip(self.precisions * factors, 1e-2, 1e12))


def _cost(passages: Sequence[Passage]) -> float:
    """Return twice the negative logarithm of the likelihood."""
    total = 0.0
    for each in passages:
        known = np.isfinite(each.variances)
        squares = each.innovations[known] ** 2 / each.variances[known]
        total += np.sum(np.log(each.variances[known]) + (TAILS + 1) * np.log1p(squares / TAILS))
    return total


def _with_likelier_noises(flow: Flow, passages: Sequence[Passage]) -> Flow:
    """Scale each variance by the ratio of its observed sum of squares to the expected one."""
    sums = [np.sum(each, axis=0) for each in zip(*(smoothed(p)[1:] for p in passages), strict=True)]
    process, noise = (np.nan_to_num(seen / expected, nan=1) for seen, expected in sums)
    process = flow.process * np.clip(process**2, *CHANGES)
    process = np.maximum(process, LEAST_PROCESS * flow.noise.min())
    # While the equation is poor, its errors and the measurements' cannot be told apart.
    apart = process[: len(noise)] < flow.noise / 10
    noise = flow.noise * np.where(apart, np.clip(noise, *CHANGES), 1)
    return replace(flow, process=process, noise=noise)


class Fit(NamedTuple):
    """A flow, with the curvature and the gradient of each fold's likelihood at its weights."""

    flow: Flow
    prior: Prior
    curvatures: Array
    gradients: Array
    passages: list[Passage]

    @classmethod
    def at(cls, flow: Flow, prior: Prior, task: Task, data: Sequence[Segment]) -> Fit:
        size, passages = flow.weights.size, []
        curvatures = np.zeros((task.fold_count, size, size))
        gradients = np.zeros((task.fold_count, size))
        for first, (inputs, outputs, _) in zip(task.firsts, data, strict=True):
            slopes = np.zeros((*outputs[flow.lead :].shape, size))
            passages.append(found := flow.passage(inputs, outputs, slopes, watchful=False))
            scales = np.sqrt((TAILS + 1) / (TAILS * found.variances + found.innovations**2))
            slopes *= scales[..., None]
            edges = np.maximum(task.edges - first - flow.lead, 0)
            for fold, rows in enumerate(map(slice, edges, edges[1:])):
                own = slopes[rows].reshape(-1, size)
                curvatures[fold] += own.T @ own
                gradients[fold] += (scales * found.innovations)[rows].ravel() @ own
        return cls(flow, prior, curvatures, gradients, passages)

    def newton(self, without: int | None = None, damping: float = 0) -> tuple[Array, Array]:
        """Return the step to the best weights without one fold, and its curvature's factor."""
        kept, matrix = np.arange(len(self.gradients)) != without, self.prior.matrix
        curvature = self.curvatures[kept].sum(axis=0)
        curvature.flat[:: len(matrix) + 1] *= 1 + LEAST_DAMPING + damping
        factor = cholesky(curvature + matrix, lower=True, check_finite=False)
        if not np.isfinite(factor).all():
            raise LinAlgError("the filter has diverged")
        gradient = self.gradients[kept].sum(axis=0) - matrix @ self.flow.weights.ravel()
        return cho_solve((factor, True), gradient).reshape(self.flow.weights.shape), factor

    def improved(self, data: Sequence[Segment], damping: float) -> tuple[Flow, float]:
        """Take a Levenberg-Marquardt step and one for the noises. Also give the next damping."""

        def cost(flow: Flow, passages: Sequence[Passage]) -> float:
            weights = flow.weights.ravel()
            return _cost(passages) + float(weights @ self.prior.matrix @ weights)

        least = cost(self.flow, self.passages)
        for length in (1, 0.4, 0.1):
            step = self.newton(None, tried := damping / length**2)[0]
            flow = replace(self.flow, weights=self.flow.weights + length * step)
            passages = [flow.passage(each.inputs, each.outputs, watchful=False) for each in data]
            if cost(flow, passages) < least:
                return _with_likelier_noises(flow, passages), tried / 10
        return _with_likelier_noises(self.flow, self.passages), min(tried, 1)

    def likelier_prior(self) -> Prior:
        step, factor = self.newton()
        covariance = cho_solve((factor, True), np.eye(step.size))
        return self.prior.learnt(self.flow.weights + step, covariance)

    def finished(self, seed: int) -> list[Flow]:
        """Return the flow without each fold in turn, by one Newton step, and then with all."""
        steps = [self.newton(fold) for fold in (*range(len(self.gradients)), None)]
        weights, found = self.flow.weights - steps[-1][0], []
        normal = np.random.default_rng([seed, 3]).standard_normal((weights.size, DRAWS))
        for step, factor in steps:
            draws = solve_triangular(factor, normal, trans="T", lower=True).T
            found.append(
                replace(self.flow, weights=weights + step, draws=draws.reshape(-1, *step.shape))
            )
        return found


def _is_exact(flow: Flow) -> bool:
    """Whether the equation's errors take thousands of rows to grow as large as the noise."""
    return bool(flow.process.max() < 100 * LEAST_PROCESS * flow.noise.max())


def _fit(task: Forecasts, hidden: NDArray[np.int64], floor: Array) -> Fit:
    """Fit a flow with these hidden states. `floor` is the first guess of the noise."""
    outputs = task.outputs.shape[1]
    data = [each._replace(outputs=with_delays(each.outputs, hidden)) for each in task.segments]
    points = np.vstack([np.hstack([each.outputs, each.inputs]) for each in data])
    points = points[~np.isnan(points).any(axis=1)]
    features = _features(points, states := outputs + len(hidden))
    changes = np.diff(points[:, :states], axis=0).var(axis=0) + floor.min()
    centres = features.centres.T / features.width
    alike = similarities(centres, centres) + 1e-8 * np.eye(len(centres))
    prior = Prior(np.ones((states, len(features.products) + 1)) / changes[:, None], alike)
    weights = np.zeros((states, len(features.products) + len(centres)))
    noise, memory = floor[np.r_[:outputs, hidden[:, 0]]], min(MEMORY, task.washout)
    flow = Flow(features, weights, hidden, changes, noise, memory, weights[None])
    damping, costs = DAMPING, []
    for step in range(FIRST_STEPS + STEPS):
        if step == FIRST_STEPS:
            flow, data = replace(flow, noise=flow.noise[:outputs]), list(task.segments)
        found = Fit.at(flow, prior, task, data)
        flow, damping = found.improved(data, max(damping, DAMPING))
        prior = found.likelier_prior() if step >= FIRST_STEPS else prior
        costs.append(_cost(found.passages) / len(points))
        stalled = min(costs[:-FIRST_STEPS], default=np.inf) - min(costs) < SETTLED
        if step >= FIRST_STEPS + STEPS // 2 and stalled:
            break
    return Fit.at(flow, prior, task, data)


def _candidate(task: Forecasts, hidden: Sequence[int], floor: Array) -> Candidate | None:
    """`hidden` names the output behind each hidden state. One that recurs is delayed further."""
    step = max(min(task.timescale // 2, task.washout // (2 * MOST_STATES)), 1)
    delays = [(each, step * hidden[: k + 1].count(each)) for k, each in enumerate(hidden)]
    try:
        with np.errstate(all="ignore"):
            found = _fit(task, np.array(delays, np.int64).reshape(-1, 2), floor)
            flows = found.finished(task.seed)
    except LinAlgError:  # The filter could not follow the series, so no flow is offered.
        return None
    *held_out, whole = ([each] for each in flows)
    settings: Point = {"states": len(found.flow.weights), "nodes": found.flow.nodes}
    candidate = Candidate.of("flow", settings, task, held_out, lambda: whole)
    return replace(candidate, handicap=NONLINEAR_HANDICAP)


def _search(task: Task, earlier: Mapping[str, Candidate]) -> Candidate | None:
    """Add hidden states for as long as the equation is inexact and they gain.

    No flow is tried unless the series has noise, and another nonlinear family suits it.
    """
    outputs, columns = task.outputs.shape[1], task.inputs.shape[1] + task.outputs.shape[1]
    if not isinstance(task, Forecasts) or task.guesses or columns > MOST_STATES:
        return None
    if len(task.outputs) < FEWEST_ROWS or task.washout < 2 * MOST_STATES:
        return None
    floor = noise_floor(task, earlier)
    if floor is None or floor.mean() > MOST_NOISE:
        return None
    linear = least_error([each for each in earlier.values() if not each.nodes])
    if all(gain(each, linear) < NOTABLE_GAIN for each in earlier.values() if each.nodes):
        return None
    quick, hidden = task.excerpts(SEARCH_ROWS), [0, 0] * (outputs == 1)
    best = _candidate(quick, hidden, floor)
    while best and columns + len(hidden) < MOST_STATES:
        flow = cast(Flow, best.held_out[0].models[0])
        lacking = flow.process[:outputs] / flow.noise
        if _is_exact(flow) or (hidden and lead(best, earlier) < 1):
            break
        hidden = [*hidden, int(lacking.argmax())]
        smaller, best = best, _candidate(quick, hidden, floor)
        if not best or gain(best, smaller) < NOTABLE_GAIN:
            best = least_error([smaller, best or smaller])
            break
    return rescored(best, task) if best and quick is not task else best


FLOW = Family("flow", 6, _search)
