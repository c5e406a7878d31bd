from snakemake_job import run
from echoshift.papers.inubushi_goto.sweep import aggregate

run(snakemake, aggregate)
