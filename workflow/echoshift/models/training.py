"""Training a state-space model on its free run's error, by Levenberg-Marquardt.

The data are pieces, each of which has a first state of its own. Those states are estimated along
with the weights, so no row is lost to a warm-up. Without a `Prior.fixed_noise`, the cost is

    Σ over the outputs of (labels × log mean square error) + (θ - centre)ᵀ precision (θ - centre),

which is the posterior when each output has a noise level of its own, and none is known.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from echoshift.esn.interpolation import interpolate
from echoshift.esn.readout import EXACT, Array
from echoshift.esn.segments import Segment
from echoshift.filtering.kernels import PARTICLES
from echoshift.models.sensitivities import differentiate, simulate
from echoshift.models.state_space import SETTLING, StateSpace

BLOCK_ROWS = 1024  # Of derivatives at a time, which then stay in the cache.
STALLED, STALLED_STEPS = 0.002, 5  # Training ends when so many steps gain less than this share.
_LINES = np.linalg.qr(np.vander(np.arange(SETTLING), 2))[0]  # A basis of straight lines.


class Prior(NamedTuple):
    centre: Array
    precision: Array  # (parameter, parameter)
    fixed_noise: bool = False  # If so, the cost has the mean square error itself.


class _Curvature(NamedTuple):
    """The Gauss-Newton equations, in blocks for the weights and for each piece's first state."""

    weights: Array
    gradient: Array
    states: Array  # (piece, state, state)
    mixed: Array  # (piece, state, parameter)
    state_gradients: Array

    @np.errstate(all="ignore")
    def eliminated(self, damping: float) -> tuple[Array, Array, Array, Array]:
        """Solve for the first states, and return the equations that remain for the weights.

        The last two arrays give the states' step, as the first less the second times the weights'.
        """
        order = self.states.shape[1]
        ridge = damping * np.trace(self.states, axis1=1, axis2=2) / order + EXACT
        inverses = np.linalg.inv(self.states + ridge[:, None, None] * np.eye(order))
        coupling = inverses @ self.mixed
        mixed, flat = (each.reshape(-1, len(self.weights)) for each in (self.mixed, coupling))
        gradient = self.gradient - self.state_gradients.ravel() @ flat
        own = np.einsum("kij,kj->ki", inverses, self.state_gradients)
        return self.weights - mixed.T @ flat, gradient, own, coupling


