"""The source-and-target pairs that are simulated, each from fixed seeds."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.integrate import solve_ivp
from scipy.signal import butter, lfilter

from echoshift.esn.readout import Array
from echoshift.papers.benchmark import plants
from echoshift.papers.benchmark.linear import Recording
from echoshift.papers.benchmark.pairs import Pair, Window, consecutive, cut
from echoshift.systems import lorenz

SOURCE_ROWS, TEST_ROWS, LEAD = 6000, 3000, 200
WINDOWS = {200: 4, 1200: 3}  # How many windows a driven pair has of each length.
SETTLING = 300  # Rows that are dropped, so that no recording starts from rest.


class Rig(NamedTuple):
    """A system, with the mean and the deviation of the low-pass noise that drives it."""

    plant: Callable[[Array], Array]
    deviation: float = 1.0
    mean: float = 0.0

    def record(
        self, rows: int, band: float, noise: float, random: np.random.Generator
    ) -> Recording:
        """Return a run. `band` is the drive's cut-off over the Nyquist frequency."""
        drive = lfilter(*butter(2, band), random.standard_normal(SETTLING + rows))
        drive = self.mean + self.deviation * drive / drive.std()
        output = self.plant(drive) + noise * random.standard_normal(len(drive))
        return cut(Recording(drive[:, None], output[:, None]), SETTLING)


def _driven(
    seed: int, band: float, noise: float, source: Rig, target: Rig, *also_tested: Rig
) -> Pair:
    """The source has a fifth of the target's measurement `noise`, as a simulation is cleaner."""
    random = np.random.default_rng(seed)
    simulation = source.record(SOURCE_ROWS, band, noise / 5, random)
    run = target.record(sum(rows * count for rows, count in WINDOWS.items()), band, noise, random)
    rigs = [target, *also_tested]
    tests = [rig.record(LEAD + TEST_ROWS // len(rigs), band, noise, random) for rig in rigs]
    return Pair([simulation], list(consecutive(run, WINDOWS, tests)), LEAD)


def _other_range(
    seed: int, band: float, noise: float, source: Rig, deviation: float, mean: float = 0.0
) -> Pair:
    """The target is the same system, driven elsewhere.

    The test covers both ranges. Two short windows are tested in the source's range alone, where
    the source needs no correction, which shows what an adaptation forgets.
    """
    pair = _driven(seed, band, noise, source, Rig(source.plant, deviation, mean), source)
    at_home = [
        Window(f"{case}, source's range", target, tests[1:])
        for case, target, tests in pair.windows[:2]
    ]
    return pair._replace(windows=at_home + pair.windows[2:])


def _chaotic(source: Recording, target: Recording, counts: dict[int, int], lead: int) -> Pair:
    tests = [cut(target, -lead - 4000)]
    return Pair([source], list(consecutive(target, counts, tests, lead)), lead)


def _lorenz(rho: float, noise: float) -> Pair:
    """z is inferred from x. In the target, z has `noise` deviations of noise and x a third."""

    def run(rho: float, seed: int) -> Recording:
        series = lorenz.simulate(300, rho=rho, seed=seed)
        return Recording(series.x.values.T, series.z.values.T)

    random = np.random.default_rng(103)
    noisy = (
        values + level * values.std() * random.standard_normal(values.shape)
        for values, level in zip(run(rho, 102), (noise / 3, noise), strict=True)
    )
    return _chaotic(run(28, 101), Recording(*noisy), {150: 4, 500: 4}, lead=500)


def _rossler() -> Pair:
    """z is inferred from x, and c rises from 5.7 to 9."""

    def run(c: float, rows: int) -> Recording:
        def rate(_: float, state: Array) -> tuple[float, ...]:
            x, y, z = state
            return -y - z, x + 0.2 * y, 0.2 + z * (x - c)

        times = np.arange(rows) / 10
        found = solve_ivp(rate, (-100, times[-1]), (3, 2, 0), t_eval=times, rtol=1e-8, atol=1e-9)
        return Recording(found.y[0, :, None], found.y[2, :, None])

    return _chaotic(run(5.7, 20_000), run(9, 8000), {200: 4, 600: 4}, lead=300)


PAIRS: dict[str, Callable[[], Pair]] = {
    "lorenz_far": lambda: _lorenz(40, noise=0),
    "lorenz_noisy": lambda: _lorenz(29, noise=0.03),
    "rossler": _rossler,
    "duffing": lambda: _driven(
        1, 0.15, 0.02, Rig(plants.duffing, 0.6), Rig(partial(plants.duffing, stiffness=1.2), 0.6)
    ),
    "duffing_range": lambda: _other_range(2, 0.15, 0.02, Rig(plants.duffing, 0.4), 0.8),
    "wiener": lambda: _driven(
        3,
        0.2,
        0.02,
        Rig(plants.wiener),
        Rig(partial(plants.wiener, pole=0.87, gain=1.3, offset=0.2), 1.5),
    ),
    "tanks_range": lambda: _other_range(4, 0.04, 0.02, Rig(plants.tanks, 0.25, 1), 0.15, 1.7),
    "hysteresis": lambda: _driven(
        5, 0.1, 0.02, Rig(plants.hysteresis), Rig(partial(plants.hysteresis, loop=2))
    ),
    "pendulum": lambda: _other_range(6, 0.1, 0.01, Rig(plants.pendulum, 0.15), 0.1, 0.45),
    "friction": lambda: _driven(
        7, 0.08, 0.01, Rig(plants.friction), Rig(partial(plants.friction, dry=0.35, viscous=0.8))
    ),
    "reactor": lambda: _driven(
        8, 0.04, 0.005, Rig(plants.reactor), Rig(partial(plants.reactor, activity=0.8), 1, 0.5)
    ),
    "valve": lambda: _driven(
        9, 0.2, 0.03, Rig(plants.valve), Rig(partial(plants.valve, dead_zone=0.4, delay=5))
    ),
    "furnace": lambda: _other_range(10, 0.04, 0.003, Rig(plants.furnace, 0.4, 1), 0.6, 2.5),
    "suspension": lambda: _driven(
        11,
        0.2,
        0.05,
        Rig(plants.suspension),
        Rig(partial(plants.suspension, mass=1.2, rebound=0.4), 1.4),
    ),
}
