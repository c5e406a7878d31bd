"""Standardisation."""

from typing import NamedTuple

import numpy as np

from echoshift.learning.readout import Array


def is_constant(values: Array) -> Array:
    """For each column, whether it varies by no more than round-off. NaN is ignored."""
    return np.nanstd(values, axis=0) <= 1e-12 * abs(np.nanmean(values, axis=0))


class Scaling(NamedTuple):
    mean: Array
    scale: Array

    @classmethod
    def of(cls, values: Array) -> "Scaling":
        """Of each column, ignoring NaN. A constant column is centred and no more."""
        spread = np.where(is_constant(values), 1.0, np.nanstd(values, axis=0))
        return cls(np.nanmean(values, axis=0), spread)

    def apply(self, values: Array) -> Array:
        return (values - self.mean) / self.scale

    def undo(self, values: Array) -> Array:
        return values * self.scale + self.mean
