"""Closed-loop forecasts by a reservoir, alone or beside a one-step model K.

    data only   input u           next u = W f
    hybrid B    input [K(u); u]   next u = W [K(u); f]
    hybrid A    hybrid B on the coefficients a = Φᵀ u of a basis, with u = Φ a

f is the reservoir's state with every second entry squared. Inputs and targets are standardised.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.closed_loop import Runs
from echoshift.esn.features import FeatureMap
from echoshift.esn.random_reservoirs import ReservoirSettings, sparse_reservoir
from echoshift.esn.readout import Array, Block, fit_ridge
from echoshift.esn.reservoir import Reservoir
from echoshift.esn.scaling import Scaling
from echoshift.models.pod import OneStepModel, one_step

BLOWN_UP = 1e6  # Standard deviations.
STRETCH = 32  # Steps at a time, where the caller may stop at any.
DROPPED_TOGETHER = 4  # Runs. Fewer would not repay the copy of the others' states.

Wanted = NDArray[np.bool_] | None
"""For each run. Once the caller clears an entry, that run's forecasts need not be computed."""


@dataclass(frozen=True)
class ForecastSettings(ReservoirSettings):
    """The settings of Lesjak & Doan's fixed forecaster. All random weights are uniform.

    Parameters
    ----------
    size : int
        The nodes of the reservoir.
    degree : float
        The mean number of recurrent weights into a node.
    spectral_radius : float
        That of the recurrent weights.
    input_scale : float
        The input weights lie within plus and minus this.
    leak : float
        Above 0 and at most 1. A smaller leak gives a longer memory.
    bias_scale : float
        The nodes' biases lie within plus and minus this.
    inputs_per_node : int
        How many inputs each node reads.
    ridge : float
        The paper's γ. It is added to a sum over the samples, and not to their mean.
    noise : float
        What is added to the training inputs, in standard deviations of the data.
    direct : bool
        Whether the readout sees the input too, and so need only learn its change.

    Examples
    --------
    >>> from echoshift import Forecaster
    >>> tone = np.sin(np.arange(500) / 5)
    >>> Forecaster(ForecastSettings(size=50)).fit(tone).predict(tone, steps=20).shape
    (20, 1)
    """

    ridge: float = 1e-5
    noise: float = 0.0
    direct: bool = False


