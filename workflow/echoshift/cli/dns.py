"""`echoshift dns`."""

import logging
from pathlib import Path
from typing import Any

import click

from echoshift.cli.options import EXISTING_FILE, NEW_FILE, require_distinct
from echoshift.systems.navier_stokes.parameters import CHECKPOINT_SECONDS, Parameters
from echoshift.systems.navier_stokes.schemes import SCHEMES
from echoshift.systems.sampling import count_intervals, require_positive

log = logging.getLogger(__name__)


def _points(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[Any]:
    try:
        return [[float(number) for number in text.strip("()[] ").split(",")] for text in given]
    except ValueError:
        raise click.BadParameter("write it as three numbers, such as 0,1.57,3.14") from None


@click.command()
@click.option("--grid", type=int, required=True, help="Points along each side of the box.")
@click.option("--viscosity", type=float, required=True)
@click.option("--forcing", default=Parameters.forcing, help="Amplitude of the steady force.")
@click.option("--duration", type=float, required=True, help="Time to record, after the spin-up.")
@click.option("--out", type=NEW_FILE, required=True, help="The NetCDF file to write.")
@click.option("--interval", default=Parameters.interval, help="Time between samples.")
@click.option("--dt", type=float, help="A fixed step, instead of an adaptive one.")
@click.option("--courant", default=Parameters.courant, help="k_max max|u| dt of the adaptive step.")
@click.option(
    "--scheme",
    type=click.Choice(list(SCHEMES)),
    default=Parameters.scheme,
    help="paper: Runge-Kutta-Gill, exact dealiasing, float64 and a fixed step.",
)
@click.option("--precision", type=click.Choice(["single", "double"]), help="[default: by scheme]")
@click.option("--seed", default=Parameters.seed)
@click.option("--member", default=Parameters.member, help="Picks an independent run of a seed.")
@click.option(
    "--spin-up",
    type=float,
    help=f"Time before t = 0.  [default: {Parameters.spin_up:g}, or 0 with --initial]",
)
@click.option(
    "--coarse-spin-up",
    default=Parameters.coarse_spin_up,
    help="Time on half the grid, before the spin-up.",
)
@click.option(
    "--initial",
    type=EXISTING_FILE,
    help="Start from u, v and w on (x, y, z) in this NetCDF file: a snapshot, say, of any grid.",
)
@click.option(
    "--probe",
    "probes",
    metavar="X,Y,Z",
    multiple=True,
    callback=_points,
    help="Record u, v and w there.",
)
@click.option(
    "--snapshots",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the velocity fields.",
)
@click.option("--snapshot-every", type=float, metavar="T", help="Time between those.")
@click.option("--plane", metavar="AXIS=PLACE", help="Record u, v and w on this plane, such as z=0.")
@click.option("--allow-unresolved", is_flag=True, help="Run even if k_max η will be below 1.")
@click.option("--device", type=click.Choice(["cpu", "gpu"]), default="cpu")
@click.option("--threads", type=click.IntRange(min=1), help="[default: all cores]")
@click.option("--checkpoint", type=NEW_FILE, help="[default: OUT.checkpoint.npz]")
@click.option("--checkpoint-every", default=CHECKPOINT_SECONDS, metavar="SECONDS")
def dns(
    duration: float,
    out: Path,
    initial: Path | None,
    allow_unresolved: bool,
    device: str,
    threads: int | None,
    checkpoint: Path | None,
    checkpoint_every: float,
    probes: list[list[float]],
    snapshots: Path | None,
    snapshot_every: float | None,
    plane: str | None,
    **flow: Any,
) -> None:
    """Simulate forced turbulence in a periodic box.

    The same command again resumes an interrupted run, and a longer --duration extends it.
    """
    if initial and flow["coarse_spin_up"]:
        raise click.UsageError("--initial and --coarse-spin-up cannot be combined")
    if initial and flow["spin_up"] is None:
        flow["spin_up"] = 0.0
    parameters = Parameters(**{name: value for name, value in flow.items() if value is not None})
    require_positive(duration=duration, checkpoint_every=checkpoint_every)
    count_intervals(duration, parameters.interval)
    checkpoint = checkpoint or out.with_name(out.name + ".checkpoint.npz")
    require_distinct([out, checkpoint], [initial])
    try:
        parameters.require_resolved()
    except ValueError as unresolved:
        # A run from a given field may end long before the force takes over.
        if not (initial or allow_unresolved):
            raise ValueError(f"{unresolved}; or pass --allow-unresolved") from None
        log.warning("%s", unresolved)

    from echoshift.files import netcdf
    from echoshift.files.atomic import require_writable
    from echoshift.machine import usable_cores
    from echoshift.systems.navier_stokes.resumable import simulate

    require_writable(out)
    how = device, threads or usable_cores(), checkpoint_every
    records: Any = {"probes": probes, "snapshots": snapshots, "snapshot_every": snapshot_every}
    series = simulate(parameters, duration, checkpoint, initial, *how, **records, plane=plane)
    netcdf.write(series, out)
    means = (float(series[name].mean()) for name in ("reynolds", "turnover_time", "kmax_eta"))
    log.info("wrote %s: mean Rλ = %.1f, T = %.4g, k_max η = %.3g", out, *means)
