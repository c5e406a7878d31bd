"""From candidates to one committee."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from echoshift.esn.cross_validation import Rows
from echoshift.esn.readout import Array

SHARPNESS = 2  # A candidate's plain share of a committee falls as its risk to this power.
STACKING = 0.25  # The part of the shares that stacking decides.


def _least_mixture(moments: Array) -> Array:
    """Return the weights w, positive and of sum 1, for which wᵀ moments w is least."""
    sizes = np.sqrt(np.diag(moments))
    values, vectors = np.linalg.eigh(moments / np.outer(sizes, sizes))
    root = (vectors * np.sqrt(values.clip(min=0))).T
    # Scaling the solution of this problem to a sum of 1 solves the constrained one.
    found = nnls(np.vstack([root, sizes.min() / sizes]), np.eye(len(sizes) + 1)[-1])[0] / sizes
    return found / found.sum()


def stacked(residuals: Array, folds: Rows, cautions: Array) -> Array:
    """Return the weights of candidates, from their held-out residuals shaped (candidate, row).

    This is Breiman's stacking, solved for each fold and then averaged, so that no one fold decides.
    A caution adds to the error. That part is shared by all cautioned candidates, since they have
    learnt from the same rows, so mixing them does not lessen it.
    """
    known = np.isfinite(residuals).any(axis=0)
    usable = np.isfinite(residuals[:, known]).all(axis=1)
    parts = [residuals[usable][:, known & (folds == fold)] for fold in np.unique(folds[known])]
    if not parts:
        return usable / usable.sum()
    moments = np.array([part @ part.T / part.shape[1] for part in parts])
    diagonal = np.einsum("kii->ki", moments)
    diagonal *= 1 + 1e-9  # Two candidates may be the same.
    diagonal += 1e-300
    excess = np.sqrt(diagonal * np.maximum(cautions[usable] - 1, 0))
    moments += excess[:, :, None] * excess[:, None]
    weights = np.zeros(len(residuals))
    weights[usable] = np.mean(list(map(_least_mixture, moments)), axis=0)
    return weights


def combine(stacking: Array, risks: Array, members: int) -> NDArray[np.bool_]:
    """Return which members of a committee each candidate supplies, shaped (candidate, member).

    Stacking sees how errors cancel, but a few folds give it noisy weights. So they are shrunk
    toward weights that depend on each candidate's own risk alone. The members are allocated
    in those proportions. A committee answers with their interquartile mean, which is robust to a
    few candidates that extrapolate badly.

    >>> combine(np.array([0.7, 0.3, 0]), np.array([1.0, 2.0, 30.0]), members=8).sum(axis=1).tolist()
    [6, 2, 0]
    """
    plain = (risks.min() / risks) ** SHARPNESS
    shares = STACKING * stacking + (1 - STACKING) * plain / plain.sum()
    order = np.argsort(-shares, kind="stable")
    seated = order[np.searchsorted(shares[order].cumsum(), (np.arange(members) + 0.5) / members)]
    return np.arange(len(risks))[:, None] == seated
