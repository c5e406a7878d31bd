"""Time for a step of the DNS, beside fluidsim at equal k_max and dt. Needs the `peers` extra."""

import os
import tempfile
from math import sqrt

from harness import header, measure, row

# isort: split
import numpy as np

DT = 0.002


def viscosity(grid):
    """Resolved on every grid. Otherwise the solvers' leftover aliases would part their answers."""
    return 0.064 * (32 / grid) ** (4 / 3)


def steps_for(grid):
    return max(1, round(4e6 / grid**3))


def start(grid):
    from echoshift.systems.navier_stokes.initial import random_velocity
    from echoshift.systems.navier_stokes.modes import Modes

    modes = Modes(grid)
    return modes, random_velocity(modes, 7.0, np.random.SeedSequence(0))


def ours(grid, precision, threads, device="cpu"):
    from echoshift.systems.navier_stokes.schemes import FAST
    from echoshift.systems.navier_stokes.stepper import Stepper

    modes, velocity = start(grid)
    stepper = Stepper(modes, viscosity(grid), 0, FAST, precision, device, threads)
    stepper.load(
        velocity.astype("c8" if precision == "single" else "c16"), np.random.SeedSequence(0)
    )
    return lambda: [stepper.step(lambda speed: DT)[1].energy for _ in range(steps_for(grid))][-1]


def probing(grid):
    """One reading of 16 probes. Gives the steps that developed turbulence takes between two."""
    from echoshift.systems.navier_stokes.parameters import Parameters
    from echoshift.systems.navier_stokes.probes import at_points, phase_tables

    (modes, velocity), flow = start(grid), Parameters(grid, viscosity(grid))
    tables = phase_tables(grid, np.random.default_rng(0).uniform(0, 6, (16, 3)))
    velocity, steps = velocity.astype("c8"), flow.interval * flow.fastest_rate(9) / flow.courant
    return lambda: (at_points(modes, velocity, tables), steps)[1]


def fluidsim(grid):
    os.environ["FLUIDSIM_PATH"] = os.environ["FLUIDDYN_PATH_SCRATCH"] = tempfile.mkdtemp()
    from fluidsim.solvers.ns3d.solver import Simul

    params = Simul.create_default_params()
    params.oper.nx = params.oper.ny = params.oper.nz = grid
    params.oper.coef_dealiasing, params.oper.truncation_shape = 2 * sqrt(2) / 3, "spherical"
    params.nu_2, params.output.HAS_TO_SAVE, params.init_fields.type = (
        viscosity(grid),
        False,
        "in_script",
    )
    params.output.periods_print.print_stdout = 0
    params.time_stepping.type_time_scheme = "RK4_phaseshift_random_split"
    params.time_stepping.USE_CFL, params.time_stepping.deltat0 = False, DT
    simulation = Simul(params)
    modes, velocity = start(grid)
    for name, values in zip(("vx", "vy", "vz"), modes.to_grid(velocity), strict=True):
        simulation.state.state_phys.set_var(name, values.T)
    simulation.state.statespect_from_statephys()

    def work():
        for _ in range(steps_for(grid)):
            simulation.time_stepping.one_time_step_computation()
        return sum(float(np.vdot(v, v)) for v in simulation.state.state_phys) / grid**3 / 2

    return work


def main():
    def per_step(prepare, grid, *arguments, cores=1):
        seconds, peak, energy = measure(prepare, grid, *arguments, cores=cores)
        return 1e3 * seconds / steps_for(grid), peak, energy

    header(
        "Grid",
        "fluidsim, ms",
        "float32, ms",
        "Ratio",
        "float64, ms",
        "Ratio",
        "Peak MB (theirs, float32)",
        "K differs by",
    )
    single = {}
    for grid in (32, 48, 64, 96, 128, 192, 256):
        theirs, their_peak, expected = per_step(fluidsim, grid)
        single[grid], peak, _ = per_step(ours, grid, "single", 1)
        double, _, energy = per_step(ours, grid, "double", 1)
        times = [f"{value:.3g}" for ms in (single[grid], double) for value in (ms, theirs / ms)]
        difference = abs(energy / expected - 1)
        assert difference < 1e-4, "the two solvers disagree"
        row(
            f"{grid}³",
            f"{theirs:.3g}",
            *times,
            f"{their_peak:.0f}, {peak:.0f}",
            f"{difference:.0e}",
        )

    header("Grid", "Two threads against one", "16 probes, share of a run")
    for grid in (32, 64, 128, 256):
        two = per_step(ours, grid, "single", 2, cores=2)[0]
        reading, _, steps = measure(probing, grid, repeats=21)
        row(f"{grid}³", f"{single[grid] / two:.2f}", f"{1e3 * reading / steps / single[grid]:.2%}")


if __name__ == "__main__":
    main()
