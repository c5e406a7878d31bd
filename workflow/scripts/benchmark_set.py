from snakemake_job import run
from echoshift.papers.benchmark.jobs import scored

run(snakemake, scored)
