from snakemake_job import run
from echoshift.papers.lesjak_doan.horizons import horizon_batch

run(snakemake, horizon_batch)
