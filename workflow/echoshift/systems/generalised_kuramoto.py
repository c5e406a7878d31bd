"""The Kuramoto-Sivashinsky equation with dispersion, on a periodic line of any length:

    u_t = -u u_x - u_xx - β u_xxx - u_xxxx.

It is solved by FFT with Cox & Matthews' ETDRK4, so its cost is nearly linear in the points.
"""

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy.fft import irfft, rfft, rfftfreq

from echoshift.files.labelled import labelled
from echoshift.systems.sampling import DivergedError, count_intervals

Spectrum = NDArray[np.complex128]


def _weights(rates: Spectrum) -> list[Spectrum]:
    """Return the scheme's four weights for a step of 1, as means over a circle about each rate."""
    z = rates[:, None] + np.exp(2j * np.pi * (np.arange(32) + 0.5) / 32)
    growth = np.exp(z)
    ratios = (
        (np.exp(z / 2) - 1) / z,
        (growth * (4 - 3 * z + z**2) - 4 - z) / z**3,
        (growth * (z - 2) + 2 + z) / z**3,
        (growth * (4 - z) - 4 - 3 * z - z**2) / z**3,
    )
    return [each.mean(axis=1) for each in ratios]


def simulate(
    duration: float,
    interval: float = 0.25,
    length: float = 100,
    points: int = 128,
    dispersion: float = 0.0,
    spin_up: float = 250,
    seed: int = 0,
    members: int = 1,
) -> xr.Dataset:
    """Return u(member, time, x). The step is the interval, which should be at most 0.25."""
    k = 2 * np.pi * rfftfreq(points, length / points)
    odd = np.where(2 * np.arange(len(k)) == points, 0, k)  # The shortest wave has no slope.
    rates = interval * (k**2 - k**4 + 1j * dispersion * odd**3)
    whole, half = np.exp(rates), np.exp(rates / 2)
    stage, first, middle, last = (interval * each for each in _weights(rates))

    def advection(spectrum: Spectrum) -> Spectrum:
        return np.asarray(-0.5j * odd * rfft(irfft(spectrum, points) ** 2))

    state = rfft(0.1 * np.random.default_rng(seed).standard_normal((members, points)))
    state[:, 0] = 0  # The mean is conserved.
    found = np.empty((members, count_intervals(duration, interval) + 1, points))
    for row in range(-round(spin_up / interval), found.shape[1]):
        found[:, max(row, 0)] = irfft(state, points)
        at_start = advection(state)
        at_a = advection(a := half * state + stage * at_start)
        at_b = advection(half * state + stage * at_a)
        at_c = advection(half * a + stage * (2 * at_b - at_start))
        state = whole * state + first * at_start + 2 * middle * (at_a + at_b) + last * at_c
    if not np.isfinite(found).all():
        raise DivergedError("the field diverged: the interval is too long, or the grid too coarse")
    return labelled(
        time=("time", np.round(np.arange(found.shape[1]) * interval, 12), "time"),
        x=("x", np.arange(points) * length / points, "position"),
        u=("member time x", found, "u"),
    ).assign_attrs(system="generalised_kuramoto", interval=interval, length=length)
