from snakemake_job import run
from echoshift.papers.benchmark.records import check

run(snakemake, check)
