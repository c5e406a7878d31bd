"""The Fourier modes that a grid keeps, and conversions to and from grid-point values."""

from functools import cached_property
from math import isqrt

import numpy as np
from numpy.typing import NDArray

Velocity = NDArray[np.complexfloating]
"""Fourier coefficients, shaped (3, mode), in the order of `Modes.k`."""


class Modes:
    """The half sphere |k| < √2 N / 3, k_z ≥ 0, ordered by k_y, then k_x, then k_z."""

    def __init__(self, grid: int) -> None:
        self.grid = grid
        self.largest_square = (2 * grid**2 - 1) // 9
        self.reach = isqrt(self.largest_square)
        span = np.arange(-self.reach, self.reach + 1, dtype=np.int32)
        ky, kx, kz = np.ix_(span, span, span[self.reach :])
        iy, ix, iz = np.nonzero(kx**2 + ky**2 + kz**2 <= self.largest_square)
        self.k = np.array([ix - self.reach, iy - self.reach, iz], dtype=np.int32)

    def __len__(self) -> int:
        return int(self.k.shape[1])

    @cached_property
    def squares(self) -> NDArray[np.int64]:
        return np.asarray((self.k**2).sum(axis=0))

    @property
    def dense_shape(self) -> tuple[int, int, int]:
        """The shape of a real-to-complex transform, which `tuple(self.k)` indexes."""
        return self.grid, self.grid, self.grid // 2 + 1

    def from_grid(self, field: NDArray[np.floating]) -> Velocity:
        """The kept modes of values shaped (component, x, y, z). Any that they lack are zero."""
        held = (2 * abs(self.k) < field.shape[1]).all(axis=0)
        index = tuple(self.k * held)
        return np.array([np.fft.rfftn(part, norm="forward")[index] for part in field]) * held

    def to_grid(self, coefficients: Velocity, grid: int | None = None) -> NDArray[np.float64]:
        """Values shaped (component, x, y, z), on this grid or a finer one."""
        size = grid or self.grid
        field = np.empty((len(coefficients), size, size, size))
        dense = np.zeros((size, size, size // 2 + 1), complex)
        for values, part in zip(field, coefficients, strict=True):
            dense[tuple(self.k)] = part
            np.fft.irfftn(dense, s=values.shape, axes=(0, 1, 2), norm="forward", out=values)
        return field

    def from_coarser(self, coarse: "Modes", velocity: Velocity) -> Velocity:
        """The same flow, with the modes that the coarser grid lacks at zero."""
        refined = np.zeros((3, len(self)), velocity.dtype)
        refined[:, self.squares <= coarse.largest_square] = velocity
        return refined
