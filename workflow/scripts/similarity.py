from snakemake_job import run
from echoshift.papers.extensions.similarity import over_rho

run(snakemake, over_rho)
