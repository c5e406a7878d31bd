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

EXACT = 1e-20  # A mean square error of this, over the variance, is mere round-off.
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

    Make one with `Regression.of`.

    Parameters
    ----------
    factor : ndarray of shape (feature + output, feature + output)
        The triangle of the QR decomposition of [features, targets].
    features : int
        The number of features.
    count : int
        The number of samples.

    Examples
    --------
    >>> x = np.array([[1.0], [2.0]])
    >>> regression = Regression.of([(x, 3 * x)])
    >>> regression.features, regression.count
    (1, 2)
    """

    factor: Array
    features: int
    count: int

    @classmethod
    def of(cls, blocks: Iterable[Block], earlier: Regression | None = None) -> Regression:
        """Reduce samples to a regression.

        Parameters
        ----------
        blocks : iterable of (features, targets)
            Arrays of shape (sample, feature) and (sample, output). One pair is held at a time.
        earlier : Regression, optional
            Further samples, which have been reduced already.

        Returns
        -------
        Regression
            That of all the samples.

        Examples
        --------
        >>> x = np.array([[1.0], [2.0]])
        >>> regression = Regression.of([(x, 3 * x)])
        >>> Regression.of([(x, 5 * x)], earlier=regression).count
        4
        """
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
        """Join the samples of several regressions.

        Parameters
        ----------
        parts : sequence of Regression
            They have the same features and outputs.

        Returns
        -------
        Regression
            That of all their samples.

        Examples
        --------
        >>> x = np.array([[1.0], [2.0]])
        >>> regression = Regression.of([(x, 3 * x)])
        >>> both = Regression.pooled([regression, Regression.of([(x, 5 * x)])])
        >>> round(both.readouts([0]).item(), 9)
        4.0
        """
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
        """Score readouts on these samples.

        Parameters
        ----------
        weights : ndarray of shape (..., feature, output)
            One readout, or several.

        Returns
        -------
        ndarray of shape (..., output)
            The mean square errors.

        Examples
        --------
        >>> x = np.array([[1.0], [2.0]])
        >>> regression = Regression.of([(x, 3 * x)])
        >>> regression.mse(np.array([[2.0]])).round(9).tolist()
        [2.5]
        """
        features, targets = self.triangles
        return np.asarray(((features @ weights - targets) ** 2).sum(axis=-2) / self.count)

    def whitening(self, floor: float = 1e-8) -> Array:
        """Give the matrix that leaves the features uncorrelated, each with a mean square of 1.

        Parameters
        ----------
        floor : float
            Directions with a smaller mean square are set to zero.

        Returns
        -------
        ndarray of shape (feature, feature)
            It multiplies features from the right.

        Examples
        --------
        >>> x = np.array([[1.0], [2.0]])
        >>> regression = Regression.of([(x, 3 * x)])
        >>> round(float(np.mean((x @ regression.whitening()) ** 2)), 9)
        1.0
        """
        _, values, right = thin_svd(self.factor[: self.features, : self.features])
        deviations = values / np.sqrt(self.count)
        return right.T * (deviations**2 > floor) / np.maximum(deviations, np.sqrt(floor))

    def readouts(self, rates: ArrayLike, prior: Array | None = None) -> Array:
        """Solve Inubushi & Goto's Eq. 3 at many transfer rates, from one SVD.

        The weights w minimise the mean square error plus μ times the squared distance from
        `prior`. At μ = 0 the prior settles only the directions that the samples leave open.

        Parameters
        ----------
        rates : array_like of shape (rate,)
            The values of μ, from 0 for least squares to inf for the prior itself.
        prior : ndarray of shape (feature, output), optional
            The source's weights. By default they are zero, which gives ridge regression.

        Returns
        -------
        ndarray of shape (rate, feature, output)
            The weights for each rate.

        Examples
        --------
        >>> x = np.array([[1.0], [2.0]])
        >>> regression = Regression.of([(x, 3 * x)])
        >>> regression.readouts([0, 2.5, np.inf], prior=np.ones((1, 1))).ravel().round(9).tolist()
        [3.0, 2.0, 1.0]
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
        """Solve as `readouts` does, but quicker for a few rates: each costs a twentieth of an SVD.

        Parameters
        ----------
        rates : ndarray of shape (rate,)
            Positive and finite values of μ, in rising order.
        prior : ndarray of shape (feature, output)
            The weights toward which the readouts are drawn.

        Returns
        -------
        ndarray of shape (rate, feature, output)
            The weights for each rate.

        Examples
        --------
        >>> x = np.array([[1.0], [2.0]])
        >>> regression = Regression.of([(x, 3 * x)])
        >>> round(regression.few_readouts(np.array([2.5]), prior=np.ones((1, 1))).item(), 9)
        2.0
        """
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
    """Fit one readout by ridge regression.

    It equals `Regression.of(blocks).readouts([rate])[0]`. Where the rate exceeds 1e-13 of the
    features' summed mean squares, it solves the normal equations, which is three times as fast.
    Both ways then agree to about three digits in the worst direction.

    Parameters
    ----------
    blocks : iterable of (features, targets)
        Arrays of shape (sample, feature) and (sample, output). One pair is held at a time.
    rate : float
        The penalty on the squared weights, which is added to the mean square error.

    Returns
    -------
    ndarray of shape (feature, output)
        The weights.

    Examples
    --------
    >>> x = np.array([[1.0], [2.0]])
    >>> fit_ridge([(x, 3 * x)], rate=2.5).round(9).tolist()
    [[1.5]]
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
