from snakemake_job import run
from echoshift.papers.lesjak_doan.horizons import gather

run(snakemake, gather)
