from pathlib import Path

from snakemake_job import logged, write
from echoshift.systems.navier_stokes import checkpoint, resumable
from echoshift.systems.navier_stokes.parameters import Parameters

with logged(snakemake):
    params, flow = snakemake.params, Parameters(**snakemake.params.flow)
    path = checkpoint.locate(Path(params.results, "checkpoints", snakemake.wildcards.name), flow)
    # The job of a killed workflow may still hold the checkpoint.
    options = {"device": params.device, "threads": snakemake.threads, "wait": True}
    write(resumable.simulate(flow, params.duration, path, **options), snakemake.output)
