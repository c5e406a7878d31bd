"""Initial velocities."""

import logging

import numpy as np
from numpy.typing import NDArray

from echoshift.systems.navier_stokes import physics
from echoshift.systems.navier_stokes.diagnostics import kinetic_energy
from echoshift.systems.navier_stokes.modes import Modes, Velocity

log = logging.getLogger(__name__)


def _solenoidal(modes: Modes, velocity: Velocity) -> Velocity:
    kx, ky, kz = modes.k
    return np.array(physics.project((kx, ky, kz), tuple(velocity)))


def random_velocity(modes: Modes, energy: float, seed: np.random.SeedSequence) -> Velocity:
    """Large random eddies, E(k) ∝ k⁴ exp(-k²/2), with no mean flow. The same from 16³ up."""
    small = Modes(min(modes.grid, 16))
    noise = np.random.default_rng(seed).standard_normal((3, *[small.grid] * 3))
    envelope = np.sqrt(small.squares) * np.exp(-small.squares / 4)
    velocity = _solenoidal(small, envelope * small.from_grid(noise))
    return modes.from_coarser(small, velocity * np.sqrt(energy / kinetic_energy(small, velocity)))


def given_velocity(modes: Modes, field: NDArray[np.floating]) -> Velocity:
    """The kept, divergence-free part of values shaped (3, x, y, z), from a grid of any size."""
    if field.ndim != 4 or len(field) != 3 or len(set(field.shape[1:])) > 1 or field.shape[1] < 2:
        raise ValueError(
            f"the initial field must have three components on a cubic grid, not {field.shape}"
        )
    if not np.isfinite(field).all():
        raise ValueError("the initial field has missing or infinite values")
    field = field.astype(np.float64, copy=False)
    velocity = _solenoidal(modes, modes.from_grid(field))
    energy = float(np.vdot(field, field)) / field[0].size / 2
    lost = energy - kinetic_energy(modes, velocity)
    if lost > 1e-6 * energy:
        log.warning(
            "%.3g%% of the initial field's energy was divergent or beyond k_max, and is dropped",
            100 * lost / energy,
        )
    return velocity


def taylor_green(grid: int) -> NDArray[np.float64]:
    """u = (sin x cos y cos z, -cos x sin y cos z, 0)."""
    x, y, z = np.ix_(*[np.arange(grid) * 2 * np.pi / grid] * 3)
    u, v = np.sin(x) * np.cos(y) * np.cos(z), -np.cos(x) * np.sin(y) * np.cos(z)
    return np.array([u, v, np.zeros_like(u)])
