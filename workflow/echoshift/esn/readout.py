"""Linear readouts, pulled toward prior weights.

    w = argmin ⟨|y - wᵀx|²⟩ + μ |w - prior|²,    that is,    w = prior + (R + μ I)⁻¹ (q - R prior)

with R = ⟨x xᵀ⟩ and q = ⟨x y⟩ as **means** over samples. This is Inubushi & Goto's Eq. 3; a
zero prior gives ridge regression. R has a condition number of 1e12 and more, so the samples are
reduced to a triangular factor instead, which loses only half as many digits.
"""

from collections.abc import Iterable, Sequence
from ctypes import CFUNCTYPE, byref, c_int, c_void_p
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np
from numba.extending import get_cython_function_address
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import blas, cho_factor, cho_solve, solve_triangular, svd

Array = NDArray[np.float64]
Block = tuple[Array, Array]
"""Features shaped (sample, feature), and targets shaped (sample, output)."""


WELL_POSED = 1e-13  # μ / trace(R), above which round-off in R stays far below μ.


# SciPy's own wrapper of this routine holds the interpreter's lock, and ctypes does not.
_dtpqrt = CFUNCTYPE(None, *[c_void_p] * 12)(
    get_cython_function_address("scipy.linalg.cython_lapack", "dtpqrt")
)


def _absorb(factor: Array, rows: Array, triangular: bool = False) -> None:
    """Update a QR triangle with more rows, in place. Both are in Fortran order."""
    height, width = rows.shape
    panel = min(width, 8 if width < 256 else 32)
    sizes = height, width, height * triangular, panel, 0
    m, n, trapezoid, nb, status = (byref(c_int(size)) for size in sizes)
    reflectors, work = np.empty((2, width, panel))
    a, b, t, w = (array.ctypes.data for array in (factor, rows, reflectors, work))
    _dtpqrt(m, n, trapezoid, nb, a, n, b, m, t, nb, w, status)


def thin_svd(matrix: Array) -> tuple[Array, Array, Array]:
    try:
        return np.linalg.svd(matrix, full_matrices=False)
    except np.linalg.LinAlgError:  # Divide and conquer fails on a few nearly singular matrices.
        return svd(matrix, full_matrices=False, lapack_driver="gesvd")


