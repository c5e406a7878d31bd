from pathlib import Path

from snakemake_job import logged, write
from echoshift.systems.navier_stokes import checkpoint, resumable
from echoshift.systems.navier_stokes.parameters import Parameters
from echoshift.systems.navier_stokes.snapshots import snapshot_of
from echoshift.systems.navier_stokes.velocity_field import as_field

with logged(snakemake):
    params, flow, name = (
        snakemake.params,
        Parameters(**snakemake.params.flow),
        snakemake.wildcards.name,
    )
    initial = params.initial
    if isinstance(initial, dict):
        initial = snapshot_of(Path(snakemake.input[0]), initial["time"])
    field, records = (
        as_field(initial),
        {key: params[key] for key in ("probes", "snapshot_every", "plane")},
    )
    path = checkpoint.locate(Path(params.results, "checkpoints", name), flow, field, **records)
    if params.snapshot_every:
        records["snapshots"] = Path(params.results, "snapshots", name, path.stem)
    # The job of a killed workflow may still hold the checkpoint.
    options = {"device": params.device, "threads": snakemake.threads, "wait": True}
    write(
        resumable.simulate(flow, params.duration, path, field, **options, **records),
        snakemake.output,
    )
