from snakemake_job import run
from echoshift.papers.benchmark.jobs import gathered

run(snakemake, gathered)
