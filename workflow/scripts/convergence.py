from snakemake_job import run
from echoshift.papers.inubushi_goto.convergence import correlations

run(snakemake, correlations)
