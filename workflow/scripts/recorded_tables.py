from snakemake_job import run
from echoshift.papers.benchmark.tables import cases, summary

run(snakemake, cases=cases, summary=summary)
