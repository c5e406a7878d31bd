"""Runge-Kutta steps on any device: the shifts, the viscous factors and the order of the passes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from echoshift.systems.navier_stokes.diagnostics import Budget, Measurement
from echoshift.systems.navier_stokes.engine import FIRST, LAST, LOAD, MIDDLE, Engine, wavenumbers
from echoshift.systems.navier_stokes.modes import Modes, Velocity
from echoshift.systems.navier_stokes.schemes import Scheme

DTYPES: dict[str, np.dtype[Any]] = {"single": np.dtype("c8"), "double": np.dtype("c16")}


def _engine(
    device: str,
    modes: Modes,
    evaluations: int,
    dtype: np.dtype[Any],
    threads: int,
    wisdom: str | None,
) -> Engine:
    # Neither device needs the other's libraries.
    if device == "gpu":
        from echoshift.systems.navier_stokes.gpu import GpuEngine

        return GpuEngine(modes, evaluations, dtype)
    from echoshift.systems.navier_stokes.cpu import CpuEngine

    return CpuEngine(modes, evaluations, dtype, threads, wisdom)


class Stepper:
    """Advances one flow. Call `load`, then `step` any number of times, then `read`."""

    def __init__(
        self,
        modes: Modes,
        viscosity: float,
        forcing: float,
        scheme: Scheme,
        precision: str = "single",
        device: str = "cpu",
        threads: int = 1,
        wisdom: str | None = None,
    ) -> None:
        self._viscosity, self._forcing = viscosity, forcing
        self._scheme = scheme
        self._dtype = DTYPES[precision]
        self._real = np.finfo(self._dtype).dtype
        self.engine = _engine(device, modes, scheme.evaluations, self._dtype, threads, wisdom)
        self._push = self._dtype.type(0.25j * forcing)
        k = wavenumbers(modes.grid)
        self._cell_phase = 2j * np.pi / modes.grid * k
        self._half_cells = 0.5 * np.array(scheme.shifts)[:, :, None]
        self._decay_rate = -viscosity * k**2 / 2
        self._no_decay = np.zeros(modes.grid, self._real)
        self._weights = np.array([stage[:4] for stage in scheme.stages])
        unscale = -1j / (self.engine.gain * scheme.evaluations)
        self._unscale = np.array([unscale, 1, 1], self._dtype)[:, None]

    def _draw_shifts(self) -> NDArray[Any]:
        """One step's phase factors, shaped (stage, evaluation, axis, k)."""
        cells = self._random.random(3) if self._scheme.random_shift else np.zeros(3)
        phases = np.exp((cells + self._half_cells)[..., None] * self._cell_phase)
        return np.asarray(phases, self._dtype)

    def load(self, velocity: Velocity, seed: np.random.SeedSequence, steps_taken: int = 0) -> None:
        """Start from a velocity. The shifts of a step depend on the seed and its number alone."""
        self._random = np.random.Generator(np.random.PCG64(seed).advance(3 * steps_taken))
        self._shifts = self._draw_shifts()
        self.engine.write(velocity)
        shift = self._shifts[0]
        self.engine.update(LOAD, shift, shift, self._no_decay, self._push, self._no_decay)

    def read(self) -> Velocity:
        return self.engine.read()

    def measure(self, velocity: Velocity) -> Measurement:
        sums = self.engine.budget_by_square(velocity, 0.25j * self._forcing)
        return Measurement.from_sums(sums, self._viscosity)

    def step(self, choose: Callable[[float], float]) -> tuple[float, Budget]:
        """Take a step of length `choose(max |u|)`; return that length and the budget after it."""
        engine = self.engine
        engine.form_products()
        dt = choose(engine.largest_speed())
        decay = np.expm1(dt * self._decay_rate).astype(self._real)
        weights = (self._weights * (1, dt, dt, dt)).astype(self._real)
        unshifts = self._shifts.conj() * self._unscale
        later_stages, self._shifts = self._shifts[1:], self._draw_shifts()
        shifts = (*later_stages, self._shifts[0])
        for index, kind in enumerate((FIRST, MIDDLE, MIDDLE, LAST)):
            if kind != FIRST:
                engine.form_products()
            factors = decay if self._scheme.stages[index].decays else self._no_decay
            engine.update(kind, unshifts[index], shifts[index], factors, self._push, weights[index])
        return dt, Budget.from_totals(engine.totals(), self._viscosity)
