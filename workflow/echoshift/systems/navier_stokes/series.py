"""A run's samples as a labelled Dataset."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from os import PathLike

import numpy as np
import xarray as xr

from echoshift.systems.navier_stokes.checkpoint import identify
from echoshift.systems.navier_stokes.diagnostics import vorticity_slice
from echoshift.systems.navier_stokes.instruments import Instruments, probe_variables
from echoshift.systems.navier_stokes.modes import Modes
from echoshift.systems.navier_stokes.parameters import Parameters, largest_wavenumber
from echoshift.systems.navier_stokes.simulation import COLUMNS, Simulation, State
from echoshift.systems.navier_stokes.snapshots import Snapshots
from echoshift.systems.navier_stokes.velocity_field import Initial, as_field
from echoshift.systems.sampling import count_intervals

log = logging.getLogger(__name__)

LONG_NAMES = {
    "time": "time",
    "wavenumber": "wavenumber shell, |k| rounded",
    "x": "x",
    "y": "y",
    "energy": "kinetic energy K",
    "dissipation": "energy dissipation rate ε",
    "energy_input": "energy input by the force",
    "integral_length": "integral length L",
    "energy_error": "change in K since t = 0 that input and dissipation do not explain",
    "steps": "time steps since t = 0",
    "reynolds": "Taylor-scale Reynolds number",
    "turnover_time": "large-eddy turnover time T",
    "kmax_eta": "largest wavenumber times the Kolmogorov length",
    "spectrum": "mean energy spectrum E(k)",
    "vorticity": "vorticity magnitude on the plane z = 0, where the run stopped",
}


def to_dataset(simulation: Simulation, state: State, duration: float) -> xr.Dataset:
    """The samples from t = 0 to `duration`."""
    parameters, state = simulation.parameters, simulation.on_host(state)
    samples = np.array(state.samples[: count_intervals(duration, parameters.interval) + 1])
    columns = dict(zip(COLUMNS, samples.T, strict=False))
    for running_total in ("energy_error", "steps"):
        columns[running_total] = columns[running_total] - columns[running_total][0]
    spectrum = samples[:, len(COLUMNS) :].mean(axis=0)
    position = np.arange(parameters.grid) * 2 * np.pi / parameters.grid
    series = xr.Dataset(
        {name: ("time", values) for name, values in columns.items()},
        coords={
            "time": np.round(np.arange(len(samples)) * parameters.interval, 12),
            "wavenumber": np.arange(len(spectrum)),
            "x": position,
            "y": position,
        },
        attrs={name: value for name, value in asdict(parameters).items() if value is not None},
    )
    energy, dissipation, viscosity = series.energy, series.dissipation, parameters.viscosity
    series["reynolds"] = (energy * (20 / (3 * viscosity * dissipation)) ** 0.5).where(energy > 0, 0)
    series["turnover_time"] = series.integral_length / (2 * energy / 3) ** 0.5
    series["kmax_eta"] = largest_wavenumber(parameters.grid) * (viscosity**3 / dissipation) ** 0.25
    series["spectrum"] = "wavenumber", spectrum
    series["vorticity"] = ("x", "y"), vorticity_slice(Modes(parameters.grid), state.velocity)
    for name, long_name in LONG_NAMES.items():
        series[name].attrs["long_name"] = long_name
    readings = np.reshape(state.readings[: len(samples)], (len(samples), -1)).T
    for index, name in enumerate(probe_variables(len(simulation.probes))):
        point = simulation.probes[index // 3]
        long_name = f"{name[0]} at ({', '.join(f'{each:.4g}' for each in point)})"
        series[name] = "time", readings[index], {"long_name": long_name, "position": point}
    series.attrs |= {"system": "navier_stokes", "duration": duration, "retreats": state.retreats}
    if (worst := float(series.kmax_eta.min())) < 1:
        mean = float(series.kmax_eta.mean())
        log.warning("k_max η falls to %.2f (mean %.2f): below 1 is under-resolved", worst, mean)
    return series


def simulate(
    parameters: Parameters,
    duration: float,
    initial: Initial = None,
    device: str = "cpu",
    threads: int = 1,
    probes: Sequence[Sequence[float]] = (),
    snapshots: str | PathLike[str] | None = None,
    snapshot_every: float | None = None,
) -> xr.Dataset:
    """Run in memory, without checkpoints.

    >>> series = simulate(Parameters(grid=16, viscosity=0.2, spin_up=1), duration=2)
    >>> series.energy.shape
    (11,)
    """
    last = count_intervals(duration, parameters.interval)
    instruments, field = (
        Instruments.of(parameters, probes, snapshots, snapshot_every),
        as_field(initial),
    )
    simulation = Simulation(parameters, device, threads, instruments.probes)
    writer, state = (
        Snapshots(simulation, instruments, identify(parameters, field), last),
        simulation.start(field),
    )
    writer.prepare(state)
    while state.tick < last:
        state = simulation.advance(state)
        writer.take(state)
    return to_dataset(simulation, state, duration)
