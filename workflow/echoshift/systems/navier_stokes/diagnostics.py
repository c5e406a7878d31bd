"""What is measured on a velocity. Sums are in float64 whatever the fields' precision."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from echoshift.compiled.cache import kernel
from echoshift.systems.navier_stokes import physics
from echoshift.systems.navier_stokes.modes import Modes, Velocity


class Budget(NamedTuple):
    """The terms of dK/dt = input - ε at one time."""

    energy: float
    dissipation: float
    energy_input: float

    @classmethod
    def from_totals(cls, totals: NDArray[np.float64], viscosity: float) -> "Budget":
        """From `physics.budget`, summed over the modes."""
        power, enstrophy, energy_input = totals.tolist()
        return cls(power / 2, viscosity * enstrophy, energy_input)


class Measurement(NamedTuple):
    budget: Budget
    integral_length: float
    spectrum: NDArray[np.float64]

    @classmethod
    def from_sums(cls, sums: NDArray[np.float64], viscosity: float) -> "Measurement":
        """L = (3π/4) ∫E/k dk / ∫E dk has each mode's exact |k|, and E is in unit shells."""
        energy, k = sums[0] / 2, np.sqrt(np.arange(sums.shape[1]))
        moving = energy[1:].sum()
        length = 0.75 * np.pi * (energy[1:] / k[1:]).sum() / moving if moving else np.nan
        spectrum = np.bincount(np.rint(k).astype(int), energy).astype(np.float64)
        return cls(Budget.from_totals(sums.sum(axis=1), viscosity), length, spectrum)


@kernel
def _budget_by_square(
    k: NDArray[np.int32], velocity: Velocity, push: complex, sums: NDArray[np.float64]
) -> None:
    for mode in range(k.shape[1]):
        wave = (k[0, mode], k[1, mode], k[2, mode])
        value = (0j + velocity[0, mode], 0j + velocity[1, mode], 0j + velocity[2, mode])
        shares = physics.budget(wave, value, push)
        for term in range(3):
            sums[term, physics.dot(wave, wave)] += shares[term]


def budget_by_square(modes: Modes, velocity: Velocity, push: complex) -> NDArray[np.float64]:
    sums = np.zeros((3, modes.largest_square + 1))
    _budget_by_square(modes.k, velocity, push, sums)
    return sums


def kinetic_energy(modes: Modes, velocity: Velocity) -> float:
    return float(budget_by_square(modes, velocity, 0j).sum(axis=1)[0] / 2)


def vorticity_slice(modes: Modes, velocity: Velocity) -> NDArray[np.float32]:
    """|ω| on the plane z = 0, shaped (x, y)."""
    k = modes.k
    squared = np.zeros((modes.grid, modes.grid))
    for a, b in ((1, 2), (2, 0), (0, 1)):
        plane = np.zeros(squared.shape, complex)
        curl = 1j * (k[a] * velocity[b] - k[b] * velocity[a])
        np.add.at(plane, (k[0], k[1]), np.where(k[2] > 0, 2 * curl, curl))
        squared += np.fft.ifft2(plane, norm="forward").real ** 2
    return np.sqrt(squared).astype(np.float32)
