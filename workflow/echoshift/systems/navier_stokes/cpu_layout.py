"""Where the CPU engine keeps each number.

`work` holds the fields between the two passes, transformed along x only. It is a run of k_y planes,
each shaped (field, x, k_z) and only as wide as the sphere is at that k_y. `registers` holds the
Runge-Kutta base and increment of the kept modes, in packs, in the order they are visited.
"""

import numpy as np
from numpy.typing import NDArray

from echoshift.compiled.simd import LANES
from echoshift.systems.navier_stokes import fftw
from echoshift.systems.navier_stokes.modes import Modes

STRESSES = 5
SKEW = 5 * LANES  # Between scratch fields, which would otherwise lie a multiple of 4 KiB apart.
REGISTER = 3 * LANES  # One pack of modes, times three components.

PLANE = np.dtype(
    [
        ("start", np.intp),  # In `work`.
        ("width", np.intp),  # The k_z values in use, in whole packs.
        ("pitch", np.intp),  # From one x to the next.
        ("register", np.intp),  # Start in a register.
        ("forward", np.intp),  # FFTW plans along x.
        ("inverse", np.intp),
    ]
)


def padded(width: int) -> int:
    """An odd number of packs, so that a column does not fall into a few cache sets."""
    return (-(-width // LANES) | 1) * LANES


class Layout:
    """`planes` and `packs` are indexed like a transform's axes, with negative k at the end."""

    def __init__(self, modes: Modes, evaluations: int, planner: fftw.Planner) -> None:
        grid = modes.grid
        kx, ky, kz = modes.k
        row = (ky % grid).astype(np.intp) * grid + kx % grid
        self.packs = -(-np.bincount(row, minlength=grid**2).reshape(grid, grid) // LANES)
        first_pack = np.cumsum(self.packs) - self.packs.ravel()
        self.register_size = int(self.packs.sum()) * REGISTER
        self.slots: NDArray[np.intp] = (first_pack[row] + kz // LANES) * REGISTER + kz % LANES

        self.planes = np.zeros(grid, PLANE)
        self.work_size = 0
        for index in np.flatnonzero(self.packs[:, 0]):
            width = int(self.packs[index, 0]) * LANES
            strides = (padded(width), 1)
            plans = [
                planner.plan(sign, grid, width, strides, strides)
                for sign in (fftw.FORWARD, fftw.INVERSE)
            ]
            register = first_pack[index * grid] * REGISTER
            self.planes[index] = (self.work_size, width, padded(width), register, *plans)
            self.work_size += evaluations * STRESSES * grid * padded(width)
