"""The Kuramoto-Sivashinsky equation, u_t = -u u_x - u_xx - u_xxxx, on a periodic line."""

from typing import Any

import numpy as np
import xarray as xr

from echoshift.systems.chaos import record
from echoshift.systems.quadratic import Array, QuadraticSystem


def dynamics(
    interval: float = 0.25, dt: float = 0.25, length: float = 35, points: int = 64
) -> QuadraticSystem:
    """Fourier collocation. The derivatives are matrices, which is what a Galerkin model needs."""
    k, identity = 2 * np.pi * np.fft.rfftfreq(points, length / points), np.eye(points)

    def operator(symbol: Any) -> Array:
        return np.fft.irfft(symbol[:, None] * np.fft.rfft(identity, axis=0), points, axis=0)

    stiff, advection = operator(k**2 - k**4), operator(-0.5j * k)
    nothing = np.zeros((points, points))
    return QuadraticSystem(stiff, nothing, nothing[0], identity, identity, advection, dt, interval)


def simulate(
    duration: float, spin_up: float = 500, averaging: float = 1500, seed: int = 0, **constants: Any
) -> xr.Dataset:
    """`constants` go to `dynamics`. `averaging` is the time over which λ is measured."""
    system = dynamics(**constants)
    noise = 0.1 * np.random.default_rng(seed).standard_normal(len(system.constant))
    start = noise - noise.mean()  # The mean is conserved.
    return record(
        "kuramoto_sivashinsky", system, constants, start, spin_up, duration, averaging, seed
    )
