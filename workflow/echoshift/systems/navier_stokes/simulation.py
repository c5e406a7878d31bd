"""A run from spin-up to its last sample, as a chain of short legs that can each be repeated.

A leg starts from a `State` and ends at the next sampling time, or after `LEG_STEPS` steps. It
depends on nothing else, so a run that resumes from a saved state is the same bit for bit.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil, isfinite

import numpy as np
from numpy.typing import NDArray

from echoshift.systems.navier_stokes.diagnostics import Budget
from echoshift.systems.navier_stokes.initial import given_velocity, random_velocity
from echoshift.systems.navier_stokes.instruments import Point
from echoshift.systems.navier_stokes.modes import Modes, Velocity
from echoshift.systems.navier_stokes.parameters import Parameters
from echoshift.systems.navier_stokes.probes import phase_tables
from echoshift.systems.navier_stokes.schemes import SCHEMES
from echoshift.systems.navier_stokes.stepper import DTYPES, Stepper
from echoshift.systems.sampling import DivergedError

log = logging.getLogger(__name__)

LEG_STEPS = 64  # The most work that a stop or an instability loses.
RETREAT = 0.8  # Shortens the adaptive step after an unstable leg, for the rest of the run.
MOST_RETREATS = 10  # The step is then a tenth as long, so it is not the cause.
AT_REST = 1e-28  # Below this energy, squares of modes underflow in float32, and K is mostly noise.

COLUMNS = ("energy", "dissipation", "energy_input", "integral_length", "energy_error", "steps")
"""The start of each row of `State.samples`. The spectrum follows."""


@dataclass(frozen=True)
class State:
    velocity: Velocity  # On the device that runs it, until `Simulation.on_host`.
    tick: int  # The last multiple of the interval that was reached. Negative during spin-up.
    since_tick: float = 0.0
    steps: int = 0
    retreats: int = 0
    energy_error: float = 0.0  # ΔK - ∫(input - ε) dt, summed over every step so far.
    samples: list[NDArray[np.float64]] = field(default_factory=list)
    readings: list[NDArray[np.float64]] = field(default_factory=list)  # (probe, component) each.


class _UnstableError(Exception):
    pass


def _creates_energy(before: Budget, after: Budget, dt: float) -> bool:
    """Advection only moves energy. An unstable step makes some, long before anything overflows."""
    supplied = max(before.energy_input, after.energy_input)
    allowed = dt * (supplied - min(before.dissipation, after.dissipation))
    slack = 0.02 * dt * (before.dissipation + abs(before.energy_input)) + 1e-5 * before.energy
    return not (
        isfinite(after.energy) and after.energy - before.energy <= allowed + slack + AT_REST
    )


class Simulation:
    """Runs the legs of one flow on one device."""

    def __init__(
        self,
        parameters: Parameters,
        device: str = "cpu",
        threads: int = 1,
        probes: Sequence[Point] = (),
        wisdom: Mapping[str, str] | None = None,
    ) -> None:
        """`wisdom` holds the FFT plans, by grid, of the run that this one continues."""
        self.parameters, self.probes, self.wisdom = parameters, probes, dict(wisdom or {})
        self._phases = phase_tables(parameters.grid, probes)
        self._device, self._threads = device, threads
        self._fine_from = -parameters.intervals_in(parameters.spin_up)
        self.first_tick = self._fine_from - parameters.intervals_in(parameters.coarse_spin_up)
        seeds = np.random.SeedSequence([parameters.seed, parameters.member]).spawn(2)
        self._initial_seed, self._shift_seed = seeds
        self._use(parameters)

    def _use(self, flow: Parameters) -> None:
        self._flow, self.modes = flow, Modes(flow.grid)
        self._stepper = Stepper(
            self.modes,
            flow.viscosity,
            flow.forcing,
            SCHEMES[flow.scheme],
            flow.precision,
            self._device,
            self._threads,
            self.wisdom.get(str(flow.grid)),
        )
        self.wisdom[str(flow.grid)] = self._stepper.engine.wisdom

    def _use_flow_at(self, tick: int) -> None:
        flow = self.parameters.coarser() if tick < self._fine_from else self.parameters
        if flow != self._flow:
            self._use(flow)

    def time(self, state: State) -> float:
        return state.tick * self.parameters.interval + state.since_tick

    def on_host(self, state: State) -> State:
        return replace(state, velocity=self._stepper.engine.to_host(state.velocity))

    def start(self, initial: NDArray[np.floating] | None = None) -> State:
        """The first state: values shaped (3, x, y, z), or else random eddies."""
        self._use_flow_at(self.first_tick)
        if initial is None:
            forcing, viscosity = self._flow.forcing, self._flow.viscosity
            typical = min(3.4 * forcing, (forcing / viscosity) ** 2 / 16)  # Turbulent, laminar.
            velocity = random_velocity(self.modes, typical or 0.5, self._initial_seed)
        else:
            velocity = given_velocity(self.modes, initial)
        state = State(velocity.astype(DTYPES[self._flow.precision]), self.first_tick)
        self._record(state)
        return state

    def advance(self, state: State, interrupted: Callable[[], bool] = lambda: False) -> State:
        """The state one leg on, which takes over `state.samples`; or `state`, if interrupted."""
        self._use_flow_at(state.tick)
        while True:
            try:
                after = self._run_leg(state, interrupted)
                break
            except _UnstableError as unstable:
                state = self._retreat(state, time=unstable.args[0])
        if after is state or after.since_tick:
            return after
        if after.tick == self._fine_from:
            coarse, after = self.modes, self.on_host(after)
            self._use_flow_at(after.tick)
            after = replace(after, velocity=self.modes.from_coarser(coarse, after.velocity))
        self._record(after)
        return after

    def _retreat(self, state: State, time: float) -> State:
        flow = self._flow
        when = f"t = {time:.6g}" + (" (during spin-up)" if state.tick < 0 else "")
        if flow.dt is not None:
            raise DivergedError(
                f"the flow diverged at {when}: dt = {flow.dt:g} is probably too long. "
                "Shorten it, or leave it out to get an adaptive step"
            )
        if state.retreats >= MOST_RETREATS:
            raise DivergedError(
                f"the flow diverged at {when}, even with a step shortened {state.retreats} times. "
                "The Courant number is probably far too high, or the grid too coarse"
            )
        log.warning(
            "unstable at %s: going back to t = %.6g with Courant number %.3g",
            when,
            self.time(state),
            flow.courant * RETREAT ** (state.retreats + 1),
        )
        return replace(state, retreats=state.retreats + 1)

    def _longest_step(self, speed: float, retreats: int) -> float:
        flow = self._flow
        return flow.dt or flow.courant * RETREAT**retreats / flow.fastest_rate(speed)

    def _run_leg(self, state: State, interrupted: Callable[[], bool]) -> State:
        flow = self._flow
        elapsed, energy_error, steps = state.since_tick, state.energy_error, state.steps
        steps_to_tick = 0

        def choose_step(speed: float) -> float:
            nonlocal steps_to_tick
            if not isfinite(speed):
                raise _UnstableError(state.tick * flow.interval + elapsed)
            left = flow.interval - elapsed
            steps_to_tick = max(1, ceil(left / self._longest_step(speed, state.retreats) - 1e-6))
            return left / steps_to_tick

        self._stepper.load(state.velocity, self._shift_seed, steps)
        before = self._stepper.measure(state.velocity).budget
        while steps_to_tick != 1 and steps < state.steps + LEG_STEPS:
            if interrupted():
                return state
            dt, after = self._stepper.step(choose_step)
            elapsed += dt
            steps += 1
            if _creates_energy(before, after, dt):
                raise _UnstableError(state.tick * flow.interval + elapsed)
            net = before.energy_input + after.energy_input - before.dissipation - after.dissipation
            energy_error += after.energy - before.energy - dt * net / 2
            before = after
        arrived = steps_to_tick == 1
        return replace(
            state,
            velocity=self._stepper.read(),
            tick=state.tick + arrived,
            since_tick=0.0 if arrived else elapsed,
            steps=steps,
            energy_error=energy_error,
        )

    def _record(self, state: State) -> None:
        if state.tick >= 0:
            budget, length, spectrum = self._stepper.measure(state.velocity)
            scalars = (*budget, length, state.energy_error, state.steps)
            state.samples.append(np.concatenate([scalars, spectrum]))
            if self.probes:
                found = self._stepper.engine.at_points(state.velocity, self._phases)
                state.readings.append(found[: len(self.probes)])
