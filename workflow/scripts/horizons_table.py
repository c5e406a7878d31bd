from snakemake_job import run
from echoshift.papers.lesjak_doan.tables import horizons

run(snakemake, horizons)
