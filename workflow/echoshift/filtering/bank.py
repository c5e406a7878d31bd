"""Networks at work on one recording.

Nobody knows a network's state at the first row. So it starts as a cloud of particles, from states
that it has passed through before, and their spread says how much the start still matters. A
measured output pulls them together by an ensemble Kalman filter. Once they agree, only one is run.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from echoshift.esn.readout import Array
from echoshift.filtering import kernels
from echoshift.filtering.kernels import PARTICLES
from echoshift.models.network import Network, View


class _Filter(NamedTuple):
    network: Network
    view: View
    particles: Array  # ([z; y], particle)
    single: Array  # [z; y], once the particles agree.
    spare: Array
    disagreement: Array  # One number: the particles' recent variance, over the noise's.

    @classmethod
    def of(cls, network: Network, view: View) -> _Filter:
        size = sum(network.readout.shape)
        lanes = PARTICLES if len(network.starts) > 1 else 1
        arrays = np.zeros((size, lanes)), np.zeros(size), np.empty(size * lanes), np.empty(1)
        return cls(network, view, *arrays)

    def restart(self) -> None:
        starts = self.network.starts
        drawn = np.arange(self.particles.shape[1]) % len(starts)
        self.particles[: starts.shape[1]] = starts[drawn].T
        self.single[: starts.shape[1]] = starts[0]
        self.disagreement[0] = len(starts) > 1


class Bank:
    """Holds the states of several networks, so that a row costs one compiled call for them all."""

    def __init__(self, networks: Sequence[Network], views: Sequence[View]) -> None:
        self._filters = [_Filter.of(*pair) for pair in zip(networks, views, strict=True)]
        self._compiled = kernels.listed(self._filters[0])
        for each in self._filters[1:]:
            kernels.append(self._compiled, each)
        self._outputs = len(networks[0].readout)
        longest = max(int(view.dead_times.max(initial=0)) for view in views)
        self._earlier = np.zeros((longest, len(views[0].inputs.mean)))
        self.restart()

    def restart(self) -> None:
        """Forget all rows so far."""
        self.age = 0
        for each in self._filters:
            each.restart()

    def advance(self, inputs: Array, measured: Array | None = None) -> Array:
        """Return the outputs, and their variance from the start, as (2, network, row, output).

        `inputs` and `measured` are shaped (row, column). `measured` is NaN where there is no value.
        """
        if measured is None:
            measured = np.full((len(inputs), self._outputs), np.nan)
        if len(self._earlier):
            inputs = np.vstack([self._earlier, inputs])
            self._earlier = inputs[len(measured) :]
        found = np.empty((2, len(self._filters), *measured.shape))
        inputs, measured = (np.require(each, np.float64, ["C", "W"]) for each in (inputs, measured))
        kernels.advance(self._compiled, self.age, inputs, measured, found)
        self.age += len(measured)
        return found

    def _changing(self) -> list[Array]:
        return [
            a for each in self._filters for a in (each.particles, each.single, each.disagreement)
        ]

    def state(self) -> list[Array]:
        """Return a copy of all that the rows so far have left behind."""
        return [np.array([self.age]), *map(np.array, [self._earlier, *self._changing()])]

    def restore(self, state: Sequence[Array]) -> None:
        self.age, self._earlier = int(state[0].item()), state[1].copy()
        for array, saved in zip(self._changing(), state[2:], strict=True):
            array[...] = saved

    def vectors(self) -> list[Array]:
        """Return a copy of each network's z. It is meant for networks with a single start."""
        return [each.single[: -self._outputs].copy() for each in self._filters]
