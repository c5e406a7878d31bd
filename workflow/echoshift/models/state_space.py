"""A state-space model, all of whose weights are trained.

    h = f(node_weights [u; x; 1]),    [next x; y] = weights [h; u; x; 1]

With no nodes h it is linear. f is tanh, which suits saturation and friction; or the cube, which
suits springs and products of states, and carries them on beyond the range of the data.
"""

from dataclasses import dataclass, replace

import numpy as np

from echoshift.esn.readout import Array
from echoshift.filtering.bank import Bank
from echoshift.models.coordinates import Coordinates
from echoshift.models.network import Entries, Network, View

SETTLING = 50  # The measured rows that set a state, as in the benchmarks' protocol.
CUBIC_REACH = 100.0  # With s this, 3 s³ (a/s - tanh(a/s)) is a³ to four digits while |a| < 1.5.


@dataclass(frozen=True, eq=False)
class StateSpace:
    """Inputs, outputs and states are standardised."""

    weights: Array  # (state + output, node + input + state + 1)
    node_weights: Array  # (node, input + state + 1)
    cubic: bool
    paces: Array  # (state,): the typical change in one row, which scales that state's weights.
    starts: Array  # (draw, state): states from the training data.
    noise: Array  # (output,): the variance of measured outputs about it, over a few rows.
    memory: int = SETTLING  # The rows of history that a forecast reads.

    @classmethod
    def linear(cls, weights: Array, order: int) -> StateSpace:
        """Build [next x; y] = weights [u; x; 1], for `order` states."""
        no_nodes, noise = np.zeros((0, weights.shape[1])), np.ones(len(weights) - order)
        return cls(weights, no_nodes, False, np.ones(order), np.zeros((1, order)), noise)

    @property
    def order(self) -> int:
        return len(self.paces)

    @property
    def nodes(self) -> int:
        return len(self.node_weights)

    @property
    def states(self) -> slice:
        """The columns of either matrix that multiply x."""
        return slice(-1 - self.order, -1)

    @property
    def parameters(self) -> Array:
        """All weights in one vector: `weights` by rows, and then `node_weights` by columns."""
        return np.concatenate([self.weights.ravel(), self.node_weights.T.ravel()])

    def with_parameters(self, parameters: Array) -> StateSpace:
        weights, node_weights = np.split(parameters, [self.weights.size])
        return replace(
            self,
            weights=weights.reshape(self.weights.shape),
            node_weights=node_weights.reshape(self.node_weights.T.shape).T.copy(),
        )

    def precisions(self) -> Array:
        """Return one over the square of each parameter's natural size.

        A slow state changes little in a row, so its weights are small. Steps and penalties that
        are measured in these sizes do not depend on the sampling rate.
        """
        weights = np.ones(self.weights.shape)
        weights[: self.order] /= self.paces[:, None] ** 2
        return np.concatenate([weights.ravel(), np.ones(self.node_weights.size)])

    def with_nodes(self, count: int, cubic: bool, random: np.random.Generator) -> StateSpace:
        """Add random nodes to a linear model. They have no effect until they are trained."""
        width = self.weights.shape[1]
        node_weights = random.normal(size=(count, width)) / np.sqrt(width - 1)
        node_weights[:, -1] = random.uniform(-1, 1, count)
        return replace(
            self,
            weights=np.hstack([np.zeros((len(self.weights), count)), self.weights]),
            node_weights=node_weights / (3 if cubic else 1),
            cubic=cubic,
        )

    def stabilised(self) -> StateSpace:
        """Draw any pole of the linear part that lies outside the unit circle back onto it."""
        matrix = self.weights[: self.order, self.states]
        poles, modes = np.linalg.eig(matrix)
        if abs(poles).max() <= 1:
            return self
        excess = poles - poles / np.maximum(abs(poles), 1)
        weights = self.weights.copy()
        weights[: self.order, self.states] -= (modes * excess @ np.linalg.pinv(modes)).real
        return replace(self, weights=weights)

    def network(self, bound: float) -> Network:
        """Return the same model in the equation that `filtering` runs."""
        weights, node_weights, nodes = self.weights.copy(), self.node_weights, self.nodes
        if self.cubic:
            node_weights = node_weights / CUBIC_REACH
            weights[:, :nodes] *= -3 * CUBIC_REACH**3
            weights[:, nodes:] -= weights[:, :nodes] @ node_weights
        starts = np.zeros((len(self.starts), weights.shape[1]))
        starts[:, self.states], starts[:, -1] = self.starts, 1
        return Network(
            nodes=nodes,
            leak=1.0,
            node_weights=Entries.of(np.hstack([np.zeros((nodes, nodes)), node_weights])),
            readout=weights[self.order :],
            transition=Entries.of(weights[: self.order]),
            starts=starts,
            noise=self.noise,
            bound=float(bound),
            restart_from=weights.shape[1] - 1 - self.order,
        )

    def forecast(
        self, coordinates: Coordinates, limits: Array, inputs: Array, outputs: Array
    ) -> Array:
        """Filter the known outputs, and return the rows after the first `memory`."""
        view = View.unscaled(inputs.shape[-1], outputs.shape[-1])
        bank, found = Bank([self.network(2 * abs(limits).max())], [view]), outputs.copy()
        for known, run in zip(inputs, found, strict=True):
            bank.restart()
            np.copyto(run, bank.advance(known, run)[0, 0].clip(*limits), where=np.isnan(run))
        return found[:, self.memory :]
