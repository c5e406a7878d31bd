from snakemake_job import run
from echoshift.systems.navier_stokes.members import gather

run(snakemake, gather)
