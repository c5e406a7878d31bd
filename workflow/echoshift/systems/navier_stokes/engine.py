"""What the time stepper asks of a device."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from echoshift.systems.navier_stokes.modes import Velocity

LOAD, FIRST, MIDDLE, LAST = range(4)
"""Kinds of update. LOAD only shifts the stored velocity, FIRST takes the increment as zero, and
LAST stores its result as the base of the next step."""


def wavenumbers(grid: int) -> NDArray[np.floating]:
    """The k of each index along an axis, in the order that per-axis tables use."""
    return np.fft.fftfreq(grid, 1 / grid).round()


class Engine(Protocol):
    """Holds the Runge-Kutta registers, and the next stage's velocity on its shifted grids."""

    gain: float
    """What the round trip of unscaled transforms multiplies the stresses by."""

    wisdom: str
    """What another engine needs in order to choose the same transforms."""

    def write(self, velocity: Velocity) -> None:
        """Set the base register, from the host or from what `read` gave."""

    def read(self) -> Velocity:
        """A copy of the base register, which stays on the device."""

    def to_host(self, velocity: Velocity) -> Velocity:
        """As a NumPy array."""

    def budget_by_square(self, velocity: Velocity, push: complex) -> NDArray[np.float64]:
        """`physics.budget` in float64, summed over the modes of each k²: (term, k²)."""

    def at_points(self, velocity: Velocity, tables: NDArray[Any]) -> NDArray[np.float64]:
        """The velocity at the points of `probes.phase_tables`: (point, component)."""

    def form_products(self) -> None:
        """Turn the shifted velocities into stresses."""

    def largest_speed(self) -> float:
        """max |u| in the last call of `form_products`."""

    def update(
        self,
        kind: int,
        unshift: NDArray[Any],
        shift: NDArray[Any],
        decay: NDArray[Any],
        push: Any,
        weights: NDArray[Any],
    ) -> None:
        """Apply `physics.advance` to every mode, and shift the result for the next stage.

        `unshift` and `shift` are shaped (evaluation, axis, k), and `decay` is shaped (k,).
        A mode's factor is the product over its three axes.
        """

    def totals(self) -> NDArray[np.float64]:
        """`physics.budget`, summed over the modes in the last update of kind LAST."""
