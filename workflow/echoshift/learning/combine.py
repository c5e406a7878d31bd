"""From candidates to one model."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from echoshift.esn.cross_validation import Rows
from echoshift.esn.readout import Array
from echoshift.learning.family import Candidate
from echoshift.tasks.task import typical

NEGLIGIBLE = 0.04  # A candidate with less weight is not worth its cost in every prediction.


def _stacked(moments: Array) -> Array:
    """Return the weights w, positive and of sum 1, for which wᵀ moments w is least."""
    sizes = np.sqrt(np.diag(moments))
    values, vectors = np.linalg.eigh(moments / np.outer(sizes, sizes))
    root = (vectors * np.sqrt(values.clip(min=0))).T
    # Scaling the solution of this problem to a sum of 1 solves the constrained one.
    found = nnls(np.vstack([root, sizes.min() / sizes]), np.eye(len(sizes) + 1)[-1])[0] / sizes
    return found / found.sum()


def combine(residuals: Array, folds: Rows, cautions: Array) -> Array:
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
    weights[usable] = np.mean(list(map(_stacked, moments)), axis=0)
    weights[weights < min(NEGLIGIBLE, weights.max())] = 0
    return weights / weights.sum()


def ranked(candidates: Sequence[Candidate], linear: Candidate) -> list[Candidate]:
    """Order candidates of which only one can answer, as a forecast must follow one trajectory.

    One whose plain mean square error, in which rare failures count, exceeds `linear`'s comes last.
    """

    def mean_square(found: Candidate) -> float:
        return float(np.nanmean(np.log(typical(found.errors, power=1))))

    def fails(found: Candidate) -> bool:
        return found.origin != "reuse" and mean_square(found) > mean_square(linear)

    return sorted(candidates, key=lambda each: (fails(each), each.risk))
