"""Error and stability of the adaptive step against the Courant number k_max max|u| dt.

Each run starts from one developed flow. Errors are the largest relative ones over a short
horizon, before chaos parts the runs, against a run at a small Courant number. Stability and the
energy budget come from a longer run.
"""

import logging
import time
from dataclasses import replace

import click
import numpy as np

from echoshift.systems.navier_stokes.parameters import Parameters
from echoshift.systems.navier_stokes.series import to_dataset
from echoshift.systems.navier_stokes.simulation import Simulation, State

CASES = {32: (0.064, 2, 500), 64: (0.02, 2, 30), 128: (0.008, 1, 1)}  # ν, horizon, longer run.
REFERENCE = 1.4


def advance_to(simulation, state, tick):
    while state.tick < tick:
        state = simulation.advance(state)
    return state


def run(flow, velocity, duration):
    started = time.process_time()
    simulation = Simulation(flow)
    state = advance_to(simulation, State(velocity, tick=-1), flow.intervals_in(duration) - 1)
    seconds = (time.process_time() - started) / duration
    return to_dataset(flow, state, duration - flow.interval), seconds


@click.command(help=__doc__)
@click.argument("grids", nargs=-1, type=click.Choice(list(map(str, CASES))), required=True)
@click.option("--courant", multiple=True, type=float, default=(2.4, 2.8, 3.2, 3.6, 4.0, 4.4))
def main(grids, courant):
    logging.disable()
    print(
        "| Grid | Courant | Error in K | Error in ε | Budget error | Retreats | s per time unit |"
    )
    print("|---|---|---|---|---|---|---|")
    for grid in map(int, grids):
        viscosity, horizon, longer = CASES[grid]
        flow = Parameters(grid, viscosity, coarse_spin_up=20, spin_up=2, courant=3)
        simulation = Simulation(flow)
        velocity = advance_to(simulation, simulation.start(), 0).velocity
        flow = replace(flow, coarse_spin_up=0)
        reference, _ = run(replace(flow, courant=REFERENCE), velocity, horizon)
        for number in courant:
            series, seconds = run(replace(flow, courant=number), velocity, longer)
            energy, dissipation = (
                float(abs(series[name] / reference[name] - 1).max())
                for name in ("energy", "dissipation")
            )
            budget = float(series.energy_error[-1]) / np.trapezoid(series.dissipation, series.time)
            print(
                f"| {grid}³ | {number} | {energy:.0e} | {dissipation:.0e} | {budget:+.1e} "
                f"| {series.retreats} | {seconds:.3g} |"
            )


if __name__ == "__main__":
    main()