@dataclass(frozen=True, eq=False)
class Network:
    """A forecaster. Series are shaped (time, component), and histories (run, time, component)."""

    reservoir: Reservoir
    scaling: Scaling
    model: OneStepModel | None = None
    basis: Array | None = None
    direct: bool = False
    readout: Array | None = None

    def _reduced(self, values: Array) -> Array:
        return values if self.basis is None else values @ self.basis

    def _inputs(self, values: Array) -> Array:
        """The reservoir's input, for values shaped (run, component)."""
        if self.model is None:
            return self.scaling.apply(values)
        guess = one_step(self.model, values)
        return np.hstack([self.scaling.apply(guess), self.scaling.apply(values)])

    def _features(self, inputs: Array, states: Array) -> Array:
        """Here the first axis runs over the inputs, the nodes and the features."""
        passed = len(inputs) - (0 if self.direct else len(self.scaling.mean))
        features = np.concatenate([inputs[:passed], states])
        features[passed + 1 :: 2] **= 2
        return features

    def driven(
        self, series: Array, washout: int, noise: Array | float = 0.0
    ) -> Iterator[tuple[Array, Block]]:
        """For a segment of rows at a time: the states, and the features with the next values."""
        values, state = self._reduced(series), None
        seen = values + noise * self.scaling.scale
        for start in range(0, len(values) - 1, self.reservoir.block):
            stop = min(start + self.reservoir.block, len(values) - 1)
            inputs = self._inputs(seen[start:stop])
            if not np.isfinite(inputs).all():
                raise ValueError("the one-step model gives missing or infinite values on the data")
            states = self.reservoir.drive(inputs, state)
            state, kept = states[-1], slice(max(washout - start, 0), None)
            features = self._features(inputs[kept].T, states[kept].T).T
            yield states[kept], (features, self.scaling.apply(values[start + 1 : stop + 1][kept]))

    def _compiled(self, readout: Array, states: Array, values: Array) -> Runs:
        """For a network without a model. The engine has the nodes first, and then any inputs."""
        size, width = self.reservoir.size, len(self.scaling.mean)
        weights = np.zeros((1, size + width + 1, width))
        weights[0, : len(readout)] = np.roll(readout, size, axis=0)
        features = np.column_stack([states.T, self.scaling.apply(values), np.ones(len(values))])
        limits = np.repeat([[-BLOWN_UP], [BLOWN_UP]], width, axis=1)
        return Runs(FeatureMap(self.reservoir, 0, 1), weights, features, limits, squared=True)

    def _stepped(
        self, readout: Array, states: Array, values: Array, wanted: Wanted
    ) -> Iterator[Array]:
        """For a hybrid, whose model is called from Python. Standardised, (run, 1, component)."""
        shape, live = values.shape, np.arange(len(values))
        while True:
            if wanted is not None and (kept := wanted[live]).sum() <= len(live) - DROPPED_TOGETHER:
                live, states, values = live[kept], states.compress(kept, axis=1), values[kept]
            standard = np.zeros(shape)
            with np.errstate(all="ignore"):
                inputs = self._inputs(values).T
                states = self.reservoir.step(states, inputs)
                standard[live] = found = self._features(inputs, states).T @ readout
            yield standard[:, None]
            values = self.scaling.undo(np.where(abs(found) < BLOWN_UP, found, 0))

    def _stretches(
        self, states: Array, values: Array, steps: int, wanted: Wanted = None
    ) -> Iterator[Array]:
        """Forecasts for ever, (run, step, component), up to `steps` at a time."""
        if self.readout is None:
            raise ValueError("the network has not been trained")
        values, lost = self._reduced(values), np.zeros((len(values), 1), bool)
        if self.model is None:
            runs = self._compiled(self.readout, states, values)
            unknown = np.full((steps, values.shape[1]), np.nan)
            stretches: Iterator[Array] = (runs.advance(unknown[:, :0], unknown)[0] for _ in count())
        else:
            stretches = self._stepped(self.readout, states, values, wanted)
        for standard in stretches:
            with np.errstate(all="ignore"):
                forecast = self.scaling.undo(standard)
                forecast = forecast if self.basis is None else forecast @ self.basis.T
            if lost.any() or not abs(standard).max() < BLOWN_UP:
                blown = ~(abs(standard) < BLOWN_UP).all(axis=2)
                lost = lost[:, -1:] | np.logical_or.accumulate(blown, axis=1)
                forecast[lost] = np.nan
            yield forecast

    def run_from(self, states: Array, values: Array, wanted: Wanted = None) -> Iterator[Array]:
        """Forecasts for ever, from states (node, run) that have read all before `values`.

        A run that blows up gives NaN from then on, and leaves the others alone.
        """
        for stretch in self._stretches(states, values, STRETCH, wanted):
            yield from stretch.swapaxes(0, 1)

    def _warmed(self, histories: Array) -> tuple[Array, Array]:
        states = np.zeros((self.reservoir.size, len(histories)))
        for values in self._reduced(histories[:, :-1]).swapaxes(0, 1):
            states = self.reservoir.step(states, self._inputs(values).T)
        return states, histories[:, -1]

    def run(self, histories: Array, wanted: Wanted = None) -> Iterator[Array]:
        """The steps that follow each history, all runs as one batch: (run, component) each."""
        return self.run_from(*self._warmed(histories), wanted)

    def forecast(self, histories: Array, steps: int) -> Array:
        """`run`, as an array shaped (run, step, component)."""
        stretches = self._stretches(*self._warmed(histories), steps)
        return np.hstack(list(islice(stretches, 1 if self.model is None else steps)))


def train(
    sequences: Sequence[Array],
    settings: ForecastSettings,
    seed: tuple[int, ...],
    washout: int,
    model: OneStepModel | None = None,
    basis: Array | None = None,
) -> Network:
    """Each sequence starts from a zero state, and its first `washout` rows only drive."""
    sequences = [series for series in sequences if len(series) > washout + 1]
    if not sequences:
        raise ValueError(f"too few rows: a series must be longer than {washout + 1}, the washout")
    together = np.vstack(sequences)
    scaling = Scaling.of(together if basis is None else together @ basis)
    width = len(scaling.mean)
    reservoir = sparse_reservoir(settings, width * (1 if model is None else 2), seed)
    network = Network(reservoir, scaling, model, basis, settings.direct)
    random = np.random.default_rng([*seed, 2])

    def blocks() -> Iterator[Block]:
        for series in sequences:
            noise = settings.noise and settings.noise * random.standard_normal((len(series), width))
            yield from (block for _, block in network.driven(series, washout, noise))

    samples = sum(len(series) - 1 - washout for series in sequences)
    return replace(network, readout=fit_ridge(blocks(), settings.ridge / samples))
