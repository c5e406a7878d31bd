"""Standardisation."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array

FAMILIAR = 0.1  # Widths beyond the fitted range, which a longer recording would have reached too.


def is_constant(values: Array, tolerance: float = 1e-12) -> NDArray[np.bool_]:
    """Whether each column varies by at most `tolerance` times its mean. NaN is ignored."""
    return np.nanstd(values, axis=0) <= tolerance * abs(np.nanmean(values, axis=0))


class Scaling(NamedTuple):
    mean: Array
    scale: Array

    @classmethod
    def of(cls, values: Array) -> Scaling:
        """Of each column, ignoring NaN. A constant column is centred and no more."""
        spread = np.where(is_constant(values), 1.0, np.nanstd(values, axis=0))
        return cls(np.nanmean(values, axis=0), spread)

    def apply(self, values: Array) -> Array:
        return (values - self.mean) / self.scale

    def undo(self, values: Array) -> Array:
        return values * self.scale + self.mean
