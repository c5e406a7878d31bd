"""The Lorenz equations: ẋ = σ (y - x), ẏ = x (ρ - z) - y, ż = x y - β z."""

from math import ceil

import numba
import numpy as np
import xarray as xr
from numpy.typing import NDArray

from echoshift.compiled.cache import cached
from echoshift.systems.sampling import DivergedError, count_intervals

VARIABLES = ("x", "y", "z")
Point = tuple[float, float, float]


@numba.njit(inline="always")
def _slope(at: Point, along: Point, dt: float, constants: Point) -> Point:
    sigma, rho, beta = constants
    x, y, z = at[0] + dt * along[0], at[1] + dt * along[1], at[2] + dt * along[2]
    return sigma * (y - x), x * (rho - z) - y, x * y - beta * z


@cached
def integrate(
    point: Point, constants: Point, dt: float, steps: int, count: int
) -> NDArray[np.float64]:
    """`count` points, `steps` classical Runge-Kutta steps apart. The first is `point`."""
    samples = np.empty((count, 3))
    for sample in range(count):
        samples[sample] = point
        for _ in range(steps):
            a = _slope(point, point, 0.0, constants)
            b = _slope(point, a, dt / 2, constants)
            c = _slope(point, b, dt / 2, constants)
            d = _slope(point, c, dt, constants)
            point = (
                point[0] + dt / 6 * (a[0] + 2 * (b[0] + c[0]) + d[0]),
                point[1] + dt / 6 * (a[1] + 2 * (b[1] + c[1]) + d[1]),
                point[2] + dt / 6 * (a[2] + 2 * (b[2] + c[2]) + d[2]),
            )
    return samples


def simulate(
    duration: float,
    interval: float = 0.01,
    rho: float = 28,
    sigma: float = 10,
    beta: float = 8 / 3,
    dt: float = 0.001,
    spin_up: float = 100,
    seed: int = 0,
    members: int = 1,
) -> xr.Dataset:
    """x, y and z on (member, time), from random starts that have settled on the attractor."""
    count, skipped = count_intervals(duration, interval) + 1, ceil(spin_up / interval)
    steps = max(1, ceil(interval / dt - 1e-6))
    constants = float(sigma), float(rho), float(beta)
    runs = []
    for member in range(members):
        start = tuple(np.random.default_rng([seed, member]).standard_normal(3))
        run = integrate(start, constants, interval / steps, steps, skipped + count)
        if not (finite := np.isfinite(run).all(axis=1)).all():
            raise DivergedError(
                f"the Lorenz system diverged at t = {(finite.argmin() - skipped) * interval:.6g} "
                f"(spin-up ends at 0): dt = {interval / steps:g} is probably too long"
            )
        runs.append(run[skipped:])
    values = np.array(runs)
    return xr.Dataset(
        {
            name: (("member", "time"), values[..., index], {"long_name": f"Lorenz variable {name}"})
            for index, name in enumerate(VARIABLES)
        },
        coords={
            "member": ("member", np.arange(members), {"long_name": "independent run"}),
            "time": ("time", np.round(np.arange(count) * interval, 12), {"long_name": "time"}),
        },
        attrs={"system": "lorenz", "rho": rho, "sigma": sigma, "beta": beta, "seed": seed}
        | {"dt": interval / steps, "interval": interval, "spin_up": spin_up},
    )
