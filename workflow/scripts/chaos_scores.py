from snakemake_job import run
from echoshift.papers.chaos_benchmark.scores import scores

run(snakemake, scores)
