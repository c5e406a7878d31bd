"""Linear readouts, pulled toward prior weights.

    w = argmin ⟨|y - wᵀx|²⟩ + μ |w - prior|²,    that is,    w = prior + (R + μ I)⁻¹ (q - R prior)

with R = ⟨x xᵀ⟩ and q = ⟨x y⟩ as **means** over samples. A zero prior gives ridge regression.
R has a condition number of 1e12 and more, so it is never formed: the samples are reduced to a
triangular factor, which loses only half as many digits.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import lapack, svd

Array = NDArray[np.float64]
Block = tuple[Array, Array]
"""Features shaped (sample, feature), and targets shaped (sample, output)."""


@dataclass(frozen=True, eq=False)
class Regression:
    """All that least squares needs of any number of samples, in a size that does not grow.

    `factor` is the triangle of the QR decomposition of [features, targets].

    >>> x = np.array([[1.0], [2.0]])
    >>> regression = Regression.of([(x, 3 * x)])
    >>> regression.readouts([0, 2.5, np.inf], prior=np.array([[1.0]])).ravel().round(9).tolist()
    [3.0, 2.0, 1.0]
    """

    factor: Array
    features: int
    count: int

    @classmethod
    def of(cls, blocks: Iterable[Block]) -> "Regression":
        factor, count = None, 0
        for features, targets in blocks:
            if not len(features):
                continue
            width = features.shape[1] + targets.shape[1]
            rows = np.empty((len(features), width), order="F")
            rows[:, : features.shape[1]], rows[:, features.shape[1] :] = features, targets
            if factor is None:
                factor = np.zeros((width, width), order="F")
            panel = min(width, 8 if width < 256 else 32)
            factor = lapack.dtpqrt(0, panel, factor, rows, overwrite_a=True, overwrite_b=True)[0]
            count += len(rows)
        if factor is None:
            raise ValueError("there are no samples to fit")
        if not np.isfinite(factor).all():
            raise ValueError("the samples hold a missing or infinite value")
        return cls(factor, features.shape[1], count)

    def mse(self, weights: Array) -> Array:
        """The mean square error, (..., output), of readouts shaped (..., feature, output)."""
        features, targets = np.hsplit(self.factor, [self.features])
        return np.asarray(((features @ weights - targets) ** 2).sum(axis=-2) / self.count)

    def readouts(self, rates: ArrayLike, prior: Array | None = None) -> Array:
        """Weights shaped (rate, feature, output), for every μ in `rates`, from one SVD.

        μ = ∞ is the prior exactly. μ = 0 is plain least squares, in which the prior settles only
        the directions that the samples leave open.
        """
        rates = np.asarray(rates, np.float64)
        if not (rates >= 0).all():
            raise ValueError(f"μ must be zero or more, not {rates.min()}")
        features, targets = np.hsplit(self.factor[: self.features], [self.features])
        if prior is None:
            prior = np.zeros(targets.shape)
        left, values, right = svd(features, check_finite=False)
        rank = min(self.count, int((values > values[0] * len(values) * np.finfo(float).eps).sum()))
        seen, unseen, values = right[:rank], right[rank:], values[:rank, None]
        finite = np.isfinite(rates)
        rate = rates[finite, None, None]
        evidence = values * (left[:, :rank].T @ targets) / self.count
        mixed = (evidence + rate * (seen @ prior)) / (values**2 / self.count + rate)
        weights = np.tile(prior.astype(np.float64), (len(rates), 1, 1))
        weights[finite] = seen.T @ mixed + unseen.T @ (unseen @ prior)
        return weights
