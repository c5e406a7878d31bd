from snakemake_job import run
from echoshift.papers.chaos_benchmark.trajectories import trajectories

run(snakemake, trajectories)