def _require_finite(sums: Array) -> None:
    if not np.isfinite(sums).all():
        raise ValueError("the samples hold a missing or infinite value")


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
    def of(cls, blocks: Iterable[Block], earlier: Regression | None = None) -> Regression:
        """Of these samples, together with any that were reduced `earlier`."""
        factor, count = (earlier.factor.copy("F"), earlier.count) if earlier else (None, 0)
        known = earlier.features if earlier else 0
        for features, targets in blocks:
            if not len(features):
                continue
            known, width = features.shape[1], features.shape[1] + targets.shape[1]
            rows = np.empty((len(features), width), order="F")
            rows[:, :known], rows[:, known:] = features, targets
            if factor is None:
                factor = np.zeros((width, width), order="F")
            _absorb(factor, rows)
            count += len(rows)
        if factor is None:
            raise ValueError("there are no samples to fit")
        _require_finite(factor)
        return cls(factor, known, count)

    @classmethod
    def pooled(cls, parts: Sequence[Regression]) -> Regression:
        """Of all the samples of several regressions."""
        factor = parts[0].factor.copy("F")
        for part in parts[1:]:
            _absorb(factor, part.factor.copy("F"), triangular=True)
        return cls(factor, parts[0].features, sum(part.count for part in parts))

    @property
    def triangles(self) -> Block:
        """A few made-up samples that have the same sums of products as the real ones."""
        return self.factor[:, : self.features], self.factor[:, self.features :]

    @cached_property
    def _decomposition(self) -> tuple[Array, Array, Array]:
        """The singular values above round-off, their right vectors, and the targets along them."""
        rows = self.factor[: self.features]
        triangle, tiny = rows[:, : self.features], self.features * np.finfo(float).eps
        sizes = abs(triangle).max(axis=1)
        filled = sizes >= sizes.max() * tiny / self.features  # Few samples fill few rows.
        left, values, right = thin_svd(triangle[filled])
        rank = min(self.count, int((values > values[0] * tiny).sum()))
        return values[:rank], right[:rank], left[:, :rank].T @ rows[filled, self.features :]

    def mse(self, weights: Array) -> Array:
        """The mean square error, (..., output), of readouts shaped (..., feature, output)."""
        features, targets = self.triangles
        return np.asarray(((features @ weights - targets) ** 2).sum(axis=-2) / self.count)

    def whitening(self, floor: float = 1e-8) -> Array:
        """Gives the features unit second moments. Directions with less than `floor` go to zero."""
        _, values, right = thin_svd(self.factor[: self.features, : self.features])
        deviations = values / np.sqrt(self.count)
        return right.T * (deviations**2 > floor) / np.maximum(deviations, np.sqrt(floor))

    def readouts(self, rates: ArrayLike, prior: Array | None = None) -> Array:
        """Weights shaped (rate, feature, output), for every μ in `rates`, from one SVD.

        μ = ∞ is the prior exactly. μ = 0 is plain least squares, in which the prior settles only
        the directions that the samples leave open.
        """
        rates = np.asarray(rates, np.float64)
        if not (rates >= 0).all():
            raise ValueError(f"μ must be zero or more, not {rates.min()}")
        values, seen, targets = self._decomposition
        if prior is None:
            prior = np.zeros((self.features, targets.shape[1]))
        finite, along = np.isfinite(rates), seen @ prior
        rate, values = rates[finite, None, None], values[:, None]
        mixed = (values * targets / self.count + rate * along) / (values**2 / self.count + rate)
        unseen = prior - seen.T @ along if len(seen) < self.features else 0
        weights = np.empty((len(rates), *prior.shape))
        weights[~finite] = prior
        weights[finite] = np.tensordot(mixed, seen, (1, 0)).swapaxes(1, 2) + unseen
        return weights

    def few_readouts(self, rates: Array, prior: Array) -> Array:
        """`readouts` for rising, positive μ. Each costs a QR update, a twentieth of an SVD."""
        count, factor, found = self.features, self.factor.copy("F"), []
        factor[:, count:] -= factor[:, :count] @ prior
        for increase in np.diff(rates, prepend=0):
            penalty = np.zeros((count, len(factor)), order="F")
            np.fill_diagonal(penalty, np.sqrt(increase * self.count))
            _absorb(factor, penalty, triangular=True)
            triangle, targets = factor[:count, :count], factor[:count, count:]
            found.append(prior + solve_triangular(triangle, targets, check_finite=False))
        return np.array(found)


def fit_ridge(blocks: Iterable[Block], rate: float) -> Array:
    """`Regression.of(blocks).readouts([rate])[0]`, three times as fast where μ allows it.

    R itself is formed and solved by Cholesky only if μ exceeds WELL_POSED times its trace, as
    judged from the first block. Then both ways agree to about three digits in the worst direction.
    """
    remaining = (block for block in blocks if len(block[0]))
    first = list(islice(remaining, 1))
    if not (first and WELL_POSED * np.square(first[0][0]).sum(axis=1).mean() < rate < np.inf):
        return Regression.of(chain(first, remaining)).readouts([rate])[0]
    width, count = first[0][0].shape[1], 0
    gram, moments = np.zeros((width, width), order="F"), np.zeros((width, first[0][1].shape[1]))
    for features, targets in chain(first, remaining):
        columns = np.asarray(features, np.float64).T
        gram = blas.dsyrk(1.0, columns, 1.0, gram, lower=True, overwrite_c=True)
        moments += columns @ targets
        count += len(features)
    _require_finite(moments)
    gram[np.diag_indices(width)] += rate * count
    factor = cho_factor(gram, lower=True, overwrite_a=True, check_finite=False)
    return np.ascontiguousarray(cho_solve(factor, moments, check_finite=False))
