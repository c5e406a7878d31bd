"""A fitted model of some outputs: networks, their weights, and the band."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling
from echoshift.filtering.residuals import Gains
from echoshift.models.network import Network, View
from echoshift.sensor.band import Band


class Fallback(NamedTuple):
    """The linear model toward which the answer is drawn where the members disagree."""

    gains: Array  # (network, output)
    variance: Array  # (output,): its mean square error on held-out rows.
    labelled: Array  # (2, output): the least and the greatest label.


class Blend(NamedTuple):
    """One way to weigh the networks. A member is `Ensemble.offset` plus its weighted sum."""

    gains: Array  # (member, network, output)
    band: Band
    fallback: Fallback | None = None


class Ensemble(NamedTuple):
    """The answer is the mean of the members, without the `trimmed` lowest and highest.

    A model that is exact from a known state, such as an integrator, may be of no use without one.
    So there may be a second blend, which serves from the first measured output on.
    """

    outputs: NDArray[np.int64]  # Their places among the sensor's outputs.
    networks: list[Network]
    views: list[View]
    blends: list[Blend]
    offset: Array
    trimmed: int
    corrections: Gains
    scaling: Scaling  # Of the outputs in the source.
    washout: int
    novelty_power: int = 2  # A smooth model's error grows as the distance from its data, squared.