@dataclass(frozen=True, eq=False)
class Run:
    """A model's free runs over the pieces, from given first states."""

    model: StateSpace
    pieces: Sequence[Segment]
    first_states: Array  # (piece, state)

    @classmethod
    def settled(cls, model: StateSpace, pieces: Sequence[Segment]) -> Run:
        """Start each piece from the state that best explains its first few labels."""
        heads = [each.rows(slice(each.any_labelled()[:SETTLING][-1] + 1)) for each in pieces]
        run, damping = cls(model, heads, np.zeros((len(pieces), model.order))), 1e-3
        for _ in range(STALLED_STEPS if model.nodes else 1):
            step = run._curvature(np.ones(len(model.noise))).eliminated(damping)[2]
            moved = replace(run, first_states=run.first_states + step)
            better = moved.mean_squares.sum() < run.mean_squares.sum()
            run, damping = (moved, damping / 10) if better else (run, damping * 100)
        return cls(model, pieces, run.first_states)

    @cached_property
    def _runs(self) -> list[tuple[Array, Array, Array]]:
        """For each piece: z, the nodes' slopes, and the residuals, which are 0 without labels."""
        model, found = self.model, []
        for (inputs, labels, offsets), state in zip(self.pieces, self.first_states, strict=True):
            z, slopes, outputs = simulate(
                model.weights, model.node_weights, model.cubic, state, inputs
            )
            if offsets.any():
                rows = np.arange(len(z), dtype=float)
                for output, offset in zip(outputs.T, offsets.T, strict=True):
                    output[:] = interpolate(rows, output[:, None].copy(), rows + offset, 1.0)[:, 0]
            found.append((z, slopes, np.where(np.isnan(labels), 0, labels - outputs)))
        return found

    @cached_property
    def counts(self) -> Array:
        """The number of labels of each output."""
        return np.maximum(sum(np.isfinite(each.outputs).sum(axis=0) for each in self.pieces), 1)

    @cached_property
    def mean_squares(self) -> Array:
        squares = sum(np.einsum("ij,ij->j", each, each) for _, _, each in self._runs)
        return np.where(np.isnan(squares), np.inf, squares / self.counts + EXACT)

    def _cost(self, prior: Prior) -> float:
        misfit = self.mean_squares / self.counts.sum()
        misfit = misfit if prior.fixed_noise else np.log(self.mean_squares)
        change = self.model.parameters - prior.centre
        return float(self.counts @ misfit + change @ prior.precision @ change)

    @np.errstate(all="ignore")  # The derivatives of an unstable run overflow, and are not used.
    def _curvature(self, noise: Array) -> _Curvature:
        model, count = self.model, len(self.model.parameters)
        weights, gradient, blocks = np.zeros((count, count)), np.zeros(count), []
        for piece, (z, slopes, residuals) in zip(self.pieces, self._runs, strict=True):
            # Single precision halves the time, and only the direction of a step rests on it.
            carried = np.eye(model.order, count + model.order, count, np.float32)
            scales = np.isfinite(piece.outputs) * np.sqrt(noise.min() / noise)
            gram, moments = np.zeros((carried.shape[1],) * 2), np.zeros(carried.shape[1])
            for start in range(0, len(z), BLOCK_ROWS):
                rows = slice(start, start + BLOCK_ROWS)
                derivatives = differentiate(
                    model.weights, model.node_weights, z[rows], slopes[rows], scales[rows], carried
                )
                gram += derivatives.T @ derivatives
                scaled = (residuals[rows] * scales[rows])[scales[rows] > 0]
                moments += scaled.astype(np.float32) @ derivatives
                carried[abs(carried) < EXACT] = 0  # Denormal numbers are slow.
            weights += gram[:count, :count]
            gradient += moments[:count]
            blocks.append((gram[count:, count:], gram[count:, :count], moments[count:]))
        parts = weights, gradient, *map(np.array, zip(*blocks, strict=True))
        return _Curvature(*(part / noise.min() for part in parts))

    def curvature(self) -> Array:
        """Return R, for which a change δ of the weights adds δᵀ R δ to the mean square error."""
        noise = np.full(len(self.counts), float(self.counts.sum()))
        return self._curvature(noise).eliminated(1e-6)[0]

    def _step(self, equations: _Curvature, prior: Prior, damping: float, metric: Array) -> Run:
        matrix, gradient, own, coupling = equations.eliminated(damping)
        matrix += prior.precision
        matrix.flat[:: len(matrix) + 1] += damping * metric
        gradient -= prior.precision @ (self.model.parameters - prior.centre)
        step = cho_solve(cho_factor(matrix, overwrite_a=True), gradient)
        model = self.model.with_parameters(self.model.parameters + step)
        model = model if model.cubic else model.stabilised()
        return Run(model, self.pieces, self.first_states + own - coupling @ step)

    @np.errstate(all="ignore")  # An unstable step overflows, and fails the test of its cost.
    def trained(self, steps: int, prior: Prior) -> Run:
        """Return the run after at most `steps` steps, or sooner if they stop gaining."""
        run, damping, costs, dampings = self, 1e-2, [self._cost(prior)], [np.inf]
        for _ in range(steps if np.isfinite(costs[0]) else 0):
            noise = np.full(len(run.counts), float(run.counts.sum()))
            equations = run._curvature(noise if prior.fixed_noise else run.mean_squares)
            if not all(np.isfinite(part).all() for part in equations):
                break
            sizes = run.model.precisions()
            metric = sizes * np.median(np.diag(equations.weights) / sizes)
            while damping < 1e6:
                try:
                    moved = run._step(equations, prior, damping, metric)
                    if (cost := moved._cost(prior)) < costs[-1]:
                        break
                except LinAlgError, ValueError:  # Round-off has left the matrix indefinite.
                    pass
                damping *= 4
            else:
                break
            run, damping = moved, max(damping / 3, 1e-12)
            costs.append(cost)
            scale = cost if prior.fixed_noise else run.counts.sum()
            dampings.append(damping)
            # While the damping still falls, the steps have yet to reach the weak directions.
            earlier = max(len(costs) - 1 - STALLED_STEPS, 0)
            if costs[earlier] - cost < STALLED * scale and dampings[earlier] < 10 * damping:
                break
        return run

    def _labelled_states(self) -> list[Array]:
        return [
            z[piece.any_labelled()[0] :, self.model.states]
            for piece, (z, _, _) in zip(self.pieces, self._runs, strict=True)
        ]

    def standardised(self) -> Run:
        """Change the states' basis so that they, and also their changes, are uncorrelated."""
        model, states = self.model, self._labelled_states()
        together, changes = np.vstack(states), np.vstack([np.diff(x, axis=0) for x in states])
        mean = together.mean(axis=0)
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(together.T)))
        basis = axes * np.sqrt(np.maximum(variances, 1e-10 * variances.max() + EXACT))
        changes = np.linalg.solve(basis, changes.T)
        squares, axes = np.linalg.eigh(changes @ changes.T / max(changes.shape[1], 1))
        basis = basis @ axes
        weights, node_weights = model.weights.copy(), model.node_weights.copy()
        for matrix in (weights, node_weights):
            matrix[:, -1] += matrix[:, model.states] @ mean
            matrix[:, model.states] = matrix[:, model.states] @ basis
        weights[: model.order, -1] -= mean
        weights[: model.order] = np.linalg.solve(basis, weights[: model.order])
        paces = np.sqrt(squares.clip(1e-8, 1))
        model = replace(model, weights=weights, node_weights=node_weights, paces=paces)
        first_states = np.linalg.solve(basis, (self.first_states - mean).T).T.copy()
        return Run(model, self.pieces, first_states)

    def finished(self) -> StateSpace:
        """Return the model with what its filter needs: likely first states, and the noise."""
        if not np.isfinite(self.mean_squares).all():
            return self.model
        states, noise = np.vstack(self._labelled_states()), []
        drawn = np.linspace(0, len(states) - 1, PARTICLES).astype(int)
        labelled = np.isfinite(np.vstack([each.outputs for each in self.pieces]))
        residuals = np.vstack([each for _, _, each in self._runs])
        for column, known, mean_square in zip(
            residuals.T, labelled.T, self.mean_squares, strict=True
        ):
            # What a state can explain within the filter's few rows is no noise.
            windows = column[known][: known.sum() // SETTLING * SETTLING].reshape(-1, SETTLING)
            left = windows - windows @ _LINES @ _LINES.T
            noise.append(np.mean(left**2) if len(windows) else mean_square)
        return replace(self.model, starts=states[drawn], noise=np.array(noise) + EXACT)
