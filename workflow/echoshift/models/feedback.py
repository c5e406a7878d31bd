"""A readout of fixed features, whose outputs may be fed back among those features."""

from dataclasses import dataclass

import numpy as np

from echoshift.esn.closed_loop import Runs
from echoshift.esn.features import FeatureMap
from echoshift.esn.radial import RadialMap
from echoshift.esn.readout import Array
from echoshift.models.coordinates import Coordinates


def closed_loop(
    features: FeatureMap,
    readouts: Array,
    coordinates: Coordinates,
    limits: Array,
    inputs: Array,
    outputs: Array,
) -> Array:
    """For each readout, the rows that follow the first few, which fill the delays."""
    if isinstance(features, RadialMap):
        features, readouts = features.without_idle_centres(readouts)
    filled = features.output_lags + bool(coordinates.model)
    past = coordinates.with_guesses(inputs[:, :filled], outputs[:, :filled]), outputs[:, :filled]
    delays = [each[:, ::-1][:, : features.output_lags].reshape(len(each), -1) for each in past]
    rest = np.zeros((len(outputs), features.nodes))
    runs = Runs(features, readouts, np.hstack([rest, *delays, np.ones((len(rest), 1))]), limits)
    if coordinates.model is None:
        return runs.advance(inputs[:, filled:], outputs[:, filled:])
    inputs, found = (np.array([each] * len(readouts)) for each in (inputs, outputs))
    for time in range(filled, outputs.shape[1]):
        guesses = np.fmin(np.fmax(coordinates.guess(found[:, :, time - 1]), limits[0]), limits[1])
        row = np.concatenate([inputs[:, :, time], guesses], axis=-1)[:, :, None]
        found[:, :, time] = runs.advance(row, found[:, :, time, None])[:, :, 0]
    return found[:, :, filled:]


@dataclass(frozen=True, eq=False)
class Feedback:
    """A linear filter, a reservoir, a delay network or a kernel, according to its features."""

    features: FeatureMap
    readout: Array  # (feature, output)
    memory: int  # The rows that it takes to forget its start.
    variance: Array  # (output,): of its residuals one step ahead, on the training rows.
    noise: float = 0.0  # On the outputs that were fed back in training.

    @property
    def nodes(self) -> int:
        return self.features.nodes

    def forecast(
        self, coordinates: Coordinates, limits: Array, inputs: Array, outputs: Array
    ) -> Array:
        """The rows after the first `memory`."""
        found = closed_loop(self.features, self.readout[None], coordinates, limits, inputs, outputs)
        return found[0, :, self.memory - outputs.shape[1] :]
