"""Radial basis features: how alike the recent past is to each of some remembered pasts.

    x_i(t) = 1 / (1 + |P z(t) - c_i|²)

A readout of them is a smooth form of the method of analogues (Casdagli, 1989). With a centre for
each training row it is kernel ridge regression.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from scipy import sparse

from echoshift.esn.features import FeatureMap
from echoshift.esn.readout import Array

FADING = 2.5  # The oldest delay counts exp(-FADING) times as much as the newest.
MOST_TAPS, MOST_VALUES = 32, 96  # That stand for a window: for each column, and for all together.


def fading_window(lags: int, columns: int, taps: int) -> sparse.csr_array:
    """P: a window's means over at most `taps` blocks, which lengthen with the delay.

    For standardised columns that vary slowly, |P z|² averages 1.
    """
    along = np.linspace(0, 1, min(taps, lags) + 1)
    edges = np.rint(along * min(taps, lags) + along**2 * max(lags - taps, 0)).astype(int)
    block = np.searchsorted(edges, np.arange(lags), side="right") - 1
    shares = np.bincount(block, np.exp(-2 * FADING * np.arange(lags) / lags))
    weights = np.sqrt(shares / shares.sum() / max(columns, 1)) / np.diff(edges)
    window = sparse.csr_array((weights[block], (block, np.arange(lags))))
    return sparse.kron(window, sparse.eye_array(columns), "csr")


def similarities(points: Array, centres: Array) -> Array:
    found = points @ (-2 * centres.T)
    found += 1 + np.square(points).sum(axis=1, keepdims=True)
    found += np.square(centres).sum(axis=1)
    return np.reciprocal(found, out=found)


@dataclass(frozen=True, eq=False)
class RadialMap(FeatureMap):
    """Its `reservoir` has no nodes: the radial ones take their place."""

    projection: sparse.csr_array = field(kw_only=True)
    centres: Array = field(kw_only=True)

    @property
    def nodes(self) -> int:
        return len(self.centres)

    def without_idle_centres(self, readouts: Array) -> tuple[RadialMap, Array]:
        """Drop the centres that no readout uses, such as those of a held-out fold.

        `readouts` are shaped (readout, feature, output), and are returned without those features.
        """
        kept = readouts.any(axis=(0, 2))
        kept[self.nodes :] = kept[0] = True  # One stays, so that the map is still a radial one.
        return replace(self, centres=self.centres[kept[: self.nodes]]), readouts[:, kept]

    def driven(self, inputs: Array, outputs: Array, skip: int = 0) -> Iterator[tuple[slice, Array]]:
        delays = FeatureMap(self.reservoir, self.input_lags, self.output_lags)
        for rows, features in delays.driven(inputs, outputs, skip):
            points = features[:, :-1] @ self.projection.T
            yield rows, np.hstack([similarities(points, self.centres), features])


@lru_cache(maxsize=64)
def window_of(lags: int, columns: int) -> sparse.csr_array:
    return fading_window(lags, columns, min(MOST_TAPS, max(MOST_VALUES // max(columns, 1), 2)))
