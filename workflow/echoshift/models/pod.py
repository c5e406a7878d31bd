"""Proper orthogonal decomposition, and reduced models in the full space."""

from collections.abc import Callable

import numpy as np

from echoshift.esn.readout import Array, thin_svd

OneStepModel = Callable[[Array], Array]
"""Advances states shaped (run, component) by one sampling interval."""


def one_step(model: OneStepModel, states: Array) -> Array:
    guess = np.asarray(model(states.copy()), np.float64)
    if guess.shape != states.shape:
        raise ValueError(f"the model turned states shaped {states.shape} into {guess.shape}")
    return guess


def pod(snapshots: Array, modes: int) -> tuple[Array, float]:
    """The leading modes as columns, and their share of the energy. The mean is not removed.

    >>> basis, share = pod(np.array([[3.0, 0.0], [0.0, 1.0]]), modes=1)
    >>> basis.tolist(), round(share, 9)
    ([[1.0], [0.0]], 0.9)
    """
    if not 1 <= modes <= min(snapshots.shape):
        raise ValueError(f"modes must be from 1 to {min(snapshots.shape)}, not {modes}")
    _, values, vectors = thin_svd(np.asarray(np.linalg.qr(snapshots, mode="r")))
    basis = vectors[:modes].T
    signs = np.sign(basis[abs(basis).argmax(axis=0), np.arange(modes)])
    return basis * signs + 0.0, float((values[:modes] ** 2).sum() / (values**2).sum())


def lifted(reduced: OneStepModel, basis: Array) -> OneStepModel:
    """u ↦ Φ K(Φᵀ u)."""
    return lambda states: reduced(states @ basis) @ basis.T
