"""A fitted model of one output: a weighted sum of networks, and its band."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from echoshift.esn.features import FeatureMap
from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling
from echoshift.sensor.band import Band


class Network(NamedTuple):
    """One term. An ensemble has several members, whose disagreement widens the band."""

    features: FeatureMap
    scaling: Scaling  # Of the inputs.
    readout: Array
    bound: float
    gains: Array  # (member,): its weight in each.

    def run(self, inputs: Array) -> Array:
        return self.features.run(self.readout, self.scaling.apply(inputs), self.bound)

    def times(self, factor: Array | float) -> Network:
        return self._replace(gains=self.gains * factor)


def mean_output(networks: Iterable[Network], inputs: Array) -> Array:
    """The mean over the members of the networks' sum, from rest."""
    return sum(
        (each.run(inputs) * each.gains.mean() for each in networks), np.zeros((len(inputs), 1))
    )


@dataclass(frozen=True, eq=False)
class Ensemble:
    """A member is `offset` plus its networks' weighted outputs, which `scaling` puts into units."""

    networks: list[Network]
    offset: float
    scaling: Scaling
    band: Band
    washout: int
